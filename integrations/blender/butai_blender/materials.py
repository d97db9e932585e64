"""Reads what a game can show of a material: a Principled BSDF or an emission, and the images that feed it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from .core import Map, Material
from .shading import links_into, surface_of

_WRAPS = {"REPEAT": "repeat", "MIRROR": "mirror"}
#: Nodes that only pick a channel, and the channel that the engine reads for each role.
_SPLITTERS = ("SEPARATE_COLOR", "SEPRGB")
_CHANNELS = {"roughness": "G", "metallic": "B"}
_ROLES = ("base", "metallic", "roughness", "emission", "normal")
#: The inputs of a Principled BSDF that go into each role, in the versions of Blender.
_INPUTS = {
    "base": ("Base Color", "Alpha", "Transmission Weight", "Transmission"),
    "metallic": ("Metallic",),
    "roughness": ("Roughness",),
    "emission": ("Emission Color", "Emission", "Emission Strength"),
    "normal": ("Normal",),
}
#: Its layers, which the engine has no place for.
_LAYERS = ("Subsurface Weight", "Subsurface", "Coat Weight", "Clearcoat", "Sheen Weight", "Sheen", "Anisotropic")


def opacity_under(transmission: float) -> float:
    """The engine bends no light, so glass is a tint that hides a little of what is behind it."""
    return 1 - 0.75 * min(max(transmission, 0.0), 1.0)


class Sampled(NamedTuple):
    """An image, by its id, as a material reads it."""

    image: str
    wrap: str
    nearest: bool

    @property
    def id(self) -> str:
        return self.image if (self.wrap, self.nearest) == ("repeat", False) else repr(tuple(self))


class _Found(NamedTuple):
    """What feeds an input: a node and the name of its output, or else just a value."""

    value: Any
    node: Any = None
    output: str = ""
    groups: tuple[Any, ...] = ()

    @property
    def type(self) -> str:
        return "" if self.node is None else str(self.node.type)

    def input(self, *names: str | int) -> "_Found":
        """What feeds the first of these inputs that this version of Blender has."""
        inputs = self.node.inputs
        return _follow(next(inputs[it] for it in names if isinstance(it, int) or it in inputs), self.groups)


def _follow(socket: Any, groups: tuple[Any, ...] = ()) -> _Found:
    """Goes upstream from an input, through reroutes, muted nodes and groups. `groups` are those that it lies within."""
    while True:
        value = getattr(socket, "default_value", None)
        link = next(iter(links_into(socket)), None)
        if link is None:
            return _Found(value)
        node, output = link.from_node, link.from_socket
        if node.mute:
            socket = next((it.from_socket for it in node.internal_links if it.to_socket == output), None)
        elif node.type == "REROUTE":
            socket = node.inputs[0]
        elif node.type == "GROUP" and node.node_tree is not None:
            ends = (it for it in node.node_tree.nodes if it.type == "GROUP_OUTPUT" and it.is_active_output)
            socket, groups = _input_for(next(ends, None), output), (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            socket, groups = _input_for(groups[-1], output), groups[:-1]
        elif node.type in ("RGB", "VALUE"):
            return _Found(output.default_value)
        else:
            return _Found(value, node, output.name, groups)
        if socket is None:
            return _Found(value)


def _input_for(node: Any, output: Any) -> Any:
    return node and next((it for it in node.inputs if it.identifier == output.identifier), None)


def _color(value: Any) -> tuple[float, ...]:
    return (float(value),) * 3 if isinstance(value, int | float) else tuple(value[:3])


def _number(value: Any) -> float:
    return sum(_color(value)) / 3 if not isinstance(value, int | float) else float(value)


class MaterialReader:
    """Reads one material. Afterwards, `skipped` names the nodes that it could not follow, for each role."""

    def __init__(self, uv_maps: tuple[str, ...], image_id: Callable[[Any], str]) -> None:
        self.textures: list[Sampled] = []
        self.skipped: dict[str, set[str]] = {}
        #: The names of the inputs that no image can stand for either.
        self.lost: list[str] = []
        self._roles: tuple[str, ...] = _ROLES
        self._surface: Any = None
        self._shader = _Found(None)
        #: The image whose alpha the engine takes.
        self._base_node: Any = None
        self._uv_maps, self._image_id = uv_maps, image_id
        self._maps: dict[str, Map] = {}

    def read(self, material: Any) -> Material:
        plain = Material(
            material.name,
            tuple(material.diffuse_color),
            material.metallic,
            material.roughness,
            transparency="blend" if material.diffuse_color[3] < 1 else "opaque",
            double_sided=not material.use_backface_culling,
        )
        self._surface = surface_of(material)
        shader = self._shader = _follow(self._surface) if self._surface else _Found(None)
        if self._surface and links_into(self._surface.node.inputs["Displacement"]):
            self.lost.append("Displacement")
        if shader.type == "BSDF_PRINCIPLED":
            return self._principled(material, shader, plain)._replace(maps=self._maps)
        plain = plain if shader.node is None else plain._replace(metallic=0.0, transparency="opaque")
        if shader.type == "BSDF_DIFFUSE":
            color = self._color("base", self._input("base", "Color"))
            scale = self._normal(self._input("normal", "Normal"))
            return plain._replace(base_color=(*color, 1.0), roughness=1.0, normal_scale=scale, maps=self._maps)
        if shader.type in ("EMISSION", "TEX_IMAGE"):
            is_image = shader.type == "TEX_IMAGE"
            self._roles = ("emission",)
            strength = 1.0 if is_image else self._constant(shader.input("Strength"))
            color = self._color("base", shader if is_image else shader.input("Color"))
            if self.skipped:
                return plain._replace(base_color=(0.0, 0.0, 0.0, 1.0), emission=color, roughness=1.0)
            return plain._replace(base_color=(*(it * strength for it in color), 1.0), unlit=True, maps=self._maps)
        self._skip(shader)
        return plain

    def skipped_inputs(self) -> list[Any]:
        """All that goes into the roles which have skipped nodes."""
        shader = self._shader
        if shader.type != "BSDF_PRINCIPLED" or shader.groups:
            return [self._surface]
        return [it for role in sorted(self.skipped) for it in shader.node.inputs if it.name in _INPUTS[role]]

    def _input(self, role: str, *names: str) -> _Found:
        """An input of the shader. What is skipped from now on is skipped for `role`."""
        self._roles = (role,)
        return self._shader.input(*names)

    def _principled(self, material: Any, shader: _Found, plain: Material) -> Material:
        layers = ((name, shader.input(name)) for name in _LAYERS if name in shader.node.inputs)
        self.lost.extend(name for name, found in layers if found.node is not None or found.value)
        strength = self._constant(self._input("emission", "Emission Strength"))
        emission = self._color("emission", shader.input("Emission Color", "Emission")) if strength else (0.0,) * 3
        color = self._color("base", self._input("base", "Base Color"))
        alpha, transparency, cutoff = self._alpha(material, shader.input("Alpha"))
        clearness = opacity_under(self._constant(shader.input("Transmission Weight", "Transmission")))
        return plain._replace(
            base_color=(*color, alpha * clearness),
            metallic=_number(self._color("metallic", self._input("metallic", "Metallic"))),
            roughness=_number(self._color("roughness", self._input("roughness", "Roughness"))),
            emission=tuple(it * strength for it in emission),
            normal_scale=self._normal(self._input("normal", "Normal")),
            transparency="blend" if clearness < 1 else transparency,
            cutoff=cutoff,
        )

    def _alpha(self, material: Any, found: _Found) -> tuple[float, str, float]:
        """The factor, the kind of transparency and the cutoff."""
        cutoff = None
        if found.type == "MATH" and found.node.operation in ("GREATER_THAN", "ROUND"):
            cutoff = 0.5 if found.node.operation == "ROUND" else self._constant(found.input(1))
            found = found.input(0)
        is_mapped = found.type == "TEX_IMAGE" and found.output == "Alpha" and found.node == self._base_node
        alpha = 1.0 if is_mapped else self._constant(found)
        # Until 4.2, a setting of the material decided. Since then, the nodes do.
        method = "" if hasattr(material, "surface_render_method") else material.blend_method
        if method == "OPAQUE" or (alpha >= 1 and not is_mapped):
            return 1.0, "opaque", 0.5
        cutoff = material.alpha_threshold if method == "CLIP" else cutoff
        return (alpha, "blend", 0.5) if cutoff is None else (alpha, "cutout", cutoff)

    def _normal(self, found: _Found) -> float:
        if found.type != "NORMAL_MAP" or found.node.space != "TANGENT":
            self._skip(found)
            return 1.0
        self._color("normal", found.input("Color"))
        return self._constant(found.input("Strength"))

    def _color(self, role: str, found: _Found) -> tuple[float, ...]:
        """The factor. An image that it multiplies becomes the map for `role`."""
        is_split = found.type in _SPLITTERS and getattr(found.node, "mode", "RGB") == "RGB"
        if is_split and found.output[0] == _CHANNELS.get(role):
            return self._color(role, found.input(0))
        factors = _factors(found)
        if factors is not None:
            one, other = (self._color(role, factor) for factor in factors)
            return tuple(a * b for a, b in zip(one, other, strict=True))
        is_image = (found.type, found.output) == ("TEX_IMAGE", "Color") and found.node.projection == "FLAT"
        if is_image and found.node.image is not None and role not in self._maps:
            node = found.node
            self._base_node = node if role == "base" else self._base_node
            image, wrap = self._image_id(node.image.original), _WRAPS.get(node.extension, "clamp")
            self.textures.append(Sampled(image, wrap, node.interpolation == "Closest"))
            self._maps[role] = self._coordinates(Map(self.textures[-1].id), found.input("Vector"))
            return (1.0, 1.0, 1.0)
        # The engine multiplies by the mesh's colours in any case.
        if found.type == "VERTEX_COLOR" and role == "base":
            return (1.0, 1.0, 1.0)
        self._skip(found)
        return _color(found.value)

    def _coordinates(self, use: Map, found: _Found) -> Map:
        if found.type == "MAPPING" and found.node.vector_type in ("POINT", "TEXTURE"):
            (x, y, _), (_, _, angle), (width, height, _) = (
                _color(self._value(found.input(name))) for name in ("Location", "Rotation", "Scale")
            )
            cos, sin = math.cos(angle), math.sin(angle)
            transform = ((cos * width, sin * width), (-sin * height, cos * height), (x, y))
            if found.node.vector_type == "TEXTURE":
                u, v = (1 / size if size else 0.0 for size in (width, height))
                transform = (
                    (cos * u, -sin * v),
                    (sin * u, cos * v),
                    (-(cos * x + sin * y) * u, (sin * x - cos * y) * v),
                )
            use, found = use._replace(transform=transform), found.input("Vector")
        if found.type == "UVMAP":
            name = found.node.uv_map
            return use._replace(uv_set=self._uv_maps.index(name) if name in self._uv_maps else 0)
        if (found.type, found.output) != ("TEX_COORD", "UV"):
            self._skip(found)
        return use

    def _constant(self, found: _Found) -> float:
        return _number(self._value(found))

    def _value(self, found: _Found) -> Any:
        self._skip(found)
        return found.value

    def _skip(self, found: _Found) -> None:
        for role in self._roles if found.node is not None else ():
            self.skipped.setdefault(role, set()).add(found.node.label or found.node.name)


def _factors(found: _Found) -> tuple[_Found, _Found] | None:
    """The two sides of a node that only multiplies."""
    node = found.node
    if found.type == "MATH" and node.operation == "MULTIPLY":
        return found.input(0), found.input(1)
    if (
        found.type in ("MIX", "MIX_RGB")
        and node.blend_type == "MULTIPLY"
        and getattr(node, "data_type", "RGBA") == "RGBA"
    ):
        share = found.input(0)
        if share.node is None and _number(share.value) == 1:
            one, other = (at for at, it in enumerate(node.inputs) if it.type == "RGBA")
            return found.input(one), found.input(other)
    return None


def world_color(world: Any) -> tuple[tuple[float, ...], bool]:
    """The light that comes from everywhere, and whether that is all of the world."""
    surface = surface_of(world)
    shader = _follow(surface) if surface else _Found(None)
    if shader.type not in ("BACKGROUND", "EMISSION"):
        return tuple(world.color), shader.node is None
    color, strength = shader.input("Color"), shader.input("Strength")
    return tuple(it * strength.value for it in _color(color.value)), color.node is None and strength.node is None
