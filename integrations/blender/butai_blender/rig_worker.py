"""Runs in a Blender of its own, and reads the rigs that `rigs` has written.

Clips are sampled at every frame, so constraints, IK and drivers are in them. Each skin is then compared with Blender's
own deformation, which tells of whatever else bends it.
"""

from __future__ import annotations

import json
import math
import pickle
import traceback
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from . import actions, placement, skins
from .core import IDENTITY, Clip, Joint, Matrix, Rig, misfit, sampled_points

#: An action that is longer is more likely a stray key than a clip.
_MOST_FRAMES = 100_000
_REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def main(job: str) -> None:
    for order in sorted(Path(job).glob("*.json")):
        result: tuple[Rig | None, list[str]]
        try:
            result = _Reader(order.with_suffix(".blend"), json.loads(order.read_text())).read()
        except Exception as error:
            # One rig must not cost the others.
            traceback.print_exc()
            result = (None, [repr(error)])
        order.with_suffix(".rig").write_bytes(pickle.dumps(result))


class _Moment(NamedTuple):
    """What Blender itself shows at one frame. Each list but the pose has an item for each skin."""

    place: str
    pose: list[Matrix]
    shapes: list[list[float]]
    points: list[tuple[int, list[Any]]]


def _load(file: Path, kind: str, names: list[Any]) -> list[Any]:
    """An object that the artist's file links is still in its library."""
    found: dict[tuple[str, str | None], Any] = {}
    for library in {library for _, library in names}:
        wanted = [name for name, own in names if own == library]
        with bpy.data.libraries.load(library or str(file), link=library is not None) as (_, blocks):
            setattr(blocks, kind, list(wanted))
        found.update(((name, library), block) for name, block in zip(wanted, getattr(blocks, kind), strict=True))
    return [found[name, library] for name, library in names]


class _Reader:
    def __init__(self, file: Path, order: dict[str, Any]) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._order, self._scene = order, bpy.context.scene
        objects = dict(zip(order["objects"], _load(file, "objects", list(order["objects"].values())), strict=True))
        local = {action.name: action for action in bpy.data.actions}
        lacking = [name for name in order["actions"] if name[0] not in local]
        self._actions = [local[name] for name, _ in order["actions"] if name in local] + _load(file, "actions", lacking)
        self._actions.sort(key=lambda action: action.name)
        for item in bpy.data.objects:
            self._scene.collection.objects.link(item)
            item.hide_viewport = False
        self._scene.render.fps, self._scene.render.fps_base = round(order["rate"]) or 1, 1.0
        self._scene.render.fps_base = self._scene.render.fps / order["rate"]
        self._ids, self._armature = {item: id for id, item in objects.items()}, objects.pop(order["armature"])
        self._skins = [objects.pop(id) for id in order["skins"] if id in objects]
        self._carried = sorted(objects.values(), key=lambda item: (_depth(item), self._ids[item]))
        self._bones = self._needed_bones()
        self._losses: list[str] = []

    def read(self) -> tuple[Rig, list[str]]:
        self._scene.frame_set(self._order["first_frame"])
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self._skins = [item for item in self._skins if item.evaluated_get(depsgraph).data.polygons]
        joints, standing = tuple(self._joints()), self._moment("at the first frame", None)
        matrices = [_within(item, self._armature) for item in self._skins]
        clips, moments = self._clips()

        self._armature.data.pose_position = "REST"
        made = tuple(
            skins.read(self._ids[item], item, matrices[at], standing.shapes[at], self._bones, len(joints))
            for at, item in enumerate(self._skins)
        )
        rig = Rig(self._armature.name, joints, made, clips)
        for at in range(len(made)):
            self._compare(rig, at, [standing, *moments])
        return rig, self._losses

    def _needed_bones(self) -> list[Any]:
        """Parents first. Controls move the others, and the samples have that."""
        holding = {item.parent_bone for item in self._carried if item.parent == self._armature}
        own = [bone for bone in self._armature.pose.bones if bone.bone.use_deform or bone.name in holding]
        needed = {above for bone in own for above in (bone, *bone.parent_recursive)}
        return sorted((bone for bone in self._armature.pose.bones if bone in needed), key=_depth)

    def _joints(self) -> Iterator[Joint]:
        places = {part: at for at, part in enumerate([self._armature, *self._bones, *self._carried])}
        yield Joint(self._armature.name, node=self._ids[self._armature])
        for part, matrix in zip([*self._bones, *self._carried], self._pose(None)[1:], strict=True):
            yield Joint(part.name, places[self._above(part)], matrix, self._ids.get(part))

    def _above(self, part: Any) -> Any:
        """The bone or the object that a joint hangs from."""
        if part in self._ids and part.parent == self._armature:
            return self._armature.pose.bones.get(part.parent_bone, self._armature)
        return part.parent or self._armature

    def _pose(self, start: Any) -> list[Matrix]:
        """Each joint's matrix. The armature's own is how far it has come from its `start`."""
        armature = self._armature
        is_moved = start is not None and start != armature.matrix_basis
        pose = [placement.relative(start, armature.matrix_basis) if is_moved else IDENTITY]
        for bone in self._bones:
            pose.append(
                placement.relative(bone.parent.matrix, bone.matrix) if bone.parent else placement.columns(bone.matrix)
            )
        for item in self._carried:
            above = self._above(item)
            is_on_bone = above not in self._ids
            pose.append(placement.on_bone(item, above) if is_on_bone else placement.local(item, above, True))
        # Nothing below a joint that is scaled to nothing can be seen.
        return [matrix or IDENTITY for matrix in pose]

    def _moment(self, place: str, start: Any) -> _Moment:
        depsgraph, armature, points = bpy.context.evaluated_depsgraph_get(), self._armature, []
        to_model = armature.matrix_world.inverted_safe()
        if start is not None:
            to_model = start.inverted_safe() @ armature.matrix_basis @ to_model
        for item in self._skins:
            vertices, matrix = item.evaluated_get(depsgraph).data.vertices, to_model @ item.matrix_world
            points.append((len(vertices), [matrix @ vertices[at].co for at in sampled_points(len(vertices))]))
        return _Moment(place, self._pose(start), self._shapes(), points)

    def _shapes(self) -> list[list[float]]:
        return [[block.value for block in skins.shape_keys(item)] for item in self._skins]

    def _clips(self) -> tuple[tuple[Clip, ...], list[_Moment]]:
        armature, clips = self._armature, []
        moments: list[_Moment] = []
        keys = {item.data.shape_keys for item in self._skins} - {None}
        playing = {block: _playing(block) for block in (armature, *keys)}
        takes = {action: actions.slot_for(armature, action) or (None, []) for action in self._actions}
        if playing[armature][0] is None:
            takes.update((action, (None, [])) for action, _ in playing.values() if action is not None)
        starts = _start_values(armature, {path for _, paths in takes.values() for path in paths})
        shapes, unsaved = self._shapes(), {action for block in keys for action in actions.used_by(block)}
        armature.data.pose_position = "POSE"
        for action, (slot, paths) in takes.items():
            first, last = action.frame_range
            if last - first > _MOST_FRAMES:
                self._losses.append(f"the action {action.name} is not saved: it has over {_MOST_FRAMES:,} frames")
                continue
            actions.play(armature, action if paths else None, slot)
            for block in keys:
                is_paired = action in (playing[armature][0], playing[block][0])
                actions.play(block, *(playing[block] if is_paired else _key_slot(block, action)))
                unsaved.discard(block.animation_data.action)
            for path, value in starts.items():
                _assign(armature, path, value)
            for item, values in zip(self._skins, shapes, strict=True):
                for block, value in zip(skins.shape_keys(item), values, strict=True):
                    block.value = value
            frames = [first + step for step in range(math.ceil(last - first) + 1)]
            clips.append(self._sample(action.name, frames))
            moments += self._spot_checks(action.name, frames)
        for name in sorted(action.name for action in unsaved):
            self._losses.append(f"the shape keys' action {name} is not saved: only one that is assigned to them is")
        return tuple(clips), moments

    def _go_to(self, frame: float) -> None:
        self._scene.frame_set(math.floor(frame), subframe=frame % 1)

    def _sample(self, name: str, frames: list[float]) -> Clip:
        # Deforming the meshes would take most of the time.
        modifiers = [it for item in self._skins for it in item.modifiers if it.show_viewport]
        for modifier in modifiers:
            modifier.show_viewport = False
        poses, weights, start = array("f"), array("f"), None
        for frame in frames:
            self._go_to(frame)
            start = start or self._armature.matrix_basis.copy()
            poses.extend(part for matrix in self._pose(start) for part in matrix)
            weights.extend(value for values in self._shapes() for value in values)
        for modifier in modifiers:
            modifier.show_viewport = True
        return Clip(name, self._order["rate"], poses, weights or None)

    def _spot_checks(self, name: str, frames: list[float]) -> Iterator[_Moment]:
        start = None
        for frame in sorted({frames[(len(frames) - 1) * third // 3] for third in range(4)}):
            self._go_to(frame)
            start = start or self._armature.matrix_basis.copy()
            yield self._moment(f"at frame {frame:g} of {name}", start)

    def _compare(self, rig: Rig, at: int, moments: list[_Moment]) -> None:
        skin, name = rig.skins[at], self._skins[at].name
        if any(3 * moment.points[at][0] != len(skin.mesh.positions) for moment in moments):
            self._losses.append(f"{name} is saved with the faces that it has at rest, though they change as it moves")
            return
        shares = ((misfit(rig, skin, it.pose, it.shapes[at], it.points[at][1]) or 0.0, it.place) for it in moments)
        share, place = max(shares)
        if share:
            self._losses.append(
                f"the saved {name} is off by {share:.1%} of its size {place}, since it has only bones, weights and "
                "shape keys: no Preserve Volume, bendy bones or envelopes, and its other modifiers come first"
            )


def _depth(part: Any) -> int:
    return 0 if part.parent is None else 1 + _depth(part.parent)


def _within(item: Any, armature: Any) -> Any:
    """From an object's space to the armature's. For a child it is exact, so moving both changes no file."""
    world = armature.matrix_world.inverted_safe() @ item.matrix_world
    own = item.matrix_parent_inverse @ item.matrix_basis
    return own if item.parent == armature and placement.is_near(own, world) else world


def _playing(block: Any) -> tuple[Any, Any]:
    animation = block.animation_data
    return (animation.action, getattr(animation, "action_slot", None)) if animation else (None, None)


def _key_slot(keys: Any, action: Any) -> tuple[Any, Any]:
    """The part of an armature's action that is for these shape keys, if it has one."""
    slots = (slot for slot, _ in actions.channels(action) if slot is not None and slot.identifier == f"KE{keys.name}")
    return next(((action, slot) for slot in slots), (None, None))


def _start_values(armature: Any, paths: set[str]) -> dict[str, Any]:
    """What one clip has moved must not stay so in the next. What no clip moves keeps the artist's pose."""
    values = {}
    for path in paths:
        try:
            value = armature.path_resolve(path)
        except ValueError:
            continue
        owner, _, name = path.rpartition(".")
        is_pose = name in _REST and owner and isinstance(armature.path_resolve(owner), bpy.types.PoseBone)
        values[path] = _REST[name] if is_pose else value if isinstance(value, str | int | float) else value[:]
    return values


def _assign(armature: Any, path: str, value: Any) -> None:
    is_custom = path.endswith('"]')
    owner, _, name = path[:-2].rpartition('["') if is_custom else path.rpartition(".")
    holder = armature.path_resolve(owner) if owner else armature
    if is_custom:
        holder[bpy.utils.unescape_identifier(name)] = value
    else:
        setattr(holder, name, value)
