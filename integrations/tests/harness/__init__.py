"""What the tests of the core and of both plug-ins share: a real engine to link to, and comparisons."""

from .comparing import assert_close, assert_same_points, wait_until
from .engine import TARGET, Engine, free_port

__all__ = ["TARGET", "Engine", "assert_close", "assert_same_points", "free_port", "wait_until"]
