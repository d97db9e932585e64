"""The Butai tab in the viewport's sidebar, and the engine's parameters among the render properties."""

import textwrap
from typing import Any

import bpy

from . import session, settings
from .core import State
from .viewport import Engine

_ICONS = {State.OFF: "UNLINKED", State.CONNECTING: "TIME", State.CONNECTED: "LINKED", State.FAILED: "CANCEL"}
_MOST_WARNINGS = 5
#: Pixels at a scale of 1: a letter's width, and the icon and margins of a line.
_LETTER, _MARGINS = 6.5, 75


def _paragraph(layout: Any, context: Any, text: str, icon: str) -> None:
    """Blender does not wrap labels."""
    width = (context.region.width / (context.preferences.system.ui_scale or 1) - _MARGINS) / _LETTER
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(int(width), 12))):
        column.label(text=line, icon="BLANK1" if number else icon)


def _properties(layout: Any, owner: Any, names: Any) -> None:
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    for name in names:
        column.prop(owner, name)


class _Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Butai"


class LinkPanel(_Sidebar, bpy.types.Panel):
    bl_idname = "BUTAI_PT_link"
    bl_label = "Live Link"

    def draw(self, context: Any) -> None:
        layout, status = self.layout, session.link.status
        _paragraph(layout, context, status.text, _ICONS[status.state])
        if status.state in (State.OFF, State.FAILED):
            if settings.preferences() is not None:
                _properties(layout, settings.preferences(), ("address", "port", "token"))
            layout.operator("butai.connect")
            return
        row = layout.row(align=True)
        row.operator("butai.disconnect")
        if status.state is not State.CONNECTED:
            return
        row.operator("butai.sync", text="", icon="FILE_REFRESH")
        layout.label(text=f"{status.nodes:,} nodes, {status.bytes_sent / 1e6:.1f} MB sent")
        for worker, text in zip(session.host.workers, ("Baking materials", "Reading rigs"), strict=False):
            if worker.is_busy:
                layout.label(text=text, icon="TIME")
        scene = context.scene
        is_shown = scene.render.engine == Engine.bl_idname and context.space_data.shading.type == "RENDERED"
        if status.frames and not (is_shown and scene.view_settings.view_transform == "Standard"):
            layout.operator("butai.show_frames")
        for warning in status.warnings[:_MOST_WARNINGS]:
            _paragraph(layout, context, warning, "ERROR")
        if len(status.warnings) > _MOST_WARNINGS:
            layout.label(text=f"and {len(status.warnings) - _MOST_WARNINGS} more", icon="BLANK1")


class FilterPanel(_Sidebar, bpy.types.Panel):
    bl_idname = "BUTAI_PT_filter"
    bl_label = "Filter"

    def draw(self, context: Any) -> None:
        _properties(self.layout, context.scene.butai, ("only", "exclude", "max_triangles", "bake_size"))


class _Parameters:
    layout: Any

    def draw(self, context: Any) -> None:
        _properties(self.layout, context.scene.butai_engine, settings.identifiers())


class ParametersPanel(_Sidebar, _Parameters, bpy.types.Panel):
    bl_idname = "BUTAI_PT_parameters"
    bl_label = "Engine"


class RenderPanel(_Parameters, bpy.types.Panel):
    bl_idname = "BUTAI_PT_render"
    bl_label = "Butai"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == Engine.bl_idname)


CLASSES = (LinkPanel, FilterPanel, ParametersPanel, RenderPanel)


def _stock_panels() -> list[Any]:
    return [
        panel for panel in bpy.types.Panel.__subclasses__() if isinstance(getattr(panel, "COMPAT_ENGINES", None), set)
    ]


def share_stock_panels() -> None:
    """Blender hides most of its panels under an unknown render engine. Materials and lights are edited as for Eevee."""
    for panel in _stock_panels():
        engines, tab = panel.COMPAT_ENGINES, getattr(panel, "bl_context", "")
        is_for_eevee = bool(engines & {"BLENDER_EEVEE", "BLENDER_EEVEE_NEXT"})
        is_for_all = {"BLENDER_RENDER", "BLENDER_WORKBENCH"} <= engines
        if is_for_eevee and (is_for_all or tab in ("material", "data")):
            engines.add(Engine.bl_idname)


def unshare_stock_panels() -> None:
    for panel in _stock_panels():
        panel.COMPAT_ENGINES.discard(Engine.bl_idname)
