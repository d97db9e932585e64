"""A skeleton with its skins and clips, which an engine that saves asks for; and a check of one against its host."""

from __future__ import annotations

import math
from array import array
from typing import Iterable, NamedTuple, Sequence

from .records import IDENTITY, Buffer, Matrix, Mesh

#: The most joints that the engine takes for one point.
_MOST_INFLUENCES = 64
#: How many of a skin's points are compared with the host's.
_SAMPLES = 256
#: The share of its size by which a skin may differ from the host's without a warning.
_TOLERANCE = 0.005


class Joint(NamedTuple):
    """A bone, or the `node` that moves with the bones. Parents come first."""

    name: str
    parent: int | None = None
    matrix: Matrix | None = None
    node: str | None = None


class Target(NamedTuple):
    """A blend shape."""

    name: str
    weight: float
    offsets: Buffer


class Skin(NamedTuple):
    """A node's mesh as it was bound."""

    node: str
    mesh: Mesh
    matrix: Matrix
    binds: Buffer
    influences: int
    joints: Buffer
    weights: Buffer
    targets: tuple[Target, ...] = ()


class Clip(NamedTuple):
    """For each frame, every joint's matrix, and the weight of every skin's targets."""

    name: str
    rate: float
    poses: Buffer
    weights: Buffer | None = None


class Rig(NamedTuple):
    """Unlike a mesh's, its arrays are its own, and never change."""

    name: str
    joints: tuple[Joint, ...]
    skins: tuple[Skin, ...] = ()
    clips: tuple[Clip, ...] = ()


def packed_influences(points: Sequence[Iterable[tuple[int, float]]]) -> tuple[int, array[int], array[float]]:
    """A skin's `influences`, `joints` and `weights`, from each point's joints with their weights."""
    rows = [sorted((it for it in row if it[1] > 0), key=lambda it: -it[1])[:_MOST_INFLUENCES] for row in points]
    width = max(map(len, rows), default=0) or 1
    pairs = [pair for row in rows for pair in (*row, *[(0, 0.0)] * (width - len(row)))]
    return width, array("I", (joint for joint, _ in pairs)), array("f", (weight for _, weight in pairs))


def sampled_points(count: int) -> range:
    """The points of a mesh that `misfit` wants."""
    return range(0, count, count // _SAMPLES + 1)


def misfit(
    rig: Rig, skin: Skin, pose: Sequence[Matrix], shapes: Sequence[float], points: Sequence[Sequence[float]]
) -> float | None:
    """By what share of its size the saved skin would miss the host's, unless that is too little to see.

    `pose` has each joint's matrix, and `points` the host's own `sampled_points` in that pose, in the model's space.
    """
    worlds: list[Matrix] = []
    for joint, local in zip(rig.joints, pose):
        worlds.append(_product(IDENTITY if joint.parent is None else worlds[joint.parent], local))
    moves = [_product(world, skin.binds[16 * at : 16 * at + 16]) for at, world in enumerate(worlds)]
    worst = 0.0
    for point, wanted in zip(sampled_points(len(skin.mesh.positions) // 3), points):
        bound = list(skin.mesh.positions[3 * point : 3 * point + 3])
        for target, weight in zip(skin.targets, shapes):
            bound = [part + weight * by for part, by in zip(bound, target.offsets[3 * point : 3 * point + 3])]
        span = slice(skin.influences * point, skin.influences * (point + 1))
        pairs = [it for it in zip(skin.joints[span], skin.weights[span]) if it[1] > 0] or [(0, 1.0)]
        total, moved = sum(weight for _, weight in pairs), [(_apply(moves[at], bound, 1), by) for at, by in pairs]
        got = [sum(place[axis] * weight for place, weight in moved) / total for axis in range(3)]
        worst = max(worst, _length(a - b for a, b in zip(got, wanted)))
    size = _length(max(parts) - min(parts) for parts in zip(*points))
    return worst / size if size > 0 and worst > _TOLERANCE * size else None


def _length(parts: Iterable[float]) -> float:
    return math.sqrt(sum(part * part for part in parts))


def _apply(matrix: Matrix, vector: Sequence[float], w: float) -> list[float]:
    x, y, z = vector[:3]
    return [matrix[row] * x + matrix[row + 4] * y + matrix[row + 8] * z + matrix[row + 12] * w for row in range(4)]


def _product(a: Matrix, b: Sequence[float]) -> Matrix:
    return tuple(part for at in range(0, 16, 4) for part in _apply(a, b[at : at + 3], b[at + 3]))
