"""What the tests of the core and of both plug-ins share: a real engine to link to, and comparisons."""

from .comparing import assert_close, assert_same_points, wait_until
from .counting import lines_run
from .engine import TARGET, Engine, free_port
from .manual import run_example
from .saving import Saving

__all__ = [
    "TARGET",
    "Engine",
    "Saving",
    "assert_close",
    "assert_same_points",
    "free_port",
    "lines_run",
    "run_example",
    "wait_until",
]
