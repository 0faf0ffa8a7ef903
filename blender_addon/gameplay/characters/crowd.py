"""All the characters of one model, as they are drawn."""

import math
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.display.instancer import Instancer, Points
from blender_addon.game_view.view import Frame, ViewContext
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.lod.character_tiers import FRAMES_PER_POSE, CharacterTiers, Tier, resolve_policy
from engine_runtime.play.animation.clips import Clip, wrap
from engine_runtime.play.animation.graph import Graph
from engine_runtime.play.characters.member import Member
from engine_runtime.play.characters.system import Crowd
from engine_runtime.play.runner import TICK_SECONDS
from engine_runtime.records import Floats

from .posing.posed_model import PosedModel, PoseKey

_POSES_PER_SECOND = 16
_MOST_POSES = 24  # Of one clip.
_MOST_BAKED_VERTICES = 2_000_000  # Of one model, as long as each clip keeps a few poses.
_FEWEST_POSES = 4
_SPARE_RIGS = 8
_PARKED = Matrix.Scale(0, 4)  # Hiding an object would make Blender rebuild its relations.


@dataclass
class _PosedCopy:
    object: bpy.types.Object
    posed_at: int | None = None  # The game's tick.
    placed: list[list[float]] | None = None


class CrowdInstances:
    def __init__(
        self,
        context: ViewContext,
        crowd: Crowd,
        model: str,
        members: list[Member],
        posed_model: PosedModel,
    ) -> None:
        self.members, self.posed_model = members, posed_model
        self.tiers: list[Tier] = []  # In the last frame.
        self.rigs: dict[int, _PosedCopy] = {}  # By a member's number.
        self._context, self._crowd, self._name = context, crowd, model
        self._tiers = CharacterTiers(resolve_policy(context.loaded.level.models[model].lod))
        self._scales = np.array([member.spec.scale for member in members])
        self._spare: list[_PosedCopy] = []
        self._own: set[int] = set()  # The session_uid of each object.
        self._frames = 0
        self._baked: dict[Clip, tuple[int, int]] = {}  # Its first pick, and how many it has.
        self._points: Points | None = None
        self._first = context.add(model, posed_model.new_mesh())
        self._keep_spare(self._first)
        if self._tiers.policy.crowd_capacity:
            self._bake(crowd.graphs[model])

    def owns(self, obj: bpy.types.Object) -> bool:
        own = obj.original
        return own.session_uid in self._own or bool(self._points and own.data == self._points.mesh)

    def update(self, frame: Frame) -> None:
        self._frames += 1
        positions, matrices = self._placements(frame.alpha)
        distances = np.linalg.norm(positions - frame.camera.position, axis=1).tolist()
        tier_of = self._tiers.tier
        self.tiers = [tier_of(it.id, d) for it, d in zip(self.members, distances, strict=True)]
        self._hand_out_rigs()
        self._update_rigs(matrices)
        if self._points:
            pairs = zip(self.members, self.tiers, strict=True)
            picks = [self._pick(it) if tier == "crowd" else -1 for it, tier in pairs]
            self._points.move(np.array(picks, np.int32), matrices)

    def _placements(self, alpha: float) -> tuple[Floats, Floats]:
        """Positions in engine space, and Blender's matrices, between the last two ticks."""
        rows = np.array(
            [
                (b.x, b.y, b.z, b.step_x, b.step_y, b.step_z, b.speed * (b.left > 0), b.heading)
                for b in (member.body for member in self.members)
            ]
        )
        positions = rows[:, :3] - rows[:, 3:6] * rows[:, 6:7] * ((1 - alpha) * TICK_SECONDS)
        bases = upright_bases(rows[:, 7], self._scales)
        return positions, self._context.space.matrices(positions, bases)

    def _hand_out_rigs(self) -> None:
        for number in [number for number in self.rigs if self.tiers[number] == "crowd"]:
            self._keep_spare(self.rigs.pop(number).object)
        without = [n for n, tier in enumerate(self.tiers) if tier != "crowd" and n not in self.rigs]
        if len(without) > len(self._spare) or self._frames == 1:
            # Adding objects is slow however few they are, so add some to spare.
            wanted = min(len(without) + _SPARE_RIGS, len(self.members) - len(self.rigs))
            for _ in range(wanted - len(self._spare)):
                obj = self._first.copy()  # With the materials that play has given it meanwhile.
                obj.data = self.posed_model.new_mesh()
                self._context.scene.collection.objects.link(obj)
                self._keep_spare(obj)
        for number in without:
            self.rigs[number] = self._spare.pop()

    def _keep_spare(self, obj: bpy.types.Object) -> None:
        obj.matrix_world = _PARKED
        self._own.add(obj.session_uid)
        self._spare.append(_PosedCopy(obj))

    def _update_rigs(self, matrices: Floats) -> None:
        tick, meshes, stances = self._context.game.state.tick, [], []
        for number, rig in self.rigs.items():
            member, placed = self.members[number], matrices[number].tolist()
            if placed != rig.placed:
                rig.object.matrix_world, rig.placed = Matrix(placed), placed
            every = FRAMES_PER_POSE[self.tiers[number]] if self._context.live else 1
            is_due = rig.posed_at is None or (self._frames + number) % every == 0
            if is_due and rig.posed_at != tick and member.animator:
                rig.posed_at = tick
                meshes.append(rig.object.data)
                stances.append(PoseKey.of(member.animator, self._crowd.lag(member)))
        self.posed_model.pose(meshes, stances)

    def _pick(self, member: Member) -> int:
        """The baked pose nearest to its first layer's strongest clip."""
        playing = member.animator.layers[0].main() if member.animator else None
        if playing is None or playing.clip not in self._baked:
            return 0
        clip, (first, count) = playing.clip, self._baked[playing.clip]
        time = playing.time + self._crowd.lag(member) * playing.speed
        share = wrap(time, clip.duration, playing.loop) / (clip.duration or 1)
        return first + round((share if share >= 0 else share % 1) * (count - 1))

    def _bake(self, graph: Graph | None) -> None:
        instancer, stances = Instancer(self._name, self._context.add), [PoseKey()]
        states = graph.layers[0].states.values() if graph else ()
        clips = list(dict.fromkeys(clip for state in states for clip in state.clips))
        room = _MOST_BAKED_VERTICES // (self.posed_model.vertices * max(len(clips), 1))
        most = min(max(room, _FEWEST_POSES), _MOST_POSES)
        for clip in clips if graph else ():
            count = min(math.ceil(clip.duration * _POSES_PER_SECOND) + 1, most)
            self._baked[clip] = len(stances), count
            times = np.linspace(0, clip.duration, count).tolist()
            stances += [PoseKey.at(graph, clip, time) for time in times if graph]
        meshes = [self.posed_model.new_mesh() for _ in stances]
        self.posed_model.pose(meshes, stances)
        self._own |= {instancer.add_choice(mesh).session_uid for mesh in meshes}
        self._points = instancer.add_points(np.tile(np.eye(4), (len(self.members), 1, 1)))
