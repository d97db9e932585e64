"""Whatever is acquired is in `program.resources` until it is released."""

import weakref

from simulation.program import Crash, program


def _acquired(resource):
    program.resources.add(resource)
    return resource


def _release(resource):
    if resource not in program.resources:
        raise Crash("a resource was released twice")
    program.resources.remove(resource)


class MFrameContext:
    kViewInverseMtx, kProjectionMtx = "camera", "projection"

    def __init__(self, _size, _matrices):
        self._size, self._matrices = _size, _matrices

    def getViewportDimensions(self):
        return [0, 0, *self._size]

    def getMatrix(self, kind):
        return self._matrices[kind]


class MTextureDescription:
    def setToDefault2DTexture(self):
        self.fWidth = self.fHeight = self.fDepth = self.fBytesPerRow = self.fBytesPerSlice = 0
        self.fFormat = MRenderer.kR8G8B8A8_UNORM


class MTexture:
    def __init__(self, _description, _pixels):
        self._description = _description
        self._fill(_pixels)

    def _fill(self, pixels):
        if type(pixels) is not bytes or len(pixels) != 4 * self._description.fWidth * self._description.fHeight:
            raise Crash("pixels of the wrong size or type were read")
        self._pixels = pixels

    def update(self, pixelData, generateMipMaps):
        self._fill(pixelData)


class MTextureAssignment:
    texture = None


class MTextureManager:
    def acquireTexture(self, textureName, textureDesc, pixelData, generateMipMaps):
        return _acquired(MTexture(textureDesc, pixelData))

    def releaseTexture(self, texture):
        _release(texture)


class MShaderInstance:
    def __init__(self):
        self._textures = dict.fromkeys(("gColorTex", "gDepthTex"))

    def setParameter(self, parameterName, value):
        if parameterName not in self._textures:
            raise RuntimeError("(kInvalidParameter)")
        self._textures[parameterName] = value


class MShaderManager:
    def getEffectsFileShader(self, effectsFileName, techniqueName):
        return _acquired(MShaderInstance()) if effectsFileName == "mayaBlitColorDepth" else None

    def releaseShader(self, shader):
        _release(shader)


class MDepthStencilStateDesc:
    depthEnable = depthWriteEnable = depthFunc = None


class MStateManager:
    kCompareAlways = 8

    @staticmethod
    def acquireDepthStencilState(description):
        return _acquired(description)

    @staticmethod
    def releaseDepthStencilState(state):
        _release(state)


class MRenderer:
    kOpenGL, kDirectX11, kOpenGLCoreProfile = 1, 2, 4
    kR8G8B8A8_UNORM, kR32_FLOAT = "bytes", "floats"

    @staticmethod
    def drawAPIIsOpenGL():
        return True

    @staticmethod
    def getTextureManager():
        return MTextureManager()

    @staticmethod
    def getShaderManager():
        return MShaderManager()

    @staticmethod
    def registerOverride(override):
        if program.batch or override._name in program.overrides:
            raise RuntimeError("(kFailure)")
        # Maya does not keep it alive.
        program.overrides[override._name] = weakref.proxy(override)

    @staticmethod
    def deregisterOverride(override):
        if any(panel["rendererOverrideName"] == override._name for panel in program.panels.values()):
            raise Crash("an override was deregistered while a panel used it")
        del program.overrides[override._name]


class MRenderOperation:
    def __init__(self, name):
        self._name = name


class MClearOperation:
    kClearNone, kClearAll = 0, -1
    _mask = kClearAll

    def setMask(self, mask):
        self._mask = mask

    def setOverridesColors(self, overrides):
        pass


class MSceneRender(MRenderOperation):
    kRenderNonShadedItems = 9

    def __init__(self, name):
        super().__init__(name)
        self.mClearOperation = MClearOperation()


class MQuadRender(MRenderOperation):
    def __init__(self, name):
        super().__init__(name)
        self.mClearOperation = MClearOperation()


class MHUDRender(MRenderOperation):
    def __init__(self):
        super().__init__("HUD")


class MPresentTarget(MRenderOperation):
    pass


class MRenderOverride:
    def __init__(self, name):
        self._name = name

    def getFrameContext(self):
        if program.frame_context is None:
            raise Crash("the frame context was asked for outside a draw")
        return program.frame_context
