"""Measuring a tick by the Python that it runs, which unlike its time is the same on every machine."""

from __future__ import annotations

import sys
from typing import Any, Callable


def lines_run(work: Callable[[], Any]) -> int:
    """How many lines of the plug-ins and their core `work` runs on this thread. Each turn of a loop counts."""
    count = 0

    def on_line(_frame: Any, event: str, _argument: Any) -> Any:
        nonlocal count
        count += event == "line"
        return on_line

    def on_call(frame: Any, _event: str, _argument: Any) -> Any:
        return on_line if frame.f_globals["__name__"].startswith("butai_") else None

    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return count
