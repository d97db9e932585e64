"""Maya's commands. Each has only the flags that something here uses."""

from ._editing import *  # noqa: F403
from ._files import *  # noqa: F403
from ._interface import *  # noqa: F403
