"""Keeps the arrays of each mesh up to date, without holding Maya up for a large one."""

from __future__ import annotations

import enum
import time
from collections import OrderedDict
from typing import Callable, Iterator, KeysView

from . import arrays
from .arrays import Arrays
from .core import Steps
from .tracking import Tracked

#: The seconds for which a deformed mesh must rest before it is read in full, in case more than its points changed.
REST = 0.3


class Need(enum.IntEnum):
    NOTHING = 0
    POINTS = 1
    ALL = 2


class _Shape:
    def __init__(self) -> None:
        self.arrays: Arrays | None = None
        self.need = Need.ALL
        self.tangent_uv_set: int | None = None


class Geometry:
    """The arrays of each shape.

    `on_ready` hears of a shape whose arrays changed outside `newest`, and `on_rested` of one that is read in full after
    a doubt. `revision` changes with every edit of the scene.
    """

    def __init__(
        self, on_ready: Callable[[Tracked], None], on_rested: Callable[[Tracked], None], revision: Callable[[], int]
    ) -> None:
        self._on_ready, self._on_rested, self._revision = on_ready, on_rested, revision
        self._shapes: dict[Tracked, _Shape] = {}
        self._reading: dict[Tracked, Steps[Arrays]] = {}
        #: Since when each shape has been due a full read, oldest first.
        self._doubtful: OrderedDict[Tracked, float] = OrderedDict()
        self.problems: dict[Tracked, str] = {}

    @property
    def is_settled(self) -> bool:
        return not self._reading and not self._doubtful

    def is_rebuilt(self, shape: Tracked) -> bool:
        """Whether it has clearly changed by more than a deformation."""
        known = self._shapes.get(shape)
        return known is None or known.arrays is None or known.arrays.counts != arrays.counts_of(shape)

    def read_first(self, shape: Tracked) -> Iterator[None]:
        """Reads, step by step, a shape that has no arrays yet."""
        if self.newest(shape, 0) is None:
            while shape in self._reading:
                yield
                self._continue(shape, 0)
            self._on_ready(shape)

    def keep_only(self, used: KeysView[Tracked]) -> Steps[None]:
        for table in (self._shapes, self._reading, self._doubtful, self.problems):
            for shape in table.keys() - used:
                del table[shape]
                yield

    def mark(self, shape: Tracked, need: Need) -> None:
        known = self._shapes.setdefault(shape, _Shape())
        known.need = max(known.need, need)
        if need is Need.POINTS:
            self.doubt(shape)

    def doubt(self, shape: Tracked) -> None:
        """Has it read in full once it has rested."""
        self._doubtful.pop(shape, None)
        self._doubtful[shape] = time.monotonic()

    def want_tangents(self, shape: Tracked, uv_set: int | None) -> None:
        known = self._shapes.setdefault(shape, _Shape())
        if known.tangent_uv_set != uv_set:
            known.tangent_uv_set, known.need = uv_set, Need.ALL
            self._on_ready(shape)

    def newest(self, shape: Tracked, deadline: float) -> Arrays | None:
        """What there is by the deadline. A read that takes longer goes on in `advance`."""
        known = self._shapes.setdefault(shape, _Shape())
        if known.need and shape not in self._reading:
            self._start(shape)
            self._continue(shape, deadline)
        return known.arrays

    def advance(self, deadline: float, rest: float) -> None:
        """Goes on with long reads, and then reads the doubtful shapes that have rested for so many seconds."""
        while self._reading or self._start_doubtful(rest):
            shape = next(iter(self._reading))
            if self._continue(shape, deadline):
                self._on_ready(shape)
            if time.monotonic() >= deadline:
                return

    def _start_doubtful(self, rest: float) -> bool:
        while self._doubtful:
            shape, since = next(iter(self._doubtful.items()))
            if time.monotonic() - since < rest:
                return False
            del self._doubtful[shape]
            known = self._shapes.get(shape)
            # One that the link has never asked for, because the filter holds it back, stays unread.
            if known is not None and (known.arrays is not None or shape in self.problems) and shape.exists:
                known.need = Need.ALL
                self._start(shape)
                self._on_rested(shape)
                return True
        return False

    def _start(self, shape: Tracked) -> None:
        known = self._shapes[shape]
        self._reading[shape] = self._read(shape, known.arrays if known.need is Need.POINTS else None)
        known.need = Need.NOTHING

    def _read(self, shape: Tracked, earlier: Arrays | None) -> Steps[Arrays]:
        if earlier is not None and earlier.counts == arrays.counts_of(shape):
            return arrays.deform(shape, earlier)
        return arrays.read(shape, self._shapes[shape].tangent_uv_set, self._revision)

    def _continue(self, shape: Tracked, deadline: float) -> bool:
        """Takes at least one step. Returns whether the read has ended."""
        known = self._shapes[shape]
        try:
            next(self._reading[shape])
            while time.monotonic() < deadline:
                next(self._reading[shape])
            return False
        except StopIteration as end:
            known.arrays = end.value
            self.problems.pop(shape, None)
        except arrays.Interrupted:
            known.need = Need.ALL
        except (RuntimeError, ValueError, IndexError) as error:
            known.arrays = None
            self.problems[shape] = f"Maya could not give its geometry ({error})"
        del self._reading[shape]
        return True
