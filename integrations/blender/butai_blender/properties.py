"""Custom properties, as components."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import bpy

from .blocks import key_of
from .core import Components, UnfitError, components
from .identities import Identities

#: How the names start that Blender, Cycles, Rigify and this add-on keep for themselves.
_BOOKKEEPING = ("_", "butai_", "cycles_", "rigify_")
_BOOKKEEPING_NAMES = ("cycles", "rig_id", "rig_ui")


class Properties:
    """Blender reports no property that a script sets or the artist removes, so it also looks for those."""

    def __init__(self, objects: Identities, warn: Callable[[str, str | None], None]) -> None:
        self._objects, self._warn = objects, warn
        #: What was last read of each object, by its key.
        self._known: dict[int, Any] = {}

    def of(self, item: Any) -> dict[str, dict[str, Any]] | None:
        """Those of an original object."""
        key = key_of(item)
        found = self._known[key] = self.read(item)
        self._warn(f"properties {key}", found and found[1])
        return (found and found[0]) or None

    def forget(self, key: int) -> None:
        if self._known.pop(key, None):
            self._warn(f"properties {key}", None)

    def look(self, mark: Callable[[int], None]) -> Iterator[None]:
        """Marks the objects whose properties differ from what was read."""
        for key in list(self._known):
            item = self._objects.blocks.get(key)
            if item is None:
                self.forget(key)
            elif key in self._known and self.read(item) != self._known[key]:
                mark(key)
            yield

    def read(self, item: Any) -> tuple[dict[str, dict[str, Any]], str | None] | None:
        """The components and the warning, if there are any. It notes nothing."""
        own, of_data = _names(item), () if item.data is None else _names(item.data)
        if not own and not of_data:
            return None
        found = Components()
        for name in own:
            try:
                found.add(name.split("."), self._value(item[name], _hints(item, name), name, found))
            except UnfitError as error:
                found.leave_out(name, error)
        for name in of_data:
            found.leave_out(name, "it is on the object's data, and only the object's own are sent")
        return found.all, found.warning(item.name)

    def _value(self, value: Any, hints: dict[str, Any], path: str, found: Components) -> Any:
        if value is None or isinstance(value, bpy.types.Object):
            return components.reference(value and self._objects.of(value))
        if isinstance(value, bool | int | float | str):
            choices = {choice[-1]: choice[0] for choice in hints.get("items") or ()}
            return components.scalar(choices.get(value, value))
        if hasattr(value, "to_dict"):
            fields = {}
            for key, inner in value.items():
                try:
                    fields[components.scalar(key)] = self._value(inner, {}, f"{path}.{key}", found)
                except UnfitError as error:
                    found.leave_out(f"{path}.{key}", error)
            return components.group(fields)
        if getattr(value, "typecode", "") in ("f", "d") and 2 <= len(value) <= 4:
            subtype = hints.get("subtype") if len(value) > 2 else None
            if subtype == "COLOR_GAMMA":
                return components.color([*map(_linear, value[:3]), *value[3:]])
            return (components.color if subtype == "COLOR" else components.vector)(value[:])
        if isinstance(value, list) or hasattr(value, "to_list"):
            return [self._value(inner, {}, path, found) for inner in value]
        raise UnfitError(f"a component cannot hold a value of the type {type(value).__name__}")


def _names(block: Any) -> list[str]:
    """Before 5.0, Blender keeps the settings that add-ons have registered among the custom properties."""
    return [
        name
        for name in block.keys()  # noqa: SIM118
        if not name.startswith(_BOOKKEEPING)
        and name not in _BOOKKEEPING_NAMES
        and not getattr(block.bl_rna.properties.get(name), "is_runtime", False)
    ]


def _hints(item: Any, name: str) -> dict[str, Any]:
    """What the property's Edit dialog says of it. A dictionary has no such thing."""
    try:
        return dict(item.id_properties_ui(name).as_dict())
    except TypeError:
        return {}


def _linear(level: float) -> float:
    return level / 12.92 if level <= 0.04045 else float(((level + 0.055) / 1.055) ** 2.4)
