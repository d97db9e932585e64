"""Comparisons that allow for rounding, and for threads."""

from __future__ import annotations

import bisect
import time
from typing import Any, Callable, Iterable, Sequence

Point = Sequence[float]


def assert_close(actual: Any, expected: Any, tolerance: float = 1e-4) -> None:
    """Compares numbers, or sequences of them to any depth."""

    def is_close(one: Any, other: Any) -> bool:
        if isinstance(other, (int, float)):
            return bool(abs(one - other) <= tolerance)
        return len(one) == len(other) and all(map(is_close, one, other))

    assert is_close(actual, expected), f"{actual} is not {expected}"


def assert_same_points(actual: Iterable[Point], expected: Iterable[Point], tolerance: float = 1e-4) -> None:
    """Each point must have a near one on the other side. Order and repeats do not count."""
    sides = sorted(set(map(tuple, actual))), sorted(set(map(tuple, expected)))
    for points, others, fault in ((*sides, "should not be there"), (*reversed(sides), "is missing")):
        for point in points:
            first, last = (bisect.bisect(others, (point[0] + offset,)) for offset in (-tolerance, tolerance))
            is_matched = any(all(abs(a - b) <= tolerance for a, b in zip(point, it)) for it in others[first:last])
            assert is_matched, f"{point} {fault}; there are {len(sides[0])} points for {len(sides[1])}"


def wait_until(condition: Callable[[], Any], step: Callable[[], Any] = lambda: None, timeout: float = 30.0) -> Any:
    """Calls `step` until `condition` gives something true, which it returns."""
    deadline = time.monotonic() + timeout
    while True:
        step()
        result = condition()
        if result:
            return result
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.005)
