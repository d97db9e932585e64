"""Finds the skeletons that skin a mesh, and samples them over the scene's range of animation."""

from __future__ import annotations

import time
from array import array
from typing import Iterator

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from . import skins
from .core import Clip, Joint, Matrix, Rig, Steps, advance
from .meshes import Meshes
from .outline import Outline, Place
from .plugs import numbers_of
from .skins import Binding, UnfitSkinError
from .tracking import Tracked
from .watch import Watcher

#: What FBX calls the one clip of a Maya scene.
_CLIP = "Take 001"
_MOST_FRAMES = 100_000


class Rigs:
    """They are read again once edits have rested. Until then the last ones stand."""

    def __init__(self, watcher: Watcher, meshes: Meshes) -> None:
        self._watcher, self._meshes = watcher, meshes
        self.all: dict[str, Rig] = {}
        self.warnings: list[str] = []
        self.has_read = False
        self._members: set[Tracked] = set()
        #: What the last read began with.
        self._basis: tuple[Outline, tuple[float, float, float]] | None = None
        self._stale_since: float | None = None
        self._work: Iterator[None] | None = None

    @property
    def is_settled(self) -> bool:
        return self._work is None and self._stale_since is None

    def note_edit(self, node: Tracked | None) -> None:
        """With None, any rig may differ."""
        if self._basis is not None and (node is None or node in self._members):
            self._work, self._stale_since = None, time.monotonic()

    def stop(self) -> None:
        """The engine has no use for rigs."""
        self._basis = self._work = self._stale_since = None
        self.all, self.warnings, self.has_read = {}, [], False

    def advance(self, outline: Outline, deadline: float, rest: float) -> bool:
        """Call it only while `outline` is up to date. Returns whether a read has ended."""
        if self._basis != (outline, _range()):
            self._basis = (outline, _range())
            self.note_edit(None)
        if self._stale_since is not None and (not self.has_read or time.monotonic() - self._stale_since >= rest):
            self._work, self._stale_since = self._read(outline), None
        if self._work is None or not advance(self._work, deadline):
            return False
        self._work, self.has_read = None, True
        return True

    def _read(self, outline: Outline) -> Steps[None]:
        by_top: dict[Place, list[Binding]] = {}
        rigs, warnings, self._members = {}, [], set()
        for shape in outline.of_node:
            yield
            if not shape.has(om.MFn.kMesh):
                continue
            try:
                binding = skins.binding_of(shape, outline, self._watcher)
                if binding is not None:
                    self._members.update((shape, binding.place.node, binding.cluster))
                    by_top.setdefault(binding.top, []).append(binding)
            except (UnfitSkinError, RuntimeError, ValueError) as error:
                self._members.add(shape)
                warnings.append(f"{shape.name} is saved without its skin: {error}.")
        for top, bindings in by_top.items():
            try:
                rig = yield from self._rig(top, bindings, warnings)
            except (UnfitSkinError, RuntimeError, ValueError) as error:
                warnings.append(f"{top.node.name} is saved without its skins and clip: {error}.")
                continue
            rigs[top.id] = self.all[top.id] if self.all.get(top.id) == rig else rig
        self.all, self.warnings = rigs, warnings

    def _rig(self, top: Place, bindings: list[Binding], warnings: list[str]) -> Steps[Rig]:
        needed, skinned = {place for it in bindings for place in it.influences}, {it.place for it in bindings}
        below = [top]
        for place in below:
            below.extend(child for child in place.children if child not in skinned)
            yield
        for place in reversed(below):
            if place in needed or place.node.has(om.MFn.kJoint) or (place.shape and place.shape.has(om.MFn.kMesh)):
                needed.update((place, place.parent or place))
        places = [place for place in below if place in needed]
        self._members.update(node for place in places for node in (place.node, place.shape or place.node))

        first, last, rate = _range()
        if last - first > _MOST_FRAMES:
            raise UnfitSkinError(f"the scene's animation has over {_MOST_FRAMES:,} frames")
        frames: list[list[Matrix]] = []
        for step in range(round(last - first) + 1):
            frames.append([])
            for place in places:
                frames[-1].append(_local(place, first + step))
                yield
        numbers = {place: at for at, place in enumerate(places)}
        joints = tuple(
            Joint(place.node.name, numbers.get(place.parent) if place.parent else None, matrix, place.id)
            for place, matrix in zip(places, frames[0])
        )
        poses = array("f", (part for frame in frames for matrix in frame for part in matrix))
        clips = (Clip(_CLIP, rate, poses),) if any(frame != frames[0] for frame in frames) else ()

        made = []
        for binding in bindings:
            made.append((yield from skins.read(binding, places, self._meshes, self._watcher, first)))
        rig = Rig(top.node.name, joints, tuple(made), clips)
        for binding, skin in zip(bindings, made):
            now = oma.MAnimControl.currentTime().asUnits(om.MTime.uiUnit())
            warnings.extend(skins.losses(binding, rig, skin, top, [_local(place, now) for place in places]))
            yield
        return rig


def _range() -> tuple[float, float, float]:
    """The first and the last frame, and the frames in a second."""
    unit, control = om.MTime.uiUnit(), oma.MAnimControl
    rate = om.MTime(1.0, om.MTime.kSeconds).asUnits(unit)
    return control.animationStartTime().asUnits(unit), control.animationEndTime().asUnits(unit), rate


def _local(place: Place, frame: float) -> Matrix:
    """Maya evaluates it for that frame alone, and the slider stays where it is."""
    if place.node is place.shape:
        return numbers_of(om.MMatrix())
    node = place.path.fullPathName()
    own, offset = (om.MMatrix(cmds.getAttr(f"{node}.{it}", time=frame)) for it in ("matrix", "offsetParentMatrix"))
    return numbers_of(own * offset)
