"""What a place holds besides a mesh: its matrix, its light or its camera."""

from __future__ import annotations

import math

from maya.api import OpenMaya as om

from .core import IDENTITY, Camera, Light
from .outline import Place
from .plugs import Plugs

_LIGHTS = ((om.MFn.kSpotLight, "spot"), (om.MFn.kDirectionalLight, "directional"), (om.MFn.kAreaLight, "area"))
_METRE = 100.0
#: A light is taken to end where it is this dim.
_DARK = 1 / 256
_FARTHEST = 1000 * _METRE


def inherits(place: Place) -> bool:
    return place.node is place.shape or Plugs(place.node.object).flag("inheritsTransform")


def matrix(place: Place) -> tuple[float, ...] | None:
    """From the place's space to its parent's. None if there is no such matrix.

    It is not worked out from the world matrices, whose rounding would make every child change when its parent moves.
    """
    if place.node is place.shape:
        return IDENTITY
    result = om.MFnDagNode(place.path).transformationMatrix() * Plugs(place.node.object).matrix("offsetParentMatrix")
    if place.parent is not None and not inherits(place):
        above = place.parent.path.inclusiveMatrix()
        if above.isSingular():
            return None
        result = result * above.inverse()
    return tuple(result)


def light(shape: om.MObject) -> Light:
    plugs = Plugs(shape)
    kind = next((name for function_set, name in _LIGHTS if shape.hasFn(function_set)), "point")
    intensity = plugs.number("intensity")
    result = Light(kind, plugs.numbers("color"), intensity)
    if kind != "directional":
        # Maya divides by a power of the distance in centimetres. The engine is told the brightness at one metre.
        decay = plugs.integer("decayRate")
        reach = (abs(intensity) / _DARK) ** (1 / decay) if decay else _FARTHEST
        result = result._replace(intensity=intensity / _METRE**decay, range=min(max(reach, 1.0), _FARTHEST))
    if kind == "spot":
        # A penumbra lies outside the cone, or inside if it is negative.
        cone, penumbra = (math.degrees(plugs.number(name)) for name in ("coneAngle", "penumbraAngle"))
        inner, outer = sorted(min(max(angle, 0.0), 179.0) for angle in (cone, cone + 2 * penumbra))
        result = result._replace(spot_angle=outer, inner_spot_angle=inner)
    return result


def camera(path: om.MDagPath) -> Camera:
    lens = om.MFnCamera(path)
    half_height = lens.orthoWidth / lens.aspectRatio() / 2 if lens.isOrtho() else None
    return Camera(math.degrees(lens.verticalFieldOfView()), half_height, lens.nearClippingPlane, lens.farClippingPlane)
