"""The engine's frames as textures, and the operation that draws one."""

from __future__ import annotations

import struct
from typing import Any

from maya.api import OpenMayaRender as omr

from .core import Frame

_FARTHEST = struct.pack("f", 1.0)


class Picture:
    """One viewport's colour and depth on the graphics card."""

    def __init__(self) -> None:
        self.textures: list[omr.MTexture] = []
        self._frame: Frame | None = None

    def show(self, frame: Frame) -> None:
        old = self._frame
        if frame is old:
            return
        depth = _FARTHEST * (frame.width * frame.height) if frame.depth is None else bytes(frame.depth)
        layers = ((bytes(frame.color), omr.MRenderer.kR8G8B8A8_UNORM), (depth, omr.MRenderer.kR32_FLOAT))
        is_same_size = old is not None and (old.width, old.height) == (frame.width, frame.height)
        if not is_same_size or not self._update([pixels for pixels, _ in layers]):
            self.release()
            for pixels, raster_format in layers:
                self.textures.append(_acquire(frame, pixels, raster_format))
        self._frame = frame

    def release(self) -> None:
        self._frame = None
        while self.textures:
            omr.MRenderer.getTextureManager().releaseTexture(self.textures.pop())

    def _update(self, layers: list[bytes]) -> bool:
        # Autodesk does not say what types this takes. New textures are slower, but known to take bytes.
        try:
            for texture, pixels in zip(self.textures, layers):
                texture.update(pixels, False)
        except (RuntimeError, TypeError):
            return False
        return True


def _acquire(frame: Frame, pixels: bytes, raster_format: int) -> omr.MTexture:
    description = omr.MTextureDescription()
    description.setToDefault2DTexture()
    description.fWidth, description.fHeight, description.fDepth = frame.width, frame.height, 1
    description.fBytesPerRow, description.fBytesPerSlice = 4 * frame.width, len(pixels)
    description.fFormat = raster_format
    # With no name, it is not shared through Maya's cache.
    texture: omr.MTexture | None = omr.MRenderer.getTextureManager().acquireTexture("", description, pixels, False)
    if texture is None:
        raise RuntimeError(f"Maya gave no texture of {frame.width} by {frame.height} pixels")
    return texture


class Blit(omr.MQuadRender):
    """Fills the viewport's colour and depth, so that wireframes and manipulators sit in the picture."""

    def __init__(self) -> None:
        super().__init__("butaiPicture")
        self._shader: omr.MShaderInstance | None = None
        self._depth_state: omr.MDepthStencilState | None = None

    def use(self, picture: Picture) -> None:
        if self._shader is None:
            self._shader = omr.MRenderer.getShaderManager().getEffectsFileShader("mayaBlitColorDepth", "")
        if self._shader is None:
            raise RuntimeError("Maya has no effect called mayaBlitColorDepth")
        for name, texture in zip(("gColorTex", "gDepthTex"), picture.textures):
            try:
                self._shader.setParameter(name, texture)
            except (RuntimeError, TypeError):
                # Autodesk's reference has the first form, and its C++ API this one.
                assignment = omr.MTextureAssignment()
                assignment.texture = texture
                self._shader.setParameter(name, assignment)
        if self._depth_state is None:
            # A quad writes no depth unless it is told to.
            description = omr.MDepthStencilStateDesc()
            description.depthEnable = description.depthWriteEnable = True
            description.depthFunc = omr.MStateManager.kCompareAlways
            self._depth_state = omr.MStateManager.acquireDepthStencilState(description)

    def release(self) -> None:
        if self._shader is not None:
            omr.MRenderer.getShaderManager().releaseShader(self._shader)
        if self._depth_state is not None:
            omr.MStateManager.releaseDepthStencilState(self._depth_state)
        self._shader = self._depth_state = None

    def shader(self) -> Any:
        return self._shader

    def depthStencilStateOverride(self) -> Any:
        return self._depth_state

    def clearOperation(self) -> Any:
        self.mClearOperation.setMask(omr.MClearOperation.kClearAll)
        return self.mClearOperation
