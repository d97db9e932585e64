"""Bakes what the engine cannot compute of a material into images.

Another Blender does that, on a copy. So the artist goes on working, and the file and its undo steps stay as they are.
"""

import hashlib
import json
import time
from array import array
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from . import shading
from .blocks import key_of
from .core import Map, Material, Texture
from .images import pixels_of
from .worker import Worker

#: Seconds without an edit before a bake starts.
_QUIET = 0.5
#: Nodes whose value changes with the viewer.
_OF_VIEW = ("FRESNEL", "LAYER_WEIGHT", "LIGHT_PATH", "CAMERA", "SHADERTORGB")


class Order(NamedTuple):
    """What is to be baked of one material."""

    roles: tuple[str, ...]
    size: int
    #: The id of the object on whose mesh it is baked. With None, any mesh gives the same.
    user: str | None
    fingerprint: str


class Baked(NamedTuple):
    """For each role its factor, and the PNG file that this multiplies unless the role has one value everywhere."""

    order: Order
    factors: dict[str, list[float]]
    files: dict[str, bytes]
    error: str = ""

    def applied(self, id: str, material: Material) -> Material:
        maps = {role: use for role, use in (material.maps or {}).items() if role not in self.factors}
        maps.update((role, Map(f"baked {role} {id}")) for role in self.files)
        material = material._replace(maps=maps)
        for role, factor in self.factors.items():
            if role == "base":
                # The fifth number is the least alpha, and the sixth the share of pixels that are half transparent.
                kind = "opaque" if factor[4] >= 1 else "cutout" if factor[5] < 0.02 and factor[4] == 0 else "blend"
                material = material._replace(base_color=tuple(factor[:4]), transparency=kind, cutoff=0.5)
            elif role == "emission":
                material = material._replace(emission=tuple(factor[:3]))
            elif role == "normal":
                material = material._replace(normal_scale=1.0)
            elif role == "metallic":
                material = material._replace(metallic=factor[0])
            else:
                material = material._replace(roughness=factor[0])
        return material


class _Job(NamedTuple):
    worker: Worker
    orders: dict[str, Order]


class Baker:
    """`find` gives the material or the object that has an id, and `on_baked` is told each material's."""

    def __init__(self, find: Callable[[str, str], Any], on_baked: Callable[[str, list[str]], None]) -> None:
        self._find, self._on_baked = find, on_baked
        self._waiting: dict[str, Order] = {}
        self._baked: dict[str, Baked] = {}
        self._job: _Job | None = None
        self._last_order = 0.0
        #: How often each image has been painted on or reloaded, by its key.
        self._revisions: Counter[int] = Counter()

    @property
    def is_busy(self) -> bool:
        return bool(self._job or self._waiting)

    def order(self, roles: set[str], sockets: list[Any], size: int, user: tuple[str, Any] | None) -> Order:
        """`sockets` are the inputs that make the roles. `user` is an object with the material, and its id."""
        images = (key_of(node.image) for node, _ in shading.upstream(sockets) if getattr(node, "image", None))
        more = [self._revisions[key] for key in images], user and _digest(user[1].data)
        return Order(tuple(sorted(roles)), size, user and user[0], shading.fingerprint(sockets, more))

    def want(self, id: str, order: Order | None) -> Baked | None:
        """The newest bake of the material, which stands in until that of this order is done."""
        baked = self._baked.get(id)
        if order is None or (baked and baked.order == order) or (self._job and self._job.orders.get(id) == order):
            self._waiting.pop(id, None)
        elif self._waiting.get(id) != order:
            self._waiting[id], self._last_order = order, time.monotonic()
        return baked if order and baked and set(baked.order.roles) <= set(order.roles) else None

    def texture(self, id: str) -> Texture | None:
        _, role, material = id.split(" ", 2)
        data, block = self._baked[material].files.get(role), self._find("material", material)
        if data is None or block is None:
            return None
        return Texture(f"{block.name} {role}", data=data, srgb=role in ("base", "emission"))

    def note_image(self, key: int) -> list[str]:
        """An image has other pixels. Returns the materials that may have baked it."""
        self._revisions[key] += 1
        return self.materials()

    def materials(self, on_meshes: bool = False) -> list[str]:
        """Those that have a bake or an order. With `on_meshes`, only those that depend on a mesh."""
        done = {id: baked.order for id, baked in self._baked.items()}
        orders = {**done, **(self._job.orders if self._job else {}), **self._waiting}
        return [id for id, order in orders.items() if order.user or not on_meshes]

    def poll(self, timeout: float = 0.0) -> None:
        """Takes a finished bake, and starts the next. With a timeout it starts at once, and waits that long."""
        if self._job is None and self._waiting and (timeout or time.monotonic() > self._last_order + _QUIET):
            orders, self._waiting = self._waiting, {}
            try:
                self._job = self._start(orders)
            except (OSError, RuntimeError) as error:
                for id, order in orders.items():
                    self._finish(id, Baked(order, {}, {}, str(error)))
        if self._job is not None and self._job.worker.has_ended(timeout):
            job, self._job = self._job, None
            for number, (id, order) in enumerate(job.orders.items()):
                self._finish(id, _result(job.worker, number, order))
            job.worker.close()

    def stop(self) -> None:
        self._waiting.clear()
        if self._job is not None:
            self._job.worker.close()
            self._job = None

    def _finish(self, id: str, baked: Baked) -> None:
        self._baked[id] = baked
        self._on_baked(id, [f"baked {role} {id}" for role in baked.order.roles])

    def _start(self, orders: dict[str, Order]) -> _Job:
        def prepare(folder: Path) -> None:
            for number, (id, order) in enumerate(orders.items()):
                material, user = self._find("material", id), order.user and self._find("object", order.user)
                if material is not None:
                    _write_order(folder / str(number), order, material, user)

        return _Job(Worker("bake_worker", prepare), orders)


def flaws(sockets: list[Any], roles: set[str]) -> list[str]:
    """What an image of these inputs cannot stand for."""
    nodes = {node.label or node.name: node.type for node, _ in shading.upstream(sockets)}
    found = [f"{name} is baked as if seen head-on" for name, kind in sorted(nodes.items()) if kind in _OF_VIEW]
    if "base" in roles and "VERTEX_COLOR" in nodes.values():
        found.append("its mesh's colours are baked in, and the engine multiplies by them again")
    return found


def _digest(mesh: Any) -> str:
    """Of the mesh before its modifiers, so that playing an animation bakes nothing."""
    digest = hashlib.sha1()
    layers = [(it.data, "uv", 2) for it in mesh.uv_layers] + [(it.data, "color", 4) for it in mesh.color_attributes]
    for items, name, width in [(mesh.vertices, "co", 3), *layers]:
        numbers = array("f", [0]) * (len(items) * width)
        items.foreach_get(name, numbers)
        digest.update(numbers)
    return digest.hexdigest()


def _write_order(folder: Path, order: Order, material: Any, user: Any) -> None:
    folder.mkdir()
    bpy.data.libraries.write(str(folder / "copy.blend"), {material, user or material}, path_remap="ABSOLUTE")
    # A file holds no pixels that are not yet saved.
    images = {getattr(node, "image", None) for node, _ in shading.upstream([shading.surface_of(material)])}
    painted = [image for image in images if image is not None and image.is_dirty and image.has_data]
    for number, image in enumerate(painted):
        (folder / f"{number}.pixels").write_bytes(pixels_of(image))
    facts = {"material": material.name, "user": user and user.name, "painted": [it.name for it in painted]}
    facts.update(roles=order.roles, size=order.size, has_images=any(images))
    (folder / "order.json").write_text(json.dumps(facts))


def _result(worker: Worker, number: int, order: Order) -> Baked:
    folder = worker.folder / str(number)
    if not (folder / "result.json").exists():
        return Baked(order, {}, {}, worker.last_words())
    result = json.loads((folder / "result.json").read_text())
    files = {path.stem: path.read_bytes() for path in sorted(folder.glob("*.png"))}
    return Baked(order, result.get("factors", {}), files, result.get("error", ""))
