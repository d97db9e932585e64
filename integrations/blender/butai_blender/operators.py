"""The commands, for buttons and for scripts. From a button, none of them waits."""

from typing import Any

import bpy
from bpy import props

from . import session, settings
from .core import DEFAULT_PORT, State
from .host import areas
from .viewport import Engine

_TIMEOUT = 120.0
_ONCE = {"SKIP_SAVE"}


class Connect(bpy.types.Operator):
    """Send this scene to the engine, and every edit from now on"""

    bl_idname = "butai.connect"
    bl_label = "Connect"

    address: props.StringProperty(name="Address", default="127.0.0.1", options=_ONCE)
    port: props.IntProperty(name="Port", default=DEFAULT_PORT, min=1, max=65535, options=_ONCE)
    token: props.StringProperty(name="Token", subtype="PASSWORD", options=_ONCE)

    def execute(self, _context: Any) -> set[str]:
        preferences = settings.preferences() or self
        session.connect(
            *(
                getattr(self if self.properties.is_property_set(it) else preferences, it)
                for it in ("address", "port", "token")
            )
        )
        # With no window there are no timers either, so nothing would be sent later.
        return _wait(self, _TIMEOUT) if bpy.app.background else {"FINISHED"}


class Disconnect(bpy.types.Operator):
    """Stop sending. The engine keeps what it has"""

    bl_idname = "butai.disconnect"
    bl_label = "Disconnect"

    def execute(self, _context: Any) -> set[str]:
        if bpy.app.background and session.link.state is State.CONNECTED:
            session.sync(_TIMEOUT)
        if any(worker.is_busy for worker in session.host.workers):
            self.report({"WARNING"}, "A bake or a rig was not finished, so the engine lacks its last edits")
        session.disconnect()
        session.host.status_changed()
        session.host.redraw()
        return {"FINISHED"}


class Sync(bpy.types.Operator):
    """Compare the scene with what the engine has, and send the difference"""

    bl_idname = "butai.sync"
    bl_label = "Sync"

    everything: props.BoolProperty(
        name="Everything", description="Also look at what Blender has not reported as changed", options=_ONCE
    )
    timeout: props.FloatProperty(name="Timeout", description="Seconds", default=_TIMEOUT, min=0.0, options=_ONCE)

    def invoke(self, _context: Any, _event: Any) -> set[str]:
        session.link.mark_all()
        return {"FINISHED"}

    def execute(self, _context: Any) -> set[str]:
        if self.everything:
            session.link.mark_all()
        return _wait(self, self.timeout)


class ShowFrames(bpy.types.Operator):
    """Choose the Butai render engine, the Standard view transform and rendered shading"""

    bl_idname = "butai.show_frames"
    bl_label = "Show the Engine's Picture"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        context.scene.render.engine = Engine.bl_idname
        view = context.scene.view_settings
        view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0.0, 1.0
        here = context.area if context.area is not None and context.area.type == "VIEW_3D" else None
        area = here or next(areas("VIEW_3D"), None)
        if area is not None:
            area.spaces.active.shading.type = "RENDERED"
        return {"FINISHED"}


def _wait(operator: Any, timeout: float) -> set[str]:
    if session.sync(timeout):
        return {"FINISHED"}
    status = session.link.status
    is_slow = status.state is State.CONNECTED
    operator.report({"ERROR"}, f"The engine has not applied the edits within {timeout:g} s" if is_slow else status.text)
    return {"CANCELLED"}


CLASSES = (Connect, Disconnect, Sync, ShowFrames)
