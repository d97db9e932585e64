"""What the artist sets: the address, with the preferences; the filter and the engine's parameters, with the scene."""

import re
import zlib
from collections.abc import Callable
from typing import Any

import bpy
from bpy import props

from .core import DEFAULT_PORT, Parameter

_INT_LIMIT = 2**31 - 1

_listeners: dict[str, Callable[[], None]] = {}
_parameters: tuple[Parameter, ...] = ()
_group: Any = None


def _on_filter(_owner: Any, _context: Any) -> None:
    _listeners["filter"]()


def _on_parameter(_owner: Any, _context: Any) -> None:
    _listeners["parameter"]()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    address: props.StringProperty(name="Address", default="127.0.0.1", description="The machine that runs the engine")
    port: props.IntProperty(name="Port", default=DEFAULT_PORT, min=1, max=65535)
    token: props.StringProperty(name="Token", subtype="PASSWORD", description="Needed for an engine on another machine")

    def draw(self, _context: Any) -> None:
        for name in ("address", "port", "token"):
            self.layout.prop(self, name)


class SceneFilter(bpy.types.PropertyGroup):
    only: props.PointerProperty(
        name="Only", type=bpy.types.Collection, description="Send just this collection", update=_on_filter
    )
    exclude: props.StringProperty(
        name="Exclude",
        description="Objects and collections to leave out, such as: *_high, Reference*",
        update=_on_filter,
    )
    max_triangles: props.IntProperty(
        name="Max Tris", min=0, description="Leave out meshes with more triangles. 0 is no limit", update=_on_filter
    )
    bake_size: props.IntProperty(
        name="Bake Size",
        default=1024,
        min=0,
        max=4096,
        description="The side of the images that stand for nodes which the engine lacks. 0 bakes nothing",
        update=_on_filter,
    )


CLASSES = (Preferences, SceneFilter)


def preferences() -> Any:
    """None where a script has registered the add-on without enabling it."""
    addon = bpy.context.preferences.addons.get(__package__)
    return addon and addon.preferences


def attach(on_filter: Callable[[], None], on_parameter: Callable[[], None], parameters: tuple[Parameter, ...]) -> None:
    _listeners.update(filter=on_filter, parameter=on_parameter)
    bpy.types.Scene.butai = props.PointerProperty(type=SceneFilter)
    declare(parameters)


def detach() -> None:
    _withdraw()
    del bpy.types.Scene.butai


def declare(parameters: tuple[Parameter, ...]) -> None:
    """Makes these the properties of `scene.butai_engine`. The values of others stay in the file, for their engine."""
    global _group, _parameters
    if parameters == _parameters:
        return
    _withdraw()
    fields = {_identifier(parameter): _property(parameter) for parameter in parameters}
    _group, _parameters = type("ButaiParameters", (bpy.types.PropertyGroup,), {"__annotations__": fields}), parameters
    bpy.utils.register_class(_group)
    bpy.types.Scene.butai_engine = props.PointerProperty(type=_group)


def identifiers() -> list[str]:
    return [_identifier(parameter) for parameter in _parameters]


def values(scene: Any) -> dict[str, Any]:
    found = ((parameter, getattr(scene.butai_engine, _identifier(parameter))) for parameter in _parameters)
    return {parameter.name: tuple(value) if parameter.kind == "color" else value for parameter, value in found}


def _withdraw() -> None:
    global _group, _parameters
    if _group is not None:
        del bpy.types.Scene.butai_engine
        bpy.utils.unregister_class(_group)
    _group, _parameters = None, ()


def _identifier(parameter: Parameter) -> str:
    name = parameter.name
    is_free = name not in ("name", "rna_type") and not hasattr(bpy.types.PropertyGroup, name)
    return name if is_free and re.fullmatch(r"[a-z]\w{0,60}", name, re.ASCII) else f"setting_{_number(name)}"


def _number(text: str) -> int:
    return zlib.crc32(text.encode()) & 0xFFFFFF


def _property(parameter: Parameter) -> Any:
    options = {"name": parameter.label, "default": parameter.default, "update": _on_parameter}
    bounds = {side: bound for side, bound in (("min", parameter.min), ("max", parameter.max)) if bound is not None}
    if parameter.kind == "bool":
        return props.BoolProperty(**options)
    if parameter.kind == "int":
        whole = {**bounds, "default": parameter.default}.items()
        return props.IntProperty(**options | {key: int(max(-_INT_LIMIT, min(it, _INT_LIMIT))) for key, it in whole})
    if parameter.kind == "float":
        return props.FloatProperty(**options, **bounds)
    if parameter.kind == "color":
        return props.FloatVectorProperty(**options, subtype="COLOR", min=0.0, soft_max=1.0)
    # The file holds the number, which must not shift when the engine gains a choice.
    return props.EnumProperty(**options, items=[(it, it, "", _number(it)) for it in parameter.choices])
