"""The scene's budgets to the Level, and back."""

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from engine_runtime.level.budgets import Budgets


def read(reading: Reading) -> None:
    if (budgets := reading.scene.fieldwalk_budgets.to_record(reading.space)) != Budgets():
        reading.update(budgets=budgets)


def restore(restoring: Restoring) -> None:
    budgets = restoring.level.budgets or Budgets()
    restoring.scene.fieldwalk_budgets.from_record(budgets, restoring.space)
