"""Matrices from a node to its parent."""

from typing import Any

from .core import IDENTITY, Matrix

_TOLERANCE = 1e-5


def columns(matrix: Any) -> Matrix:
    a, b, c, d = matrix.col
    return (*a, *b, *c, *d)


def is_near(one: Any, other: Any) -> bool:
    return bool(one == other) or all(
        abs(a - b) <= _TOLERANCE * (1 + abs(b)) for a, b in zip(columns(one), columns(other), strict=True)
    )


def relative(parent: Any, world: Any) -> Matrix | None:
    """What leads from `parent` to `world`. None if the parent is flattened, so that nothing does."""
    inverse = parent.inverted(None)
    if inverse is None:
        return IDENTITY if is_near(parent, world) else None
    return _affine(inverse @ world)


def local(item: Any, parent: Any, is_evaluated: bool) -> Matrix | None:
    """An object's matrix under the object `parent`, which need not be its own, or under None."""
    world = item.matrix_world
    if parent == item.parent:
        # Where its own channels explain it, use those: rounding then does not move it whenever its parent moves.
        own = item.matrix_basis if parent is None else item.matrix_parent_inverse @ item.matrix_basis
        if not is_evaluated or (parent is not None and is_near(parent.matrix_world @ own, world)):
            return _affine(own)
    return columns(world) if parent is None else relative(parent.matrix_world, world)


def on_bone(item: Any, bone: Any) -> Matrix | None:
    """The matrix of an object under the pose bone that it hangs from. Blender puts it at the bone's tail."""
    own, above = item.matrix_parent_inverse @ item.matrix_basis, item.parent.matrix_world @ bone.matrix
    own[1][3] += bone.bone.length
    return _affine(own) if is_near(above @ own, item.matrix_world) else relative(above, item.matrix_world)


def _affine(matrix: Any) -> Matrix:
    """Inverting leaves rounding in the last row."""
    a, b, c, d = matrix.col
    return (*a[:3], 0.0, *b[:3], 0.0, *c[:3], 0.0, *d[:3], 1.0)
