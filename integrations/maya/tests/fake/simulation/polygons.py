"""Mesh data."""

import math
from typing import NamedTuple

from .matrices import moved


class Polygons(NamedTuple):
    points: tuple = ()
    faces: tuple = ()
    #: Pairs of a name and, for each face, its corners' UVs or None.
    uv_sets: tuple = (("map1", ()),)
    #: A colour or None for each point, or nothing without a colour set.
    colors: tuple = ()

    def uvs(self, name):
        faces = dict(self.uv_sets)[name or self.uv_sets[0][0]]
        return (*faces, *[None] * (len(self.faces) - len(faces)))

    def normal(self, face):
        a, b, c = (self.points[i] for i in self.faces[face][:3])
        return unit(cross(between(a, b), between(a, c)))

    def along_uv(self, face, name):
        """The directions in which u and v grow."""
        uvs = self.uvs(name)[face]
        if uvs is None:
            return (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        a, b, c = (self.points[i] for i in self.faces[face][:3])
        (u1, v1), (u2, v2) = between(uvs[0], uvs[1]), between(uvs[0], uvs[2])
        sign = math.copysign(1, u1 * v2 - u2 * v1)
        edges = list(zip(between(a, b), between(a, c)))
        return unit([sign * (p * v2 - q * v1) for p, q in edges]), unit([sign * (q * u1 - p * u2) for p, q in edges])

    def transformed(self, matrix):
        return self._replace(points=tuple(moved(point, matrix) for point in self.points))

    def joined(self, other):
        faces = tuple(tuple(i + len(self.points) for i in face) for face in other.faces)
        return Polygons(self.points + other.points, self.faces + faces, (("map1", self.uvs("") + other.uvs("")),))


def between(a, b):
    return [q - p for p, q in zip(a, b)]


def cross(a, b):
    return [a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]


def unit(vector):
    length = math.sqrt(sum(x * x for x in vector)) or 1
    return tuple(x / length for x in vector)


SQUARE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))


def cube(width):
    sides = ((-1, 1), (1, 1), (1, -1), (-1, -1))
    points = tuple((x * width / 2, y / 2, z / 2) for y, z in sides for x in (-1, 1))
    faces = ((0, 1, 3, 2), (2, 3, 5, 4), (4, 5, 7, 6), (6, 7, 1, 0), (1, 7, 5, 3), (6, 0, 2, 4))
    return Polygons(points, faces, (("map1", (SQUARE,) * 6),))


def plane(across, down):
    points = tuple((x / across - 0.5, 0.0, 0.5 - z / down) for z in range(down + 1) for x in range(across + 1))
    starts = [z * (across + 1) + x for z in range(down) for x in range(across)]
    faces = tuple((i, i + 1, i + across + 2, i + across + 1) for i in starts)
    return Polygons(points, faces, (("map1", (SQUARE,) * len(faces)),))
