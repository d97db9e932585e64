"""Runs in a Blender of its own, and bakes the orders that `baking` has written.

Cycles bakes light and not inputs. So for each role, every shader is replaced by an emission of that input, and mixes of
shaders then mix the inputs.
"""

import json
import math
from array import array
from pathlib import Path
from typing import Any

import bpy

from . import images, shading
from .materials import opacity_under

#: The inputs that stand for each role, in the versions of Blender.
_INPUTS = {
    "base": ("Base Color", "Color"),
    "alpha": ("Alpha",),
    "metallic": ("Metallic",),
    "roughness": ("Roughness",),
    "emission": ("Emission Color", "Emission"),
}
#: What a shader is where it lacks the input, or means something else by it.
_FIXED: dict[str, dict[str, float]] = {
    "BSDF_TRANSPARENT": {"base": 0.0, "alpha": 0.0, "cover": 0.0},
    "BSDF_GLASS": {"alpha": opacity_under(1.0)},
    "BSDF_REFRACTION": {"alpha": opacity_under(1.0)},
    "BSDF_DIFFUSE": {"roughness": 1.0},
    "BSDF_GLOSSY": {"metallic": 1.0},
    "BSDF_ANISOTROPIC": {"metallic": 1.0},
    "BSDF_METALLIC": {"metallic": 1.0},
    "EMISSION": {"base": 0.0, "roughness": 1.0},
}
_FLAT = (0.5, 0.5, 1.0)


def main(job: str) -> None:
    for order in sorted(Path(job).glob("*/order.json")):
        try:
            result: dict[str, Any] = {"factors": _Oven(order.parent, json.loads(order.read_text())).bake()}
        except (RuntimeError, TypeError) as error:
            # Blender raises those for a bake that it refuses, and for a build without Cycles.
            result = {"error": str(error).strip()}
        (order.parent / "result.json").write_text(json.dumps(result))


class _Oven:
    def __init__(self, folder: Path, order: dict[str, Any]) -> None:
        self._folder, self._order, self._size = folder, order, order["size"]

    def bake(self) -> dict[str, list[float]]:
        return {role: self._save(role) for role in self._order["roles"]}

    def _save(self, role: str) -> list[float]:
        """Writes the role's image, unless it is of one value. Returns its factor."""
        pixels = self._pass(role)
        covered = [alpha > 0.5 for alpha in pixels[3::4]]
        if not any(covered):
            raise RuntimeError("no face with it has any area in the UV map")
        if role == "base":
            self._add_alpha(pixels)
        channels = [[it for it, is_in in zip(pixels[at::4], covered, strict=True) if is_in] for at in range(4)]
        least, most = [min(it) for it in channels], [max(it) for it in channels]
        is_plain = all(high - low < 0.002 for low, high in zip(least, most, strict=True))
        # An image stays one, even while it is blank.
        is_plain &= not (role == "base" and self._order["has_images"])
        scale = max(*most[:3], 1.0) if role == "emission" else 1.0
        factor = most if is_plain else [scale, scale, scale, 1.0]
        if not (is_plain and (role != "normal" or math.dist(most[:3], _FLAT) < 0.02)):
            if role != "base":
                del pixels[3::4]
            scaled = pixels if scale == 1 else array("f", (it / scale for it in pixels))
            steps = images.png(scaled, self._size, 4 if role == "base" else 3, role in ("base", "emission"))
            (self._folder / f"{role}.png").write_bytes(images.finished(steps))
        partial = sum(0.02 < it < 0.98 for it in channels[3]) / len(channels[3])
        return [round(it, 4) for it in (*factor, round(least[3], 2), partial)]

    def _add_alpha(self, pixels: "array[float]") -> None:
        pixels[3::4] = self._pass("alpha")[0::4]
        # A mix with a transparent shader has darkened the colour by its share.
        if min(pixels[3::4]) < 1:
            _restore_colors(pixels, self._pass("cover")[0::4])

    def _pass(self, role: str) -> "array[float]":
        material, item = self._open()
        tree, surface = material.node_tree, shading.surface_of(material)
        if role != "normal":
            for node in {node for node, output in shading.upstream([surface]) if _is_shader(node, output)}:
                _emit_instead(node, role)
        # Cycles may have an output of its own.
        for node in [it for it in tree.nodes if it.type == "OUTPUT_MATERIAL" and it != surface.node]:
            tree.nodes.remove(node)
        surface.node.target = "ALL"
        image = bpy.data.images.new("Baked", self._size, self._size, alpha=True, float_buffer=True, is_data=True)
        image.generated_color = (0.0, 0.0, 0.0, 0.0)
        tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
        tree.nodes.active.image, tree.nodes.active.select = image, True
        item.select_set(True)
        bpy.context.view_layer.objects.active = item
        kind = "NORMAL" if role == "normal" else "EMIT"
        bpy.ops.object.bake(type=kind, margin=max(self._size // 64, 2), margin_type="EXTEND", use_clear=False)
        return images.pixels_of(image)

    def _open(self) -> tuple[Any, Any]:
        """A fresh copy of the material, on an object that has no other."""
        bpy.ops.wm.read_factory_settings(use_empty=True)
        order, scene = self._order, bpy.context.scene
        scene.render.engine = "CYCLES"
        scene.cycles.samples, scene.cycles.use_denoising = 1, False
        with bpy.data.libraries.load(str(self._folder / "copy.blend")) as (_, wanted):
            wanted.materials, wanted.objects = [order["material"]], [order["user"]] if order["user"] else []
        for number, name in enumerate(order["painted"]):
            pixels = array("f", (self._folder / f"{number}.pixels").read_bytes())
            bpy.data.images[name].pixels.foreach_set(pixels)
        material = wanted.materials[0]
        if not wanted.objects:
            bpy.ops.mesh.primitive_plane_add(size=1.0)
            bpy.context.object.data.materials.append(material)
            return material, bpy.context.object
        item = wanted.objects[0]
        scene.collection.objects.link(item)
        item.hide_render = item.hide_viewport = item.hide_select = False
        item.data.uv_layers.active = next(it for it in item.data.uv_layers if it.active_render)
        # The faces of a material with no image to bake into are left out.
        for slot in (it for it in item.material_slots if it.material != material):
            slot.material = bpy.data.materials.new("Other")
        return material, item


def _is_shader(node: Any, output: Any) -> bool:
    return output.type == "SHADER" and not node.mute and node.type.startswith(("BSDF_", "EMISSION", "SUBSURFACE"))


def _emit_instead(shader: Any, role: str) -> None:
    if shader.type == "EMISSION" and role == "emission":
        return
    tree, inputs = shader.id_data, shader.inputs
    emission = tree.nodes.new("ShaderNodeEmission")

    def feed(target: Any, source: Any) -> None:
        value = source.default_value if hasattr(source, "default_value") else source
        for link in shading.links_into(source) if hasattr(source, "links") else ():
            tree.links.new(link.from_socket, target)
        is_grey = target.type == "RGBA" and isinstance(value, float)
        target.default_value = (value, value, value, 1.0) if is_grey else value

    own = next((inputs[name] for name in _INPUTS.get(role, ()) if name in inputs), None)
    usual = {"alpha": 1.0, "cover": 1.0, "roughness": 0.5}.get(role, 0.0)
    feed(emission.inputs["Color"], _FIXED.get(shader.type, {}).get(role, usual if own is None else own))
    if role == "emission" and "Emission Strength" in inputs:
        feed(emission.inputs["Strength"], inputs["Emission Strength"])
    for name in ("Transmission Weight", "Transmission") if role == "alpha" else ():
        if name in inputs:
            factor = tree.nodes.new("ShaderNodeMapRange")
            factor.inputs["To Min"].default_value, factor.inputs["To Max"].default_value = 1.0, opacity_under(1.0)
            feed(factor.inputs["Value"], inputs[name])
            tree.links.new(factor.outputs[0], emission.inputs["Strength"])
    for link in list(shader.outputs[0].links):
        tree.links.new(emission.outputs[0], link.to_socket)


def _restore_colors(pixels: "array[float]", cover: "array[float]") -> None:
    """What is wholly transparent gets the mean colour. Black would darken the edges where the image is filtered."""
    for at in range(3):
        mean = sum(pixels[at::4]) / max(sum(cover), 0.001)
        parts = zip(pixels[at::4], cover, strict=True)
        pixels[at::4] = array("f", (part / share if share > 0.001 else mean for part, share in parts))
