"""The handlers that mark what has changed, and the timer that sends it."""

import time
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .blocks import key_of
from .core import State
from .host import Blender, Wide, is_playing, situation
from .source import current_layer

#: Seconds between ticks.
_CONNECTED_INTERVAL = 0.008
_WAITING_INTERVAL = 0.1
#: Seconds of work in one.
_BUDGET = 0.01

_KINDS = (
    (bpy.types.Mesh, "mesh"),
    (bpy.types.Material, "material"),
    (bpy.types.Image, "image"),
    (bpy.types.Light, "optics"),
    (bpy.types.Camera, "optics"),
)

host = Blender()
link = host.link
_situation: object = None
_was_playing = False


def start() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def stop() -> None:
    disconnect()
    # A thread that is still there at exit can keep Blender's Python module from ever ending.
    link.close()
    host.close_file()
    for handlers, handler in _handlers():
        if handler in handlers:
            handlers.remove(handler)


def connect(address: str, port: int, token: str) -> None:
    link.connect(address, port, token)
    if not bpy.app.timers.is_registered(_on_timer):
        bpy.app.timers.register(_on_timer, persistent=True)


def disconnect() -> None:
    link.disconnect()
    if host.baker is not None:
        host.baker.stop()
    if bpy.app.timers.is_registered(_on_timer):
        bpy.app.timers.unregister(_on_timer)


def sync(timeout: float) -> bool:
    """Blocks until the engine has applied every edit and bake. Timers do not run in a script, so it needs this."""
    current_layer()[1].update()
    _look_around()
    deadline = time.monotonic() + timeout
    try:
        while link.sync(max(deadline - time.monotonic(), 0.0)):
            if host.baker is None or not host.baker.is_busy:
                return True
            if time.monotonic() >= deadline:
                break
            host.baker.poll(deadline - time.monotonic())
        return False
    finally:
        host.drop_references()


def tick(budget: float = _BUDGET) -> None:
    """Sends what it can without waiting."""
    _look_around()
    try:
        link.tick(budget)
        if host.baker is not None:
            host.baker.poll()
    finally:
        host.drop_references()


def refilter() -> None:
    link.mark_all()


def resend_settings() -> None:
    link.mark(Wide.SETTINGS)


def _look_around() -> None:
    global _situation, _was_playing
    if _situation != (_situation := situation()):
        link.mark_all()
    if _was_playing != (_was_playing := is_playing()):
        link.mark(Wide.SETTINGS)


def _on_timer() -> float | None:
    # A render or a bake that locks the interface is changing the data from another thread.
    if not bpy.context.window_manager.is_interface_locked:
        tick()
    return {State.CONNECTED: _CONNECTED_INTERVAL, State.CONNECTING: _WAITING_INTERVAL}.get(link.state)


def _on_update(_scene: Any, depsgraph: Any) -> None:
    if link.state is not State.CONNECTED or depsgraph is None or depsgraph.mode != "VIEWPORT":
        return
    host.source.note_evaluation()
    link.mark(Wide.SETTINGS)
    # The list is gone after this call, so it cannot be read in slices. Adding one object lists them all.
    for update in depsgraph.updates:
        block = update.id.original
        if isinstance(block, bpy.types.Object):
            link.mark(("shape" if update.is_updated_geometry else "object", key_of(block)))
        elif isinstance(block, bpy.types.Scene):
            link.mark(Wide.OUTLINE)
        elif isinstance(block, bpy.types.Collection):
            link.mark(Wide.NODES)
        elif isinstance(block, bpy.types.ShaderNodeTree):
            # A material's own tree comes with the material.
            if not block.is_embedded_data:
                link.mark(Wide.MATERIALS)
        else:
            for kind in (kind for base, kind in _KINDS if isinstance(block, base)):
                link.mark((kind, key_of(block)))


def _on_undo(*_: Any) -> None:
    link.mark_all()


def _on_load(*_: Any) -> None:
    host.change_file()


def _before_save(*_: Any) -> None:
    host.save_ids()
    link.mark(Wide.SETTINGS)


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    pairs = [
        (handlers.depsgraph_update_post, _on_update),
        (handlers.frame_change_post, _on_update),
        (handlers.undo_post, _on_undo),
        (handlers.redo_post, _on_undo),
        (handlers.load_post, _on_load),
        (handlers.save_pre, _before_save),
    ]
    # `persistent` marks the function itself, so that opening a file does not remove it.
    return [(registered, persistent(handler)) for registered, handler in pairs]
