"""Which shading group each face of each instance has."""

from __future__ import annotations

import hashlib
from array import array
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from maya.api import OpenMaya as om

from .arrays import copy, counts_of
from .core import Steps
from .outline import Place
from .tracking import Tracked, Tracker


class Assignment(NamedTuple):
    """The shading of one instance."""

    #: The id of its mesh. Instances whose faces fall into the same slots share one, whatever is in the slots.
    mesh: str
    #: What is in each slot. None is for faces that have no shading group.
    groups: tuple[Tracked | None, ...]
    #: The slot of each face, or None if there is only one.
    face_slots: array[int] | None


def assignments(tracker: Tracker, shape: Tracked, places: list[Place]) -> Steps[dict[str, Assignment]]:
    """For each of the shape's places, by its id."""
    result: dict[str, Assignment] = {}
    meshes: dict[bytes, str] = {}
    for place in places:
        if result:
            yield
        groups, face_slots = (
            (yield from _slots(tracker, place.shape_path)) if counts_of(shape).faces else ((None,), None)
        )
        division = face_slots.tobytes() if face_slots else b""
        if division not in meshes:
            meshes[division] = tracker.id(shape) + ("#" + hashlib.sha256(division).hexdigest()[:16] if meshes else "")
        result[place.id] = Assignment(meshes[division], groups, face_slots)
    return result


def _slots(tracker: Tracker, path: om.MDagPath) -> Steps[tuple[tuple[Tracked | None, ...], array[int] | None]]:
    connected, indices = om.MFnMesh(path).getConnectedShaders(path.instanceNumber())
    groups = [tracker.track(group) for group in connected]
    # In the order of first use: Maya's own order depends on the history of the connections.
    slots: defaultdict[int, int] = defaultdict(count().__next__)
    face_slots = yield from copy("i", map(slots.__getitem__, indices))
    used = tuple(None if index < 0 else groups[index] for index in slots or [-1])
    return used, face_slots if len(slots) > 1 else None
