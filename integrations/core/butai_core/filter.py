"""Leaving parts of a heavy scene out."""

from __future__ import annotations

import fnmatch
import re


class Filter:
    """`exclude` is a list of names with commas between, in which `*` and `?` are wild. A limit of 0 is none."""

    def __init__(self, exclude: str = "", max_triangles: int = 0) -> None:
        patterns = [fnmatch.translate(part.strip()) for part in exclude.split(",") if part.strip()]
        self._pattern = re.compile("|".join(patterns), re.IGNORECASE) if patterns else None
        self.has_names = bool(patterns)
        self.max_triangles = max_triangles

    def excludes(self, name: str) -> bool:
        """Whether a pattern matches the whole name, in any case."""
        return self._pattern is not None and self._pattern.match(name) is not None

    def is_too_heavy(self, triangles: int) -> bool:
        """Whether a mesh is over the limit."""
        return 0 < self.max_triangles < triangles
