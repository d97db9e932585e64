"""Which shading group each face of each instance has."""

from __future__ import annotations

import hashlib
from array import array
from typing import NamedTuple

from maya.api import OpenMaya as om

from .arrays import counts_of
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


def assignments(tracker: Tracker, shape: Tracked, places: list[Place]) -> dict[str, Assignment]:
    """For each of the shape's places, by its id."""
    result: dict[str, Assignment] = {}
    meshes: dict[bytes, str] = {}
    has_faces = counts_of(shape).faces > 0
    for place in places:
        groups, face_slots = _slots(tracker, place.shape_path) if has_faces else ((None,), None)
        division = face_slots.tobytes() if face_slots else b""
        if division not in meshes:
            meshes[division] = tracker.id(shape) + ("#" + hashlib.sha256(division).hexdigest()[:16] if meshes else "")
        result[place.id] = Assignment(meshes[division], groups, face_slots)
    return result


def _slots(tracker: Tracker, path: om.MDagPath) -> tuple[tuple[Tracked | None, ...], array[int] | None]:
    groups, indices = om.MFnMesh(path).getConnectedShaders(path.instanceNumber())
    faces = array("i", indices)
    # In the order of first use: Maya's own order depends on the history of the connections.
    slots = {index: slot for slot, index in enumerate(dict.fromkeys(faces or [-1]))}
    used = tuple(None if index < 0 else tracker.track(groups[index]) for index in slots)
    return used, array("i", map(slots.__getitem__, faces)) if len(slots) > 1 else None
