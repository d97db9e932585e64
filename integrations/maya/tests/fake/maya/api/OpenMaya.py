"""The core of Python API 2.0."""

from ._application import *  # noqa: F403
from ._meshes import *  # noqa: F403
from ._messages import *  # noqa: F403
from ._nodes import *  # noqa: F403
from ._values import *  # noqa: F403
