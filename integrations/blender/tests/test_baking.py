"""Materials that need baking, glass, the world, and what is hidden from renders."""

import contextlib
import io

import bpy
from harness import assert_close
from studio import Studio, add, collect, instance, ops, paint


def node(material, kind, **inputs):
    made = material.node_tree.nodes.new(f"ShaderNode{kind}")
    for name, value in inputs.items():
        feed(made.inputs[name.replace("_", " ")], value)
    return made


def feed(socket, value):
    if isinstance(value, bpy.types.NodeSocket):
        socket.id_data.links.new(value, socket)
    else:
        socket.default_value = value


def halves(material, left, right):
    """An image of two pixels that has never been saved."""
    made = node(material, "TexImage")
    made.image, made.interpolation = bpy.data.images.new("Halves", 2, 1, alpha=True), "Closest"
    made.image.pixels = [*left, *right]
    return made


class Baking(Studio):
    def setUp(self):
        super().setUp()
        bpy.context.scene.butai.bake_size = 32

    def material(self, name):
        self.sync()
        return next(it for it in self.engine.mirror()["materials"].values() if it["name"] == name)

    def baked(self, role, *places):
        """The texture's pixels at these UVs, as its file has them."""
        baker = self.addon.session.host.file.baker
        path = self.folder / "seen.png"
        path.write_bytes(baker.texture(f"baked {role} {baker.materials()[0]}").data)
        image = bpy.data.images.load(str(path))
        starts = [4 * (int(v * 32) * 32 + int(u * 32)) for u, v in places]
        pixels = [image.pixels[start : start + 4] for start in starts]
        bpy.data.images.remove(image)
        return pixels

    def test_an_image_behind_a_hue_node_is_baked_and_follows_that_node_alone(self):
        material, shader = paint(add("Cube"), "Paint")
        tint = node(material, "HueSaturation", Hue=5 / 6, Color=halves(material, (1, 0, 0, 1), (0, 1, 0, 1)).outputs[0])
        feed(shader.inputs["Base Color"], tint.outputs[0])
        sent = self.material("Paint")
        self.assertEqual(
            (list(sent["maps"]), sent["transparency"], self.link.status.warnings), (["base"], "opaque", ())
        )
        assert_close(self.baked("base", (0.25, 0.5), (0.75, 0.5)), [(0, 1, 0, 1), (0, 0, 1, 1)], 0.02)
        self.assertEqual([it.name for it in (*bpy.data.images, *bpy.data.objects)], ["Halves", "Cube"])

        shader.inputs["Roughness"].default_value = 0.25
        bpy.context.view_layer.update()
        self.link.sync()
        self.assertFalse(self.addon.session.host.file.baker.is_busy)
        tint.inputs["Hue"].default_value = 0.5
        self.assertEqual(self.material("Paint")["roughness"], 0.25)
        assert_close(self.baked("base", (0.25, 0.5)), [(1, 0, 0, 1)], 0.02)

    def test_a_procedural_texture_is_baked_on_its_mesh(self):
        item = add("Floor", "plane")
        material, shader = paint(item, "Tiles")
        checker = node(material, "TexChecker", Scale=2, Color1=(1, 1, 1, 1), Color2=(0, 0, 0, 1))
        feed(shader.inputs["Roughness"], checker.outputs["Color"])
        self.assertEqual(list(self.material("Tiles")["maps"]), ["roughness"])
        near, beside, across = (it[1] for it in self.baked("roughness", (0.25, 0.25), (0.75, 0.25), (0.75, 0.75)))
        self.assertEqual((abs(near - beside), near), (1, across))

        add("Ball", "uv_sphere").data.materials.append(material)
        self.sync()
        self.assertRegex(self.link.status.warnings[0], "Tiles: it is baked for .*, and may not fit")

    def test_a_mix_with_a_transparent_shader_is_a_cutout_in_its_full_colour(self):
        material, shader = paint(add("Leaf", "plane"), "Leaf")
        shader.inputs["Base Color"].default_value = (0, 1, 0, 1)
        mix = node(material, "MixShader", Fac=halves(material, (1, 1, 1, 0), (1, 1, 1, 1)).outputs["Alpha"])
        feed(mix.inputs[1], node(material, "BsdfTransparent").outputs[0])
        feed(mix.inputs[2], shader.outputs[0])
        feed(material.node_tree.nodes["Material Output"].inputs["Surface"], mix.outputs[0])
        sent = self.material("Leaf")
        self.assertEqual((list(sent["maps"]), sent["transparency"]), (["base"], "cutout"))
        assert_close(self.baked("base", (0.25, 0.5), (0.75, 0.5)), [(0, 1, 0, 0), (0, 1, 0, 1)], 0.02)

    def test_what_no_image_can_hold_gets_a_warning(self):
        material, shader = paint(add("Cube"), "Rim")
        tint = node(material, "Invert", Fac=node(material, "Fresnel").outputs[0])
        feed(tint.inputs["Color"], node(material, "VertexColor").outputs[0])
        feed(shader.inputs["Base Color"], tint.outputs[0])
        self.sync()
        self.assertRegex(self.link.status.warnings[0], "^Rim: Fresnel is baked as if seen head-on; its mesh's colours")

    def test_glass_is_see_through(self):
        _, shader = paint(add("Pane"), "Pane")
        next(it for it in shader.inputs if it.name in ("Transmission Weight", "Transmission")).default_value = 1
        material, _ = paint(add("Bottle"), "Bottle")
        glass = node(material, "BsdfGlass", Color=(0, 1, 0, 1))
        feed(material.node_tree.nodes["Material Output"].inputs["Surface"], glass.outputs[0])
        for name, color in (("Pane", (0.8, 0.8, 0.8, 0.25)), ("Bottle", (0, 1, 0, 0.25))):
            sent = self.material(name)
            self.assertEqual((sent["transparency"], sent["maps"]), ("blend", {}))
            assert_close(sent["base_color"], color, 0.01)

    def test_each_loss_is_told_once_to_the_console_and_the_engine(self):
        item = add("Rock", calc_uvs=False)
        material, shader = paint(item, "Stone")
        feed(shader.inputs["Base Color"], node(material, "TexNoise").outputs["Color"])
        next(it for it in shader.inputs if it.name in ("Sheen Weight", "Sheen")).default_value = 1
        with contextlib.redirect_stdout(io.StringIO()) as console:
            self.sync()
            ops.butai.sync(everything=True)
        (warning,) = self.link.status.warnings
        self.assertRegex(warning, "^Stone: the engine does not get Noise Texture; give its mesh a UV map .* no Sheen")
        self.assertEqual(
            (console.getvalue(), self.engine.stats()["warnings"]), (f"Butai: warning: {warning}\n", [warning])
        )

    def test_the_world_s_colour_arrives(self):
        self.assertIsNone(self.engine.mirror()["ambient"])
        world = bpy.context.scene.world = bpy.data.worlds.new("Dusk")
        world.use_nodes = True
        inputs = world.node_tree.nodes["Background"].inputs
        inputs["Color"].default_value, inputs["Strength"].default_value = (0.1, 0.2, 0.4, 1), 2
        self.sync()
        assert_close(self.engine.mirror()["ambient"], (0.2, 0.4, 0.8))

    def test_what_is_disabled_in_renders_is_hidden(self):
        cutter, helper, kit = add("Cutter"), add("Helper"), [add("Door"), add("Hole")]
        helpers = collect("Helpers", helper, in_scene=True)
        instance("Kit", collect("Kit", *kit))

        def shown():
            self.sync()
            return sorted(it["name"] for it in self.engine.mirror()["nodes"] if it["shown"] and it["mesh"])

        self.assertEqual(shown(), ["Cutter", "Door", "Helper", "Hole"])
        cutter.hide_render = helpers.hide_render = kit[1].hide_render = True
        self.assertEqual(shown(), ["Door"])
        helpers.hide_render = False
        self.assertEqual(shown(), ["Door", "Helper"])
