"""What an adapter says about its scene. Fields mean what they do in the protocol, whose names they have."""

from __future__ import annotations

from typing import Any, NamedTuple, Tuple

#: Anything contiguous with the buffer protocol: `bytes`, `array.array`, a numpy array. Items are 32 bits wide.
Buffer = Any
#: Sixteen numbers, column by column.
Matrix = Tuple[float, ...]

IDENTITY: Matrix = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0)


class Space(NamedTuple):
    """The axes and unit of the host's coordinates."""

    up: str
    forward: str
    metres_per_unit: float
    left_handed: bool = False


class Time(NamedTuple):
    """Where the host's timeline stands."""

    seconds: float = 0.0
    frame: float = 0.0
    rate: float = 24.0
    playing: bool = False


class Light(NamedTuple):
    """A light that shines along its node's -z."""

    shape: str
    color: tuple[float, ...] = (1.0, 1.0, 1.0)
    intensity: float = 1.0
    range: float | None = None
    spot_angle: float = 30.0
    inner_spot_angle: float = 0.0


class Camera(NamedTuple):
    """A camera that looks along its node's -z."""

    field_of_view: float = 60.0
    orthographic_size: float | None = None
    near: float | None = None
    far: float | None = None


class Node(NamedTuple):
    """One place in the hierarchy. Each instance is a node of its own."""

    name: str
    parent: str | None = None
    matrix: Matrix = IDENTITY
    order: int = 0
    active: bool = True
    visible: bool = True
    mesh: str | None = None
    materials: tuple[str | None, ...] = ()
    light: Light | None = None
    camera: Camera | None = None
    #: As `Components.all` has them.
    components: dict[str, dict[str, Any]] | None = None


class Attribute(NamedTuple):
    """Values for each `point`, `corner` or `face`, or a palette of them with an index for each."""

    values: Buffer
    per: str = "corner"
    indices: Buffer | None = None


class Mesh(NamedTuple):
    """Raw arrays. They are only borrowed: the adapter may overwrite them when it is next called."""

    name: str
    positions: Buffer
    corners: Buffer
    triangles: Buffer
    triangle_faces: Buffer | None = None
    slots: int = 1
    face_slots: Buffer | None = None
    normals: Attribute | None = None
    uv_sets: tuple[Attribute, ...] = ()
    colors: Attribute | None = None
    tangents: Attribute | None = None
    tangent_uv_set: int | None = None


class Map(NamedTuple):
    """A material's use of a texture, which is read at `a * u + b * v + c` for the transform `(a, b, c)`."""

    texture: str
    uv_set: int = 0
    transform: tuple[tuple[float, float], ...] = ((1.0, 0.0), (0.0, 1.0), (0.0, 0.0))


class Material(NamedTuple):
    """A surface. `maps` goes from a role, such as `base` or `normal`, to its texture."""

    name: str
    base_color: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 0.5
    emission: tuple[float, ...] = (0.0, 0.0, 0.0)
    normal_scale: float = 1.0
    transparency: str = "opaque"
    cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    maps: dict[str, Map] | None = None


class Texture(NamedTuple):
    """An image file by its absolute path. `data` is for one that is not on disk: the bytes that its file would have."""

    name: str
    path: str = ""
    data: Buffer | None = None
    srgb: bool = True
    wrap: tuple[str, str] = ("repeat", "repeat")
    nearest: bool = False
