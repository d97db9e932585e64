"""Each kind of thing that a scene holds."""

import math
import sys
from unittest import mock

import bpy
from harness import assert_close, assert_same_points, wait_until
from mathutils import Vector
from studio import Studio, add, collect, instance, ops, paint


def geometry_nodes(item):
    """A new tree on the item, with its input and output sockets."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side, old in (("INPUT", "inputs"), ("OUTPUT", "outputs")):
        if hasattr(tree, "interface"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        else:
            getattr(tree, old).new("NodeSocketGeometry", "Geometry")
    item.modifiers.new("Nodes", "NODES").node_group = tree
    return tree, tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0]


class Objects(Studio):
    def test_an_idle_link_and_a_selection_send_nothing(self):
        item = add("Cube")
        paint(item, "Paint")
        self.check()
        received = self.engine.stats()["bytes_received"]
        item.select_set(False)
        item.data.update()
        for _ in range(20):
            self.addon.session.tick()
        ops.butai.sync(everything=True)
        self.assertEqual(self.engine.stats()["bytes_received"], received)

    def test_moving_a_parent_sends_only_its_matrix(self):
        parent = add("Parent", rotation=(0.1, 0.2, 0.3))
        for number in range(10):
            add("Child", parent=parent, location=(number, 0.3, 0.7), rotation=(1, 2, 3))
        self.check()
        parent.location, parent.rotation_euler = (1.1, 2.2, 3.3), (0.4, 0.5, 0.6)
        self.assertLess(self.sync(), 400)
        self.check()

    def test_hiding_a_parent_leaves_its_child(self):
        parent = add("Parent")
        child = add("Child", parent=parent, location=(3, 0, 0))
        parent.hide_set(True)
        self.check()
        self.assertEqual([self.engine.node(name)["shown"] for name in ("Parent", "Child")], [False, True])
        child.hide_viewport = True
        self.check()
        self.assertFalse(self.engine.node("Parent")["active"])

    def test_collections_hide_and_exclude(self):
        collect("Set", add("Cube"), in_scene=True)
        self.check()
        for switch in ("hide_viewport", "exclude"):
            for is_on in (True, False):
                setattr(bpy.context.view_layer.layer_collection.children["Set"], switch, is_on)
                self.assertEqual(len(self.check()["meshes"]), 1 - is_on)

    def test_constraints_and_a_flattened_parent(self):
        target, parent = add("Target", "empty", location=(3, 3, 3)), add("Parent", location=(0, 1, 0))
        child = add("Child", parent=parent, location=(1, 0, 0))
        parent.scale.z = 0
        self.check()
        parent.scale.z = 1
        child.constraints.new("COPY_LOCATION").target = target
        self.check()
        target.location.x = parent.location.x = 7
        self.check()
        parent.scale.z = 0
        self.sync()
        assert_close(self.engine.node("Child")["position"], (7, 3, 3))

    def test_playback_moves_deforms_and_hides(self):
        scene, item = bpy.context.scene, add("Cube")
        item.shape_key_add()
        key = item.shape_key_add()
        key.data[0].co.z = -5
        blinker = add("Blinker", location=(4, 0, 0))
        for frame, amount in ((1, 0), (11, 1)):
            item.location.x, key.value, blinker.hide_viewport = amount, amount, bool(amount)
            for owner, name in ((item, "location"), (key, "value"), (blinker, "hide_viewport")):
                owner.keyframe_insert(name, frame=frame)
        for frame in (1, 6, 12, 3):
            scene.frame_set(frame)
            time = self.check()["time"]
            assert_close([time["frame"], time["seconds"], time["rate"]], [frame, frame / 24, 24])

    def test_an_armature_deforms_and_carries(self):
        ops.object.armature_add()
        rig = bpy.context.object
        skin, sword = add("Skin", parent=rig), add("Sword", parent=rig, location=(2, 0, 0))
        skin.vertex_groups.new(name="Bone").add([0, 1, 2], 1.0, "REPLACE")
        skin.modifiers.new("Rig", "ARMATURE").object = rig
        sword.parent_type, sword.parent_bone = "BONE", "Bone"
        self.check()
        rig.pose.bones["Bone"].rotation_quaternion = (0.8, 0.6, 0, 0)
        self.check()

    def test_texts_and_curves_are_meshes(self):
        ops.object.text_add(location=(1, 2, 3))
        text = bpy.context.object
        ops.curve.primitive_bezier_curve_add()
        curve = bpy.context.object
        self.check()
        self.assertIsNotNone(self.engine.node("Text")["mesh"])
        text.data.body, curve.data.bevel_depth = "Hi", 0.2
        self.assertEqual(len(self.check()["nodes"]), 2)
        instance("Sign", collect("Letters", text), location=(0, 4, 0))
        self.check()
        text.data.body = "Ho"
        self.check()

    def test_metaballs_merge_into_one_mesh(self):
        ops.object.metaball_add()
        ops.object.metaball_add(location=(2, 0, 0))
        self.assertEqual(len(self.check()["meshes"]), 1)
        bpy.context.object.location.x = 3
        self.check()

    def test_geometry_nodes_instances_share_their_mesh(self):
        item = add("Field", "plane")
        self.check()
        tree, given, result = geometry_nodes(item)
        scatter, cube = tree.nodes.new("GeometryNodeInstanceOnPoints"), tree.nodes.new("GeometryNodeMeshCube")
        tree.links.new(given, scatter.inputs["Points"])
        tree.links.new(cube.outputs["Mesh"], scatter.inputs["Instance"])
        tree.links.new(scatter.outputs[0], result)
        mirror = self.check()
        self.assertEqual((len(mirror["nodes"]), len(mirror["meshes"])), (5, 1))
        cube.inputs["Size"].default_value = (0.2, 0.2, 3)
        self.check()
        item.modifiers.clear()
        self.assertEqual(len(self.check()["nodes"]), 1)

    def test_instances_on_vertices_and_particles(self):
        ground = add("Ground", "plane")
        tree = add("Tree", "cone", parent=ground)
        ground.instance_type = "VERTS"
        self.check()
        ground.show_instancer_for_viewport = False
        self.check()
        ground.instance_type, tree.parent = "NONE", None
        self.check()
        ground.modifiers.new("Scatter", "PARTICLE_SYSTEM")
        scatter = ground.particle_systems[0].settings
        scatter.type, scatter.count, scatter.render_type, scatter.instance_object = "HAIR", 5, "OBJECT", tree
        self.check()
        self.assertEqual(len(self.engine.nodes("Tree")), 6)

    def test_lights_and_cameras(self):
        ops.object.light_add(type="SPOT", rotation=(math.pi / 2, 0, 0))
        lamp = bpy.context.object.data
        ops.object.camera_add(location=(0, 0, 5), rotation=(0, 0, 0))
        lens = bpy.context.object.data
        self.check()
        lamp.color, lamp.spot_size, lamp.spot_blend = (1, 0.5, 0), math.radians(60), 0.25
        lens.lens, lens.sensor_width = 18, 36
        self.sync()
        spot, camera = self.engine.node("Spot"), self.engine.node("Camera")
        assert_close([spot["forward"], camera["forward"], camera["up"]], [(0, 1, 0), (0, 0, -1), (0, 1, 0)])
        assert_close([spot["light"][it] for it in ("color", "spot_angle", "inner_spot_angle")], [(1, 0.5, 0), 60, 45])
        assert_close(camera["camera"]["field_of_view"], 2 * math.degrees(math.atan(9 / 16)))
        bpy.context.scene.render.resolution_y = bpy.context.scene.render.resolution_x
        self.sync()
        assert_close(self.engine.node("Camera")["camera"]["field_of_view"], 90)
        lamp.type, lens.type, lens.ortho_scale = "SUN", "ORTHO", 8
        bpy.data.lights["Spot"].energy = math.pi
        self.sync()
        sun = self.engine.node("Spot")["light"]
        self.assertEqual(sun["shape"], "directional")
        assert_close([sun["intensity"], self.engine.node("Camera")["camera"]["orthographic_size"]], [1, 4])

    def test_the_unit_and_another_scene(self):
        add("Cube", location=(100, 0, 0))
        bpy.context.scene.unit_settings.scale_length = 0.01
        self.sync()
        assert_close(self.engine.node("Cube")["position"], (1, 0, 0))
        bpy.context.window_manager.windows[0].scene = bpy.data.scenes.new("Other")
        self.sync()
        self.assertEqual(self.engine.paths(), [])


class Surfaces(Studio):
    def material(self, name):
        self.sync()
        return self.engine.mirror()["materials"][name]

    def test_faces_are_split_by_material_and_an_object_can_have_its_own(self):
        item, twin = add("Cube"), add("Twin")
        twin.data = item.data
        paint(item, "Red")
        paint(item, "Blue")
        item.data.polygons[0].material_index, item.data.polygons[1].material_index = 1, 7
        twin.material_slots[1].link = "OBJECT"
        twin.material_slots[1].material = bpy.data.materials.new("Gold")
        self.assertEqual([mesh["parts"] for mesh in self.check()["meshes"].values()], [[8, 4]])
        materials = [self.engine.node(name)["materials"] for name in ("Cube", "Twin")]
        self.assertEqual(materials, [["Red", "Blue"], ["Red", "Gold"]])

    def test_normals_colours_and_uv_sets(self):
        mesh = add("Head", "monkey").data
        for corner in mesh.uv_layers.new(name="Second").data:
            corner.uv *= 0.5
        mesh.uv_layers["Second"].active_render = True
        for number, point in enumerate(mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data):
            point.color = (number % 2, 0, 1, 1)
        for every in (None, 1, 2):
            for face in mesh.polygons:
                face.use_smooth = every is not None and face.index % every == 0
            self.check()
            if hasattr(mesh, "calc_normals_split"):
                mesh.calc_normals_split()
            uvs = [mesh.uv_layers[name].data for name in ("Second", "UVMap")]
            expected = [
                (*mesh.vertices[at].co, *it.normal, *uvs[0][it.index].uv, *uvs[1][it.index].uv, at % 2, 0, 1, 1)
                for it in mesh.loops
                for at in [it.vertex_index]
            ]
            ours = self.engine.geometry("Head")
            columns = zip(ours["positions"], ours["normals"], *ours["uv_sets"], ours["colors"], strict=True)
            assert_same_points([sum(vertex, []) for vertex in columns], expected, 1e-3)

    def test_the_engine_smooths_a_large_mesh_as_blender_does(self):
        self.addCleanup(setattr, self.addon.meshes, "_MOST_TRIANGLES_WITH_NORMALS", 100_000)
        self.addon.meshes._MOST_TRIANGLES_WITH_NORMALS = 10
        mesh = add("Ball", "uv_sphere", segments=7, ring_count=5, scale=(1, 2, 0.5)).data
        ops.object.shade_smooth()
        self.check()
        ours = self.engine.geometry("Ball")
        found = [(*point, *normal) for point, normal in zip(ours["positions"], ours["normals"], strict=True)]
        assert_same_points(found, [(*it.co, *it.normal) for it in mesh.vertices], 1e-2)

    def test_a_principled_material_follows_its_nodes(self):
        material, shader = paint(add("Cube"), "Paint")
        self.sync()
        shader.inputs["Base Color"].default_value = (0.1, 0.2, 0.3, 1)
        shader.inputs["Metallic"].default_value, shader.inputs["Alpha"].default_value = 1, 0.5
        material.blend_method = "BLEND"
        sent = self.material("Paint")
        assert_close([sent["base_color"], sent["metallic"]], [(0.1, 0.2, 0.3, 0.5), 1])
        self.assertEqual(sent["transparency"], "blend")
        noise = material.node_tree.nodes.new("ShaderNodeTexNoise")
        material.node_tree.links.new(noise.outputs[0], shader.inputs["Roughness"])
        bpy.context.scene.butai.bake_size = 0
        self.sync()
        warning = "Paint: the engine does not get Noise Texture; set a Bake Size to have it baked"
        self.assertEqual(self.link.status.warnings, (warning,))
        noise.mute = True
        self.sync()
        self.assertEqual(self.link.status.warnings, ())

    def test_a_tinted_image_with_a_cutout(self):
        material, shader = paint(add("Cube"), "Leaf")
        nodes, links = material.node_tree.nodes, material.node_tree.links
        image, tint, clip = (nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "Mix", "Math"))
        image.image = bpy.data.images.new("Leaf", 2, 2, alpha=True)
        tint.data_type, tint.blend_type, clip.operation = "RGBA", "MULTIPLY", "GREATER_THAN"
        tint.inputs[0].default_value, tint.inputs[7].default_value = 1, (0, 0.5, 0, 1)
        clip.inputs[1].default_value = material.alpha_threshold = 0.25
        material.blend_method = "CLIP"
        links.new(image.outputs["Color"], tint.inputs[6])
        links.new(tint.outputs[2], shader.inputs["Base Color"])
        links.new(image.outputs["Alpha"], clip.inputs[0])
        links.new(clip.outputs[0], shader.inputs["Alpha"])
        sent = self.material("Leaf")
        assert_close([sent["base_color"], sent["cutoff"]], [(0, 0.5, 0, 1), 0.25])
        self.assertEqual(
            (sent["transparency"], list(sent["maps"]), self.link.status.warnings), ("cutout", ["base"], ())
        )
        links.new(nodes.new("ShaderNodeBsdfDiffuse").outputs[0], nodes["Material Output"].inputs["Surface"])
        self.assertEqual((self.material("Leaf")["roughness"], self.engine.mirror()["textures"]), (1, {}))

    def test_a_value_inside_a_group(self):
        material, shader = paint(add("Cube"), "Paint")
        tree = bpy.data.node_groups.new("Palette", "ShaderNodeTree")
        if hasattr(tree, "interface"):
            tree.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
        else:
            tree.outputs.new("NodeSocketColor", "Color")
        color = tree.nodes.new("ShaderNodeRGB").outputs[0]
        tree.links.new(color, tree.nodes.new("NodeGroupOutput").inputs[0])
        group = material.node_tree.nodes.new("ShaderNodeGroup")
        group.node_tree = tree
        material.node_tree.links.new(group.outputs[0], shader.inputs["Base Color"])
        self.sync()
        color.default_value = (0, 1, 0, 1)
        assert_close(self.material("Paint")["base_color"], (0, 1, 0, 1))

    def test_a_texture_by_path_packed_and_painted(self):
        file = self.folder / "wood.png"
        image = bpy.data.images.new("Wood", 2, 2)
        image.filepath_raw = str(file)
        image.save()
        (self.folder / "wood.png.meta").write_text(f"fileFormatVersion: 2\nguid: {'ab' * 16}\n")
        item = add("Cube")
        item.data.uv_layers.new(name="Detail")
        material, shader = paint(item, "Paint")
        nodes, links = material.node_tree.nodes, material.node_tree.links
        node, mapping, uvs = (nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "Mapping", "UVMap"))
        node.image, node.extension, uvs.uv_map = image, "EXTEND", "Detail"
        for name, value in (("Location", (0.5, 0, 0)), ("Rotation", (0, 0, math.pi / 2)), ("Scale", (2, 3, 1))):
            mapping.inputs[name].default_value = value
        for source, target in ((uvs, mapping.inputs[0]), (mapping, node.inputs[0]), (node, shader.inputs[0])):
            links.new(source.outputs[0], target)
        use = self.material("Paint")["maps"]["base"]
        assert_close([use["uv_set"], use["transform"]], [1, [(0, 2), (-3, 0), (0.5, 0)]])
        mapping.vector_type = "TEXTURE"
        a, b, c = map(Vector, self.material("Paint")["maps"]["base"]["transform"])
        assert_close(a * -2.5 + b * 2 + c, (1, 1))

        def texture():
            return self.engine.mirror()["textures"][use["texture"]]

        self.assertEqual([texture()[it] for it in ("path", "guid", "wrap")], [str(file), "ab" * 16, ["clamp"] * 2])
        file.write_bytes(file.read_bytes() + b"more")
        wait_until(lambda: texture()["bytes"] == file.stat().st_size)
        image.pack()
        size = file.stat().st_size
        file.unlink()
        ops.butai.sync(everything=True)
        self.assertEqual((texture()["bytes"], texture()["problem"]), (size, None))
        revision = texture()["revision"]
        image.pixels[0] = 1
        image.update_tag()
        self.sync()
        self.assertNotEqual(texture()["revision"], revision)

    def encoded(self, image, use):
        steps = self.addon.images.texture(image, use)
        with self.assertRaises(StopIteration) as end:
            while True:
                next(steps)
        return end.exception.value.data

    def test_an_unsaved_image_becomes_a_png_of_the_same_pixels(self):
        pixels = [0, 0.2, 1, 1, 1, 0, 0, 0.4, 0, 1, 0, 1, 0.6, 0.6, 0.6, 1]
        in_srgb = [0, 0.485, 1, 1, 1, 0, 0, 0.4, 0, 1, 0, 1, 0.798, 0.798, 0.798, 1]
        file, use = self.folder / "painted.png", self.addon.materials.Sampled("", "repeat", False)
        for is_float, expected in ((False, pixels), (True, in_srgb)):
            image = bpy.data.images.new("Painted", 2, 2, alpha=True, float_buffer=is_float)
            image.pixels = pixels
            file.write_bytes(self.encoded(image, use))
            assert_close(bpy.data.images.load(str(file)).pixels[:], expected, 0.003)
            with mock.patch.dict(sys.modules, numpy=None):
                self.assertEqual(self.encoded(image, use), file.read_bytes())
