"""The handlers that mark what has changed, and the timer that sends it."""

import math
import time
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .blocks import key_of
from .core import State, advance
from .host import Blender, Wide, is_playing, situation
from .source import current_layer

#: Seconds between ticks.
_CONNECTED_INTERVAL = 0.008
_WAITING_INTERVAL = 0.1
#: Seconds of work in one.
_BUDGET = 0.01
#: Of that, the share for looking at custom properties; and the seconds between two looks at them all.
_LOOKING_SHARE = 0.1
_LOOKING_INTERVAL = 0.25
#: For so long after playback begins or ends, an evaluation is taken for that. No hand edits so soon.
_TOGGLE_SECONDS = 0.1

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
#: When playback or scrubbing last began or ended.
_toggled = -math.inf
#: The frame of the last evaluation.
_frame = 0.0
#: Whether time has moved since the last `sync`.
_has_time_moved = False
_looking: Iterator[None] | None = None
_next_look = 0.0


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
    global _looking
    _looking = None
    link.disconnect()
    for worker in host.workers:
        worker.stop()
    if bpy.app.timers.is_registered(_on_timer):
        bpy.app.timers.unregister(_on_timer)


def sync(timeout: float) -> bool:
    """Blocks until the engine has applied every edit, bake and rig. Timers do not run in a script, so it needs this."""
    global _has_time_moved
    current_layer()[1].update()
    _look_around()
    if _has_time_moved:
        # A script may have changed keys or weights too, which then passed for time's doing.
        _has_time_moved = False
        link.mark(Wide.RIGS)
    deadline = time.monotonic() + timeout
    try:
        # What is marked is read first, or a keyed property would pass for an edit.
        link.tick(math.inf)
        advance(_look_at_properties(), deadline)
        while link.sync(max(deadline - time.monotonic(), 0.0)):
            busy = next((worker for worker in host.workers if worker.is_busy), None)
            if busy is None:
                return True
            if time.monotonic() >= deadline:
                break
            busy.poll(deadline - time.monotonic())
        return False
    finally:
        host.drop_references()


def tick(budget: float = _BUDGET) -> None:
    """Sends what it can without waiting."""
    _look_around()
    try:
        link.tick(budget)
        for worker in host.workers:
            worker.poll()
        _keep_looking(budget * _LOOKING_SHARE)
    finally:
        host.drop_references()


def refilter() -> None:
    link.mark_all()


def resend_settings() -> None:
    link.mark(Wide.SETTINGS)


def _look_around() -> None:
    global _situation, _frame
    if _situation != (_situation := situation()):
        link.mark_all()
    if link.state is not State.CONNECTED:
        _frame = current_layer()[0].frame_current_final
    _look_at_playback()


def _look_at_playback() -> None:
    global _was_playing, _toggled
    if _was_playing != (_was_playing := is_playing()):
        _toggled = time.monotonic()
        link.mark(Wide.SETTINGS)


def _look_at_properties() -> Iterator[None]:
    def mark(key: int) -> None:
        link.mark(("object", key))
        host.file.timing.note_edit(key)

    return host.file.contents.properties.look(mark) if link.state is State.CONNECTED else iter(())


def _keep_looking(budget: float) -> None:
    global _looking, _next_look
    if link.is_idle and time.monotonic() >= _next_look:
        _looking = _looking or _look_at_properties()
        if advance(_looking, time.monotonic() + budget):
            _looking, _next_look = None, time.monotonic() + _LOOKING_INTERVAL


def _on_timer() -> float | None:
    # A render or a bake that locks the interface is changing the data from another thread.
    if not bpy.context.window_manager.is_interface_locked:
        tick()
    return {State.CONNECTED: _CONNECTED_INTERVAL, State.CONNECTING: _WAITING_INTERVAL}.get(link.state)


def _before_frame(*_: Any) -> None:
    if link.wants_rigs:
        host.file.timing.before_frame()
        host.drop_references()


def _on_frame(scene: Any, depsgraph: Any) -> None:
    _mark_updates(scene, depsgraph, is_frame_change=True)


def _on_update(scene: Any, depsgraph: Any) -> None:
    _mark_updates(scene, depsgraph, is_frame_change=False)


def _mark_updates(scene: Any, depsgraph: Any, is_frame_change: bool) -> None:
    global _frame, _has_time_moved
    if link.state is not State.CONNECTED or depsgraph is None or depsgraph.mode != "VIEWPORT":
        return
    host.source.note_evaluation()
    link.mark(Wide.SETTINGS)
    # Setting `frame_current` counts as an edit of the scene.
    is_time, _frame = is_frame_change or _frame != scene.frame_current_final, scene.frame_current_final
    # Beginning and ending playback evaluate all that is animated, at the same frame.
    _look_at_playback()
    is_time |= time.monotonic() - _toggled < _TOGGLE_SECONDS and depsgraph.id_type_updated("SCENE")
    _has_time_moved |= is_time
    # The list is gone after this call, so it cannot be read in slices. Adding one object lists them all.
    for update in depsgraph.updates:
        block = update.id.original
        if link.wants_rigs:
            _note_cause(block, is_time)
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


def _note_cause(block: Any, is_time: bool) -> None:
    """Only an engine that saves needs this."""
    types = bpy.types
    if isinstance(block, types.Object | types.Material | types.Light | types.Camera | types.Collection):
        if host.file.timing.note(block, is_time) and isinstance(block, bpy.types.Object):
            link.mark(("edit", key_of(block)))
    elif isinstance(block, bpy.types.Action) and not is_time:
        link.mark(Wide.RIGS)


def _on_undo(*_: Any) -> None:
    link.mark_all()


def _on_load(*_: Any) -> None:
    global _looking
    _looking = None
    host.change_file()


def _before_save(*_: Any) -> None:
    host.save_ids()
    link.mark(Wide.SETTINGS)


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    pairs = [
        (handlers.depsgraph_update_post, _on_update),
        (handlers.frame_change_pre, _before_frame),
        (handlers.frame_change_post, _on_frame),
        (handlers.undo_post, _on_undo),
        (handlers.redo_post, _on_undo),
        (handlers.load_post, _on_load),
        (handlers.save_pre, _before_save),
    ]
    # `persistent` marks the function itself, so that opening a file does not remove it.
    return [(registered, persistent(handler)) for registered, handler in pairs]
