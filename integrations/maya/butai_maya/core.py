"""In a checkout, the core is two folders up. An installed module has the folder `core` in place of this file."""

import os
import sys

sys.path.append(os.path.abspath(os.path.join(__file__, "..", "..", "..", "core")))

from butai_core import *  # noqa: E402, F403
