"""Stands in for the core in a checkout. An installed add-on has a copy of the core, as the folder `core`, instead."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "core"))

from butai_core import *  # noqa: E402, F403
