"""The render override: the engine's picture, under Maya's manipulators."""

from __future__ import annotations

import traceback
from typing import Any

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaRender as omr

from .core import State, View
from .picture import Blit, Picture
from .plugs import numbers_of
from .session import Session

#: Maya looks for the option box by this name, and not by the label in the menu.
NAME = "butai"


class _Overlay(omr.MSceneRender):
    """Manipulators, wireframes, the grid and all else that is not shaded."""

    def renderFilterOverride(self) -> int:
        return omr.MSceneRender.kRenderNonShadedItems

    def clearOperation(self) -> Any:
        self.mClearOperation.setMask(omr.MClearOperation.kClearNone)
        return self.mClearOperation


class _MayasOwn(omr.MSceneRender):
    """For when there is no picture."""

    def clearOperation(self) -> Any:
        self.mClearOperation.setMask(omr.MClearOperation.kClearAll)
        self.mClearOperation.setOverridesColors(False)
        return self.mClearOperation


class _Notice(omr.MHUDRender):
    """Maya's heads-up display, and a line that says why the picture is not the engine's."""

    text = ""

    def hasUIDrawables(self) -> bool:
        return bool(self.text)

    def addUIDrawables(self, drawManager2D: Any, frameContext: omr.MFrameContext) -> Any:
        drawManager2D.beginDrawable()
        drawManager2D.setColor(om.MColor((1.0, 0.8, 0.2)))
        drawManager2D.text2d(om.MPoint(frameContext.getViewportDimensions()[2] / 3, 40), self.text)
        drawManager2D.endDrawable()


class Override(omr.MRenderOverride):
    """Maya does not keep it alive, nor its operations. Its owner must, for as long as it is registered."""

    def __init__(self, session: Session) -> None:
        super().__init__(NAME)
        self._session = session
        self._blit, self._notice = Blit(), _Notice()
        ending = [self._notice, omr.MPresentTarget("butaiPresent")]
        self._with_picture = [self._blit, _Overlay("butaiOverlay"), *ending]
        self._without_picture = [_MayasOwn("butaiScene"), *ending]
        self._operations, self._position = self._without_picture, 0
        self._pictures: dict[str, Picture] = {}
        #: The panels whose colour management was on, and is off while they show the engine's picture.
        self._unmanaged: set[str] = set()
        self._failure = ""

    def uiName(self) -> str:
        return "Butai"

    def supportedDrawAPIs(self) -> int:
        return omr.MRenderer.kOpenGL | omr.MRenderer.kOpenGLCoreProfile | omr.MRenderer.kDirectX11

    def setup(self, destination: str) -> Any:
        try:
            obstacle = self._failure or self._prepare(destination)
        except Exception as error:
            # Once is enough: it would fail again in every refresh.
            traceback.print_exc()
            obstacle = self._failure = f"The picture cannot be shown: {error}"
        self._notice.text = f"Butai: {obstacle}" if obstacle else ""
        self._operations = self._without_picture if obstacle else self._with_picture

    def startOperationIterator(self) -> bool:
        self._position = 0
        return True

    def renderOperation(self) -> Any:
        return self._operations[self._position] if self._position < len(self._operations) else None

    def nextRenderOperation(self) -> bool:
        self._position += 1
        return self._position < len(self._operations)

    def cleanup(self) -> Any:
        self._position = 0

    def tend_panels(self) -> None:
        """Does what must not be done in a draw: lets go of panels that have left, and sets up those that have come."""
        is_on = self._session.status.state is State.CONNECTED
        if not is_on:
            self._failure = ""
        for panel, picture in list(self._pictures.items()):
            exists = cmds.modelEditor(panel, exists=True)
            if not (is_on and exists and cmds.modelEditor(panel, query=True, rendererOverrideName=True) == NAME):
                self._pictures.pop(panel).release()
                self._session.link.close_viewport(panel)
                if exists and panel in self._unmanaged:
                    cmds.modelEditor(panel, edit=True, cmEnabled=True)
                self._unmanaged.discard(panel)
                self._session.redraw()
            elif (
                picture.textures
                and panel not in self._unmanaged
                and cmds.modelEditor(panel, query=True, cmEnabled=True)
            ):
                # The picture is ready for the screen. Maya's view transform would wash it out.
                self._unmanaged.add(panel)
                cmds.modelEditor(panel, edit=True, cmEnabled=False)

    def release(self) -> None:
        """Call it after the link has ended, and before deregistering."""
        for panel in cmds.getPanel(type="modelPanel") or ():
            if cmds.modelEditor(panel, query=True, rendererOverrideName=True) == NAME:
                cmds.modelEditor(panel, edit=True, rendererOverrideName="")
        self.tend_panels()
        self._blit.release()

    def _prepare(self, panel: str) -> str:
        """Returns why there is no picture, if there is none."""
        status = self._session.status
        if status.state is not State.CONNECTED:
            return status.text
        if not status.frames:
            return "This engine sends no pictures"
        picture = self._pictures.setdefault(panel, Picture())
        frame = self._session.link.frame(panel, _view(self.getFrameContext()))
        if frame is None or frame.problem:
            return frame.problem if frame else "Waiting for the engine's picture"
        picture.show(frame)
        self._blit.use(picture)
        return ""


def _view(context: omr.MFrameContext) -> View:
    width, height = context.getViewportDimensions()[2:]
    projection = list(numbers_of(context.getMatrix(omr.MFrameContext.kProjectionMtx)))
    if not omr.MRenderer.drawAPIIsOpenGL():
        # Direct3D's depth runs from 0 to 1, and OpenGL's from -1 to 1.
        projection[2::4] = [2 * z - w for z, w in zip(projection[2::4], projection[3::4])]
    camera = numbers_of(context.getMatrix(omr.MFrameContext.kViewInverseMtx))
    # The stock effect takes rows in the order of an MImage, which is from the bottom.
    return View.from_projection(width, height, camera, projection, bottom_up=True)
