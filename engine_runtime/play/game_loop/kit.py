"""The engine's ability kit: charges, cooldowns, shared groups and a resource to spend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.combat import CooldownGroup, Slot
from engine_runtime.records.validation import require_unique

type Refusal = Literal["unknown-slot", "cooldown", "group-cooldown", "no-resource"]


@dataclass
class Resource:
    amount: float


@dataclass
class SlotState:
    id: str
    cooldown_ms: float
    resource_cost: float
    charges: float
    recharge_remaining_ms: float = 0.0
    flash_remaining_ms: float = 0.0


@dataclass
class GroupState:
    id: str
    remaining_ms: float = 0.0


class SlotView(NamedTuple):
    id: str
    state: Literal["just-cast", "cooldown", "no-resource", "ready"]
    cast_type: str
    resource_cost: float
    charges: float
    charges_max: float
    cooldown_remaining_ms: float
    cooldown_fraction: float
    group_remaining_ms: float
    just_cast: bool
    ready: bool


class Kit:
    def __init__(
        self,
        slots: Sequence[Slot],
        groups: Sequence[CooldownGroup] = (),
        resource: Resource | None = None,
    ) -> None:
        require_unique("slots", (slot.id for slot in slots))
        require_unique("groups", (group.id for group in groups))
        self._cooldowns = {group.id: max(0, group.cooldown_ms) for group in groups}
        for slot in slots:
            if unknown := [name for name in slot.groups if name not in self._cooldowns]:
                raise InputError(slot.id, f'There is no group "{unknown[0]}"', "Add it")
        self._specs = {slot.id: slot for slot in slots}
        self._resource = resource
        self.groups = {group.id: GroupState(group.id) for group in groups}
        self.slots = {
            slot.id: SlotState(
                slot.id, max(0, slot.cooldown_ms), max(0, slot.resource_cost), self._full(slot.id)
            )
            for slot in slots
        }

    def refusal(self, slot_id: str, available: float | None = None) -> Refusal | None:
        """Why a cast would fail. `available` stands in for the kit's resource."""
        slot = self.slots.get(slot_id)
        if slot is None:
            return "unknown-slot"
        if slot.charges <= 0:
            return "cooldown"
        if self._block(slot_id)[0] > 0:
            return "group-cooldown"
        if available is None:
            available = self._resource.amount if self._resource else math.inf
        return "no-resource" if available < slot.resource_cost else None

    def cast(self, slot_id: str, available: float | None = None) -> Refusal | None:
        if refusal := self.refusal(slot_id, available):
            return refusal
        slot, spec = self.slots[slot_id], self._specs[slot_id]
        slot.charges -= 1
        if slot.recharge_remaining_ms <= 0:
            slot.recharge_remaining_ms = slot.cooldown_ms
        slot.flash_remaining_ms = max(0, spec.flash_ms)
        for name in spec.groups:
            self.groups[name].remaining_ms = self._cooldowns[name]
        if available is None and self._resource:
            self._resource.amount -= slot.resource_cost
        return None

    def view(self, slot_id: str, available: float | None = None) -> SlotView:
        slot, refusal = self.slots[slot_id], self.refusal(slot_id, available)
        blocked, block_cooldown = self._block(slot_id)
        just_cast = slot.flash_remaining_ms > 0
        waiting: Literal["no-resource", "cooldown"]
        waiting = "no-resource" if refusal == "no-resource" else "cooldown"
        return SlotView(
            id=slot_id,
            state="just-cast" if just_cast else waiting if refusal else "ready",
            cast_type=self._specs[slot_id].cast_type,
            resource_cost=slot.resource_cost,
            charges=slot.charges,
            charges_max=self._full(slot_id),
            cooldown_remaining_ms=max(blocked, slot.recharge_remaining_ms),
            cooldown_fraction=max(
                _fraction(slot.recharge_remaining_ms, slot.cooldown_ms),
                _fraction(blocked, block_cooldown),
            ),
            group_remaining_ms=blocked,
            just_cast=just_cast,
            ready=refusal is None,
        )

    def tick(self, dt: float) -> None:
        if dt <= 0:
            return
        elapsed = dt * 1000
        for group in self.groups.values():
            group.remaining_ms = max(0, group.remaining_ms - elapsed)
        for slot in self.slots.values():
            slot.flash_remaining_ms = max(0, slot.flash_remaining_ms - elapsed)
            full = self._full(slot.id)
            if slot.cooldown_ms <= 0:
                slot.charges = full
            remaining = (slot.recharge_remaining_ms or slot.cooldown_ms) - elapsed
            while remaining <= 0 and slot.charges < full:
                slot.charges += 1
                remaining += slot.cooldown_ms
            slot.charges = min(slot.charges, full)
            slot.recharge_remaining_ms = remaining if slot.charges < full else 0.0

    def retune(
        self, slot_id: str, cooldown_ms: float | None = None, resource_cost: float | None = None
    ) -> bool:
        slot = self.slots.get(slot_id)
        if slot and cooldown_ms is not None:
            slot.cooldown_ms = max(0, cooldown_ms)
        if slot and resource_cost is not None:
            slot.resource_cost = max(0, resource_cost)
        return slot is not None

    def reset(self, slot_id: str | None = None) -> None:
        """Refill one slot, or all of them and the groups."""
        for slot in self.slots.values():
            if slot_id in (None, slot.id):
                slot.charges = self._full(slot.id)
                slot.recharge_remaining_ms = slot.flash_remaining_ms = 0.0
        if slot_id is None:
            self.groups = {name: GroupState(name) for name in self.groups}

    def restore(self, slots: Sequence[SlotState], groups: Sequence[GroupState]) -> bool:
        """False, with nothing changed, unless the ids are exactly this kit's."""
        ids = sorted(slot.id for slot in slots), sorted(group.id for group in groups)
        if ids != (sorted(self.slots), sorted(self.groups)):
            return False
        for slot in slots:
            self.slots[slot.id] = SlotState(
                slot.id,
                max(0, slot.cooldown_ms),
                max(0, slot.resource_cost),
                max(0, min(slot.charges, self._full(slot.id))),
                max(0, slot.recharge_remaining_ms),
                max(0, slot.flash_remaining_ms),
            )
        for group in groups:
            self.groups[group.id].remaining_ms = max(0, group.remaining_ms)
        return True

    def _full(self, slot_id: str) -> float:
        return max(1, self._specs[slot_id].charges_max)

    def _block(self, slot_id: str) -> tuple[float, float]:
        """The time left and the whole cooldown of the slot's group that has longest to go."""
        names = self._specs[slot_id].groups
        name = max(names, key=lambda name: self.groups[name].remaining_ms, default=None)
        return (0, 0) if name is None else (self.groups[name].remaining_ms, self._cooldowns[name])


def _fraction(part: float, whole: float) -> float:
    return max(0, min(1, part / whole)) if whole else 0.0
