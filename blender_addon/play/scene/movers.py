"""Puts the props and lamps that movers carry where those have them."""

from collections.abc import Mapping

import bpy
from mathutils import Matrix

from blender_addon.game_view.view import Frame, View, ViewContext
from engine_runtime.play.movers.system import Movers

from .props import Props


class MoversView(View):
    def __init__(
        self,
        context: ViewContext,
        movers: Movers,
        props: Props,
        lights: Mapping[str, bpy.types.Object],
    ) -> None:
        super().__init__(context)
        self._movers, self._props, self._shown = movers, props, movers.shown()
        self._lights = [
            (obj, obj.matrix_basis.copy(), movers.carriers[identifier])
            for identifier, obj in lights.items()
            if identifier in movers.carriers
        ]
        self._shifts = b""

    def update(self, frame: Frame) -> None:
        """Writes only on a change, so that a still picture can settle."""
        shifts = self._movers.shifts(frame.alpha)
        if shifts.tobytes() == self._shifts:
            return
        self._shifts, shown = shifts.tobytes(), self._shown
        if shown.ids:
            shown.move(shifts)
            self._props.carry(shown.positions, shown.bases, frame.camera.position)
        matrices = self.context.space.matrices(shifts[:, :3, 3], shifts[:, :3, :3])
        for obj, rest, number in self._lights:
            obj.matrix_basis = Matrix(matrices[number].tolist()) @ rest
