"""Sorting an object's custom properties into components."""

from __future__ import annotations

import math
from typing import Any, Sequence

#: The component for properties that name none.
LOOSE = "Properties"


class UnfitError(Exception):
    """A value cannot be sent. The text says why."""


def scalar(value: bool | int | float | str) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        raise UnfitError("it is not a finite number")
    if isinstance(value, str) and any("\ud800" <= letter <= "\udfff" for letter in value):
        raise UnfitError("it is not valid text")
    return value


def vector(parts: Sequence[float]) -> Any:
    return {"vector": [scalar(part) for part in parts]}


def color(parts: Sequence[float]) -> Any:
    """Three or four numbers, in linear light."""
    return {"color": [scalar(part) for part in (*parts, 1.0)[:4]]}


def reference(node: str | None) -> Any:
    return {"node": node}


def group(fields: dict[str, Any]) -> Any:
    return {"fields": fields}


class Components:
    """Those of one node, and what was left out of them."""

    def __init__(self) -> None:
        self.all: dict[str, dict[str, Any]] = {}
        self._losses: list[str] = []

    def add(self, path: Sequence[str], value: Any) -> None:
        """`path` is a component, and the fields that lead to the value. A group by itself is a component."""
        is_group = isinstance(value, dict) and "fields" in value
        name, *keys = path if is_group or len(path) > 1 else (LOOSE, *path)
        for key in reversed(keys):
            value = group({key: value})
        self._merge(self.all.setdefault(name, {}), value["fields"], name)

    def leave_out(self, name: str, reason: object) -> None:
        self._losses.append(f"`{name}` is left out: {reason}")

    def warning(self, owner: str) -> str | None:
        return f"{owner}: {'; '.join(self._losses)}" if self._losses else None

    def _merge(self, fields: dict[str, Any], more: dict[str, Any], above: str) -> None:
        for key, value in more.items():
            if key not in fields:
                fields[key] = value
            elif all(isinstance(it, dict) and "fields" in it for it in (fields[key], value)):
                self._merge(fields[key]["fields"], value["fields"], f"{above}.{key}")
            else:
                self.leave_out(f"{above}.{key}", "an earlier property is the same field")
