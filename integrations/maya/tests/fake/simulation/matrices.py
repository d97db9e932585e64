"""Matrices as Maya has them: 16 numbers, for row vectors."""

import math

IDENTITY = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0)


def product(first, *others):
    for other in others:
        first = tuple(sum(first[r * 4 + k] * other[k * 4 + c] for k in range(4)) for r in range(4) for c in range(4))
    return first


def inverse(matrix):
    """None if there is none."""
    rows = [[*matrix[r * 4 : r * 4 + 4], *IDENTITY[r * 4 : r * 4 + 4]] for r in range(4)]
    for c in range(4):
        best = max(range(c, 4), key=lambda r: abs(rows[r][c]))
        if abs(rows[best][c]) < 1e-14:
            return None
        rows[c], rows[best] = rows[best], rows[c]
        rows[c] = [x / rows[c][c] for x in rows[c]]
        for r in set(range(4)) - {c}:
            rows[r] = [x - rows[r][c] * y for x, y in zip(rows[r], rows[c])]
    return tuple(x for row in rows for x in row[4:])


def moved(point, matrix):
    return tuple(sum(point[k] * matrix[k * 4 + c] for k in range(3)) + matrix[12 + c] for c in range(3))


def translation(by, sign=1):
    return (*IDENTITY[:12], *(sign * x for x in by), 1.0)


def rotation(degrees):
    result = IDENTITY
    for axis, angle in enumerate(map(math.radians, degrees)):
        if angle:
            a, b = (axis + 1) % 3, (axis + 2) % 3
            turn = list(IDENTITY)
            turn[a * 5] = turn[b * 5] = math.cos(angle)
            turn[a * 4 + b], turn[b * 4 + a] = math.sin(angle), -math.sin(angle)
            result = product(result, turn)
    return result


def of_transform(get):
    """The `matrix` of a transform whose attributes `get` reads."""
    (x, y, z), (xy, xz, yz) = get("scale"), get("shear")
    return product(
        translation(get("scalePivot"), -1),
        (x, 0, 0, 0, y * xy, y, 0, 0, z * xz, z * yz, z, 0, 0, 0, 0, 1),
        translation([s - r for s, r in zip(get("scalePivot"), get("rotatePivot"))]),
        rotation(get("rotate")),
        translation([r + t for r, t in zip(get("rotatePivot"), get("translate"))]),
    )
