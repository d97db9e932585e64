"""Turns the network behind a shading group into a material."""

from __future__ import annotations

import math
from typing import NamedTuple

from maya.api import OpenMaya as om

from . import textures
from .core import Map, Material, Texture
from .plugs import Plugs
from .tracking import Tracked
from .watch import Watcher


class _Shader(NamedTuple):
    """Which attribute means what. An empty name is one that this kind of shader lacks."""

    color: str
    weight: str = ""
    metallic: str = ""
    roughness: str = ""
    emission: str = ""
    emission_weight: str = ""
    opacity: str = ""
    transparency: str = ""
    normal: str = "normalCamera"


_CLASSIC = _Shader("color", "diffuse", emission="incandescence", transparency="transparency")
_STANDARD = _Shader(
    "baseColor", "base", "metalness", "specularRoughness", "emissionColor", "emission", "opacity", "transmission"
)
_OPEN_PBR = _STANDARD._replace(
    weight="baseWeight",
    metallic="baseMetalness",
    emission_weight="emissionLuminance",
    opacity="geometryOpacity",
    transparency="transmissionWeight",
)
_SHADERS = {
    **dict.fromkeys(("lambert", "blinn", "phong"), _CLASSIC),
    **dict.fromkeys(("phongE", "anisotropic"), _CLASSIC._replace(roughness="roughness")),
    **dict.fromkeys(("standardSurface", "aiStandardSurface"), _STANDARD),
    "openPBRSurface": _OPEN_PBR,
    "surfaceShader": _Shader("outColor", transparency="outTransparency", normal=""),
}
#: The luminance of OpenPBR that counts as an emission of 1, as in Autodesk's USD exporter.
_WHITE_NITS = 1000
_GREY = (0.5, 0.5, 0.5, 1.0)
_TANGENT_SPACE_NORMALS = 1
_COLOR_ROLES = ("base", "emission")
_ANIMATION = (om.MFn.kAnimCurve, om.MFn.kExpression, om.MFn.kDagNode)
#: The weights of the layers that the engine lacks, in `standardSurface` and in OpenPBR.
_LAYERS = ("coat", "sheen", "subsurface", "specularAnisotropy", "coatWeight", "fuzzWeight", "subsurfaceWeight")
#: What changes the image of a `file`, and of its placement, and is zero unless it is used.
_CORRECTIONS = ("colorOffset", "alphaOffset", "exposure", "invert")
_DISTORTIONS = ("stagger", "noiseUV")
_BAKE = "Bake it with Convert to File Texture, in Hypershade's Edit menu."


class Surface:
    """What one shading group looks like at present. Every node that this depends on is watched from now on."""

    def __init__(self, watcher: Watcher, group: Tracked) -> None:
        self._watcher = watcher
        self._maps: dict[str, Map] = {}
        self.textures: dict[str, Texture] = {}
        self.warnings: list[str] = []

        self._warn_of_unused(Plugs(group.object), ("displacementShader", "volumeShader"), is_numeric=False)
        shader = self._source(Plugs(group.object), "surfaceShader")
        if shader is None:
            self.material = Material(group.name, _GREY)
        elif shader.type in _SHADERS:
            try:
                self.material = self._read(shader, _SHADERS[shader.type])
            except RuntimeError as error:
                # Another version of Maya, or of a renderer, may lack an attribute.
                self.warnings.append(f"{shader.name} is sent as plain grey: Maya could not read it ({error}).")
                self.material, self._maps = Material(shader.name, _GREY), {}
        else:
            self.warnings.append(f"{shader.name} is sent as plain grey: the link cannot read a {shader.type}.")
            self.material = Material(shader.name, _GREY)

    @property
    def tangent_uv_set(self) -> int | None:
        """The UV set of its normal map, if it has one."""
        return self._maps["normal"].uv_set if "normal" in self._maps else None

    def _read(self, shader: Plugs, names: _Shader) -> Material:
        self._warn_of_unused(shader, _LAYERS)
        weight = self._number(shader, names.weight, "", 1.0)
        color = [weight * part for part in self._input(shader, names.color, "base")]
        glow = self._number(shader, names.emission_weight, "", 1.0)
        if names is _OPEN_PBR:
            # Only later versions have a weight.
            glow *= (shader.number("emissionWeight") if shader.has("emissionWeight") else 1) / _WHITE_NITS
        emission = self._input(shader, names.emission, "emission") if names.emission and glow else (0.0, 0.0, 0.0)
        alpha, has_alpha_map = self._alpha(shader, names)
        return Material(
            shader.name,
            base_color=(*color, alpha),
            metallic=self._number(shader, names.metallic, "metallic", 0.0),
            roughness=self._number(shader, names.roughness, "roughness", _classic_roughness(shader)),
            emission=tuple(glow * part for part in emission),
            normal_scale=self._normal(shader, names.normal),
            transparency="blend" if alpha < 1 or has_alpha_map else "opaque",
            unlit=shader.type == "surfaceShader",
            maps=self._maps,
        )

    def _alpha(self, shader: Plugs, names: _Shader) -> tuple[float, bool]:
        """The factor, and whether the base map's alpha counts too."""
        alpha, mapped = 1.0, False
        for attribute in filter(None, (names.opacity, names.transparency)):
            source, base = shader.source(attribute), shader.source(names.color)
            if source is None or not _is_file(source):
                value = self._number(shader, attribute, "", 0.0)
                alpha *= value if attribute == names.opacity else 1 - value
            elif base is not None and source.node == base.node:
                mapped = True
            else:
                self._map(source, "opacity" if attribute == names.opacity else "transparency")
                self.warnings.append(f"{shader.name}.{attribute} may not show: put it in the colour texture's alpha.")
        return alpha, mapped

    def _normal(self, shader: Plugs, attribute: str) -> float:
        node = self._source(shader, attribute) if attribute else None
        if node is None:
            return 1.0
        is_normal_map = node.type == "bump2d" and node.integer("bumpInterp") == _TANGENT_SPACE_NORMALS
        if is_normal_map or node.type == "aiNormalMap":
            image, strength = ("bumpValue", "bumpDepth") if is_normal_map else ("input", "strength")
            file = self._source(node, image)
            if file is not None and _is_file(file):
                self._map(file, "normal")
                return node.number(strength)
        self.warnings.append(f"{node.name} is not sent: only a file of tangent-space normals is.")
        return 1.0

    def _number(self, shader: Plugs, attribute: str, role: str, default: float) -> float:
        parts = self._input(shader, attribute, role) if attribute else (default,)
        return sum(parts) / len(parts)

    def _input(self, shader: Plugs, attribute: str, role: str) -> tuple[float, ...]:
        """The attribute's value. With a file on it, that becomes the role's map, and the value is its factor."""
        source = self._source(shader, attribute)
        if source is not None and role and _is_file(source):
            self._map(source, role)
            return source.numbers("colorGain") if role in _COLOR_ROLES else (1.0,)
        if source is not None and not any(map(source.node.hasFn, _ANIMATION)):
            self.warnings.append(
                f"{shader.name}.{attribute} is sent as one value, without {source.name}'s pattern. {_BAKE}"
            )
        return shader.numbers(attribute)

    def _map(self, file: Plugs, role: str) -> None:
        self._watch(file)
        if not file.text("fileTextureName"):
            return
        if file.integer("uvTilingMode"):
            self.warnings.append(f"{file.name} has UV tiles, and only the one that it names is sent.")
        self._warn_of_unused(file, _CORRECTIONS)
        texture = textures.texture(file, role in _COLOR_ROLES)
        tracker = self._watcher.tracker
        # One file node can serve as colour and as data.
        key = tracker.id(tracker.track(file.node)) + ("" if role in _COLOR_ROLES else "/data")
        self.textures[key] = texture
        placement = textures.placement_of(file)
        if placement is None:
            self._maps[role] = Map(key)
        else:
            self._watch(placement)
            self._warn_of_unused(placement, _DISTORTIONS)
            self._maps[role] = Map(key, textures.uv_set(placement), textures.transform(placement))

    def _warn_of_unused(self, node: Plugs, attributes: tuple[str, ...], is_numeric: bool = True) -> None:
        """Those are attributes that the link does not read. The node need not have them."""
        for attribute in filter(node.has, attributes):
            if node.source(attribute) is not None or (is_numeric and any(node.numbers(attribute))):
                self.warnings.append(f"{node.name}.{attribute} is not sent: the engine has no such thing.")

    def _source(self, node: Plugs, attribute: str) -> Plugs | None:
        source = node.source(attribute)
        if source is not None:
            self._watch(source)
        return source

    def _watch(self, node: Plugs) -> None:
        self._watcher.watch(self._watcher.tracker.track(node.node))


def _is_file(node: Plugs) -> bool:
    return bool(node.node.hasFn(om.MFn.kFileTexture))


def _classic_roughness(shader: Plugs) -> float:
    if shader.type == "blinn":
        return min(shader.number("eccentricity"), 1.0)
    if shader.type == "phong":
        # The usual match of a highlight's exponent to a microfacet distribution.
        return math.sqrt(math.sqrt(2 / (max(shader.number("cosinePower"), 0.0) + 2)))
    return 1.0
