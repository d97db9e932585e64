"""Matrices, vectors, colours and time."""

from simulation import matrices


class MMatrix:
    def __init__(self, values=matrices.IDENTITY):
        self._values = tuple(map(float, values))

    def __getitem__(self, index):
        return self._values[index]

    def __mul__(self, other):
        return MMatrix(matrices.product(self._values, other._values))

    def isSingular(self):
        return matrices.inverse(self._values) is None

    def inverse(self):
        return MMatrix(matrices.inverse(self._values))


class MFloatVector:
    def __init__(self, *parts):
        self.x, self.y, self.z = parts


class MPoint:
    def __init__(self, x, y):
        self.x, self.y = x, y


class MColor:
    def __init__(self, parts):
        self.r, self.g, self.b, self.a = (*parts, 1)[:4]


class MTime:
    kSeconds, kFilm = 1, 24

    def __init__(self, value, unit):
        self._seconds = value / unit

    @staticmethod
    def uiUnit():
        return MTime.kFilm

    def asUnits(self, unit):
        return self._seconds * unit


class MUuid:
    def __init__(self, _text):
        self._text = _text

    def asString(self):
        return self._text
