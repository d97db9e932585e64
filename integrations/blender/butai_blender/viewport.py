"""The render engine, which shows the game's frames under Blender's own overlays."""

import contextlib
import itertools
import struct
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.presets import draw_texture_2d

from . import placement, session
from .core import Frame, State, View

_numbers = itertools.count(1)


def _upper_half(level: int) -> bytes:
    """The upper two bytes of the float that an sRGB byte stands for. That is near enough to give the byte back."""
    value = level / 255
    linear = value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4
    return struct.pack("<I", struct.unpack("<I", struct.pack("<f", linear))[0] + 0x8000)[2:]


_THIRD_BYTES, _FOURTH_BYTES = (bytes(_upper_half(level)[at] for level in range(256)) for at in (0, 1))


def linear_floats(color: memoryview) -> "memoryview[float]":
    """Opaque pixels in linear light, since Blender takes only floats. It needs no numpy, and is as quick."""
    levels = bytearray(color)
    levels[3::4] = b"\xff" * (len(levels) // 4)
    floats = bytearray(4 * len(levels))
    floats[2::4], floats[3::4] = levels.translate(_THIRD_BYTES), levels.translate(_FOURTH_BYTES)
    return memoryview(floats).cast("f")


def view_of(region: Any, camera: Any) -> View:
    """Blender draws its own depth for the overlays, so none is asked for."""
    matrix, projection = placement.columns(camera.view_matrix.inverted_safe()), placement.columns(camera.window_matrix)
    return View.from_projection(region.width, region.height, matrix, projection, depth=False)


class Engine(bpy.types.RenderEngine):
    """Blender makes one for each viewport that has rendered shading."""

    bl_idname = "BUTAI"
    bl_label = "Butai"
    bl_use_eevee_viewport = True
    bl_use_shading_nodes_custom = False

    _name = ""
    _frame: Frame | None = None
    _texture: Any = None

    def __del__(self) -> None:
        # Blender's half of the object may be gone already.
        with contextlib.suppress(ReferenceError):
            session.link.close_viewport(self._name)

    def render(self, _depsgraph: Any) -> None:
        self.report({"ERROR"}, "Butai draws only in the viewport; choose another render engine for a final picture")

    def view_update(self, _context: Any, _depsgraph: Any) -> None:
        """The session's handlers see the same changes, with or without this engine."""

    def view_draw(self, context: Any, _depsgraph: Any) -> None:
        self._name = self._name or str(next(_numbers))
        region = context.region
        frame = session.link.frame(self._name, view_of(region, context.region_data))
        if frame is None or frame.problem:
            _draw_notice(region, _why_no_frame() if frame is None else frame.problem)
            return
        if frame is not self._frame:
            floats = linear_floats(frame.color)
            pixels = gpu.types.Buffer("FLOAT", len(floats), floats)
            self._frame = frame
            self._texture = gpu.types.GPUTexture((frame.width, frame.height), format="RGBA16F", data=pixels)
        gpu.state.blend_set("NONE")
        draw_texture_2d(self._texture, (0, 0), region.width, region.height)


def _why_no_frame() -> str:
    status = session.link.status
    if status.state is not State.CONNECTED:
        return status.text
    return "Waiting for the first picture" if status.frames else "This engine sends no pictures"


def _draw_notice(region: Any, text: str) -> None:
    gpu.state.active_framebuffer_get().clear(color=(0.02, 0.02, 0.02, 1.0))
    width, _ = blf.dimensions(0, text)
    blf.color(0, 0.8, 0.8, 0.8, 1.0)
    blf.position(0, max((region.width - width) / 2, 0), region.height / 8, 0)
    blf.draw(0, text)
