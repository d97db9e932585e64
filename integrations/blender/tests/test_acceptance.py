"""What users of other links have seen go wrong."""

import json
import struct

import bpy
from butai_core import State
from harness import assert_close, assert_same_points, wait_until
from studio import Studio, add, collect, disable, enable, instance, ops, paint, select

# isort: split
# These exist only once `bpy` is imported.
import bmesh
from mathutils import Matrix

GUID = "0123456789abcdef0123456789abcdef"


class Acceptance(Studio):
    def test_joining_and_applying_modifiers_leaves_no_ghosts(self):
        one, other = add("One"), add("Other", "cone", location=(4, 0, 0))
        paint(other, "Red")
        one.modifiers.new("Smooth", "SUBSURF")
        self.check()
        select(one, other)
        ops.object.join()
        self.check()
        ops.object.modifier_apply(modifier="Smooth")
        mirror = self.check()
        self.assertEqual((self.engine.paths(), len(mirror["meshes"])), (["One"], 1))

    def test_undoing_a_delete_brings_back_the_same_node(self):
        parent = add("Parent", location=(1, 2, 3))
        add("Child", parent=parent, location=(0, 3, 0))
        ops.ed.undo_push()
        self.check()
        ids = self.ids()
        select(parent)
        ops.object.delete()
        ops.ed.undo_push()
        self.check()
        self.assertEqual(self.engine.paths(), ["Child"])
        ops.ed.undo()
        self.check()
        self.assertEqual((self.ids(), self.engine.paths()), (ids, ["Parent", "Parent/Child"]))
        ops.ed.redo()
        self.check()
        self.assertEqual(self.ids(), {"Child": ids["Child"]})

    def test_moving_a_pivot_moves_no_vertex(self):
        door = add("Door", rotation=(0.3, 0, 1))
        add("Handle", parent=door, location=(2, 0, 0))
        self.check()
        before = self.engine.shown_points()
        select(door)
        bpy.context.scene.cursor.location = (1, 1, -1)
        ops.object.origin_set(type="ORIGIN_CURSOR")
        self.check()
        assert_close(self.engine.node("Door")["position"], (1, 1, -1))
        assert_same_points(self.engine.shown_points(), before)

    def test_a_mirrored_object_keeps_its_mesh_and_its_child_shears(self):
        parent = add("Parent", "cone")
        add("Child", parent=parent, location=(3, 0, 0), rotation=(0, 0.5, 0.7))
        self.check()
        parent.scale = (-1, 1, 2.5)
        self.assertLess(self.sync(), 300)
        self.check()
        world = self.engine.node("Child")["world"]
        self.assertLess(Matrix([world[at : at + 4] for at in range(0, 16, 4)]).determinant(), 0)

    def test_instances_of_a_collection_share_its_meshes(self):
        post = add("Post")
        lamp = collect("Lamp", post, add("Shade", "cone", parent=post, location=(0, 0, 2)))
        street = collect("Street", instance("Left", lamp), instance("Right", lamp, location=(5, 0, 0)))
        near, far = instance("Near", street), instance("Far", street, location=(0, 9, 0), rotation=(0, 0, 1))
        mirror = self.check()
        self.assertEqual((len(mirror["meshes"]), len(self.engine.nodes("Shade"))), (2, 4))
        post.location.z = 1
        self.check()
        post.data.vertices[0].co.x = -3
        post.data.update()
        self.check()
        far.location.x = 4
        self.check()
        near.instance_collection = lamp
        self.check()
        lamp.objects.unlink(post)
        self.check()
        far.hide_set(True)
        near.instance_type = "NONE"
        self.assertEqual(self.check()["meshes"], {})

    def test_edits_show_while_in_edit_mode(self):
        item = add("Edited")
        add("Twin", location=(4, 0, 0)).data = item.data
        instance("Copy", collect("Set", item, in_scene=True), location=(0, 5, 0))
        select(item)
        ops.object.mode_set(mode="EDIT")
        self.check()
        ops.mesh.subdivide()
        self.check()
        edited = bmesh.from_edit_mesh(item.data)
        next(iter(edited.verts)).co.z = -7
        bmesh.update_edit_mesh(item.data)
        self.check()
        self.assertEqual(min(z for _, _, z in self.engine.shown_points()), -7)
        ops.object.mode_set(mode="OBJECT")
        self.check()

    def test_the_same_name_twice(self):
        library = str(self.folder / "library.blend")
        linked = add("Rock", "cone", location=(5, 0, 0))
        bpy.data.libraries.write(library, {linked})
        bpy.data.objects.remove(linked)
        add("Rock")
        with bpy.data.libraries.load(library, link=True) as (_, wanted):
            wanted.objects = ["Rock"]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        self.sync()
        rocks = self.engine.nodes("Rock")
        self.assertEqual(sorted(rock["position"] for rock in rocks), [[0, 0, 0], [5, 0, 0]])
        self.assertEqual(len({rock["mesh"] for rock in rocks}), 2)

    def test_exchanging_names_exchanges_no_ids(self):
        one, other = add("One"), add("Other", "cone")
        self.check()
        ids = self.ids()
        one.name = "Third"
        other.name = "One"
        one.name = "Other"
        self.check()
        self.assertEqual(self.ids(), {"One": ids["Other"], "Other": ids["One"]})

    def test_restarting_the_engine(self):
        item = add("Cube")
        self.check()
        ids = self.ids()
        self.engine.stop()
        wait_until(lambda: self.link.state is State.CONNECTING, self.addon.session.tick)
        item.location.x = 3
        self.engine.restart()
        self.check()
        self.assertEqual(self.ids(), ids)

    def test_restarting_blender_changes_nothing_in_the_game(self):
        item = add("First", "monkey")
        material, _ = paint(item, "Paint")
        self.check()
        item.name, item.data.name, material.name = "Second", "Head", "Gloss"
        add("First", parent=item)
        self.check()
        before, counts = self.engine.mirror(), self.counts()
        file = str(self.folder / "scene.blend")
        ops.wm.save_as_mainfile(filepath=file)
        disable()
        ops.wm.open_mainfile(filepath=file)
        enable()
        ops.butai.connect(port=self.engine.port)
        self.assertLess(self.link.status.bytes_sent, 3000)
        self.assertEqual((self.check(), self.counts()), ({**before, "document": "scene.blend"}, counts))

    def test_reopening_the_scene(self):
        file = str(self.folder / "scene.blend")
        item = add("Old")
        self.check()
        item.name = "New"
        ops.wm.save_as_mainfile(filepath=file)
        self.check()
        counts = self.counts()
        ops.wm.open_mainfile(filepath=file)
        self.check()
        self.assertEqual(self.counts(), counts)
        bpy.data.objects["New"].location.x = 2
        self.check()
        ops.wm.read_homefile(use_empty=True)
        self.assertEqual(self.check()["nodes"], [])

    def test_a_material_assigned_in_the_engine_survives_a_resync(self):
        item = add("Cube")
        paint(item, "Paint")
        self.check()
        self.engine.ask(f"assign 0 {GUID} {self.engine.node('Cube')['key']}")
        ops.butai.disconnect()
        item.name = "Renamed"
        item.modifiers.new("Smooth", "SUBSURF")
        ops.butai.connect(port=self.engine.port)
        ops.butai.sync(everything=True)
        self.assertEqual(self.engine.node("Renamed")["materials"], [f"guid:{GUID}"])

    def test_a_normal_map_matches_the_exported_asset(self):
        item = add("Head", "monkey")
        ops.object.shade_smooth()
        material, shader = paint(item, "Bumpy")
        self.sync()
        self.assertFalse(self.engine.geometry("Head")["tangents"])
        nodes, links = material.node_tree.nodes, material.node_tree.links
        image, normal = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeNormalMap")
        image.image = bpy.data.images.new("Bumps", 2, 2, is_data=True)
        links.new(image.outputs["Color"], normal.inputs["Color"])
        links.new(normal.outputs["Normal"], shader.inputs["Normal"])
        self.assertFalse(self.check()["textures"]["Bumps"]["srgb"])
        file = self.folder / "head.glb"
        ops.export_scene.gltf(filepath=str(file), export_tangents=True, export_yup=False)
        positions, normals, tangents, uvs = _attributes(file, "POSITION", "NORMAL", "TANGENT", "TEXCOORD_0")
        exported = [(*p, *n, *t, u, 1 - v) for p, n, t, (u, v) in zip(positions, normals, tangents, uvs, strict=True)]
        ours = self.engine.geometry("Head")
        columns = zip(ours["positions"], ours["normals"], ours["tangents"], ours["uv_sets"][0], strict=True)
        assert_same_points([sum(vertex, []) for vertex in columns], exported, 1e-3)

    def test_a_heavy_scene_can_be_filtered(self):
        sculpt = add("Rock_high", "monkey", location=(1, 0, 0))
        prop = add("Prop", parent=sculpt, location=(0, 2, 0))
        collect("Reference photos", add("Photo", "plane"), in_scene=True)
        add("Dense", "uv_sphere")
        self.check()
        chosen = bpy.context.scene.butai
        chosen.exclude, chosen.max_triangles = "*_high, Reference*", 600
        self.sync()
        self.assertEqual((self.engine.paths(), len(self.engine.mirror()["meshes"])), (["Dense", "Prop"], 1))
        self.assertIn("960 triangles", self.link.status.warnings[0])
        sculpt.location.x = 5
        self.sync()
        assert_close(self.engine.node("Prop")["position"], (5, 2, 0))
        sculpt.name = "Rock"
        self.sync()
        self.assertEqual(self.engine.paths(), ["Dense", "Rock", "Rock/Prop"])
        chosen.only = collect("Set", prop, in_scene=True)
        self.sync()
        self.assertEqual(self.engine.paths(), ["Prop"])
        chosen.only, chosen.exclude, chosen.max_triangles = None, "", 0
        self.check()
        self.assertEqual(self.link.status.warnings, ())


def _attributes(file, *names):
    """Attributes of the first primitive in a GLB file."""
    data = file.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    for name in names:
        accessor = gltf["accessors"][gltf["meshes"][0]["primitives"][0]["attributes"][name]]
        view = gltf["bufferViews"][accessor["bufferView"]]
        yield list(struct.iter_unpack(f"<{accessor['type'][-1]}f", binary[view["byteOffset"] :][: view["byteLength"]]))
