"""Work that can be left and taken up again in a later tick."""

from __future__ import annotations

import time
from typing import Generator, Iterator, TypeVar

_Result = TypeVar("_Result")

#: A generator that yields wherever it may pause, and returns its result. The work between two pauses must not grow
#: with the scene, but for single calls that run at the speed of C.
Steps = Generator[None, None, _Result]


def at_once(result: _Result) -> Steps[_Result]:
    """For work that needs no pause."""
    yield from ()
    return result


def advance(work: Iterator[None], deadline: float) -> bool:
    """Takes one step, and more until `time.monotonic` reaches the deadline. Returns whether the work has ended."""
    return all(time.monotonic() < deadline for _ in work)
