"""From Blender into a project, through the real command: rigs, time, components, and how it all looks."""

import math
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import bpy
from harness import TARGET, Saving, assert_same_points, wait_until
from studio import add, disable, enable, ops, paint, select

SCENE, MODEL = "Assets/Dock.unity", "Assets/Dock_linked/Models/Hero Rig.glb"


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def play(item, action):
    """Switches the action as the clips do: what the last one moved goes back to rest."""
    item.animation_data.action = action
    if action is not None and hasattr(action, "slots"):
        item.animation_data.action_slot = action.slots[0]
    for bone in item.pose.bones:
        bone.matrix_basis.identity()


def hero():
    """A column on two bones, with a hat on the upper one. `Bend` turns that, and `Reach` moves an IK control."""
    ops.object.armature_add(location=(1, 0, 0), rotation=(0, 0, 0.5))
    rig = bpy.context.object
    rig.name = "Hero"
    ops.object.mode_set(mode="EDIT")
    lower, upper, control = rig.data.edit_bones[0], *map(rig.data.edit_bones.new, ("Upper", "Control"))
    lower.name, lower.tail = "Lower", (0, 0.1, 1)
    upper.head, upper.tail, upper.parent, upper.use_connect = lower.tail, (0, 0, 2), lower, True
    control.head, control.tail, control.use_deform = (0, 0, 2), (0, 1, 2), False
    ops.object.mode_set(mode="OBJECT")

    body = add("Body", "uv_sphere", rig, segments=12, ring_count=8, location=(0, 0, 1))
    body.scale = (0.4, 0.4, 1)
    groups = [body.vertex_groups.new(name=name) for name in ("Lower", "Upper", "Control")]
    # The weights do not add up to 1, and the first point has none.
    for point in body.data.vertices[1:]:
        for group, weight in zip(groups, (0.5 - point.co.z / 2, 0.3 + point.co.z / 4, 1), strict=True):
            group.add([point.index], weight, "REPLACE")
    body.modifiers.new("Skin", "ARMATURE").object = rig
    paint(body, "Cloth")[1].inputs["Base Color"].default_value = (0.8, 0.1, 0.1, 1)
    body.shape_key_add()
    puff = body.shape_key_add(name="Puff")
    for point in puff.data:
        point.co.x *= 1.5
    hat = add("Hat", "cone", rig, vertices=8, radius1=0.4, depth=0.4, rotation=(-math.pi / 2, 0, 0))
    hat.parent_type, hat.parent_bone = "BONE", "Upper"

    bones = rig.pose.bones
    solver = bones["Upper"].constraints.new("IK")
    solver.target, solver.subtarget = rig, "Control"
    key(solver, "influence", {1: 1.0})
    key(bones["Control"], "location", {1: (0, 0, 0), 13: (0.8, 0, -0.7)})
    rig.animation_data.action.name, rig.animation_data.action.use_fake_user = "Reach", True
    play(rig, None)
    solver.influence = 0
    key(bones["Upper"], "rotation_quaternion", {1: (1, 0.2, 0, 0), 25: (0.7, 0, 0.1, 0.7)})
    key(bones["Lower"], "scale", {1: (1, 1, 1), 25: (1.2, 1.2, 1.2)})
    key(puff, "value", {1: 0.0, 25: 1.0})
    rig.animation_data.action.name, rig.animation_data.action.use_fake_user = "Bend", True
    return rig


def evaluated(name, space=None):
    item = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = item.matrix_world if space is None else space.inverted() @ item.matrix_world
    return [tuple(matrix @ point.co) for point in item.data.vertices]


class Saved(unittest.TestCase):
    def setUp(self):
        ops.wm.read_homefile(use_empty=True)
        self.addon = enable()
        self.addCleanup(disable)
        self.link, self.scene = self.addon.session.link, bpy.context.scene
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.saving = Saving(Path(folder.name).resolve(), "blender")
        self.addCleanup(self.saving.stop)

    def connect(self, *more):
        ops.butai.connect(port=self.saving.start(*more))
        return self.saving.next_save()

    def finish(self):
        ops.butai.disconnect()
        return self.saving.finish()

    def scrub(self, *frames):
        for frame in frames:
            self.scene.frame_set(frame)
            wait_until(lambda: self.link.is_idle, self.addon.session.tick)


class Rigs(Saved):
    def test_the_runtime_deforms_the_saved_character_as_blender_does(self):
        rig = hero()
        bpy.data.actions["Reach"].use_fake_user = False
        add("Guide", "circle", rig).modifiers.new("Skin", "ARMATURE").object = rig
        self.scene.frame_set(9)
        self.assertEqual((self.connect()["warnings"], self.link.status.warnings), ([], ()))
        self.finish()
        self.assertEqual((rig.use_fake_user, bpy.data.actions["Reach"].users, self.scene.frame_current), (False, 0, 9))
        model = self.saving.posed(MODEL)
        self.assertEqual(model["clips"], {"Bend": 1, "Reach": 0.5})
        self.assertEqual(model["nodes"][1:], ["Hero", "Lower", "Upper", "Hat", "Body"])
        self.assertEqual(model["meshes"]["Body"]["materials"], ["Cloth"])

        self.scene.frame_set(1)
        for name, mesh in self.saving.posed(SCENE)["meshes"].items():
            assert_same_points(mesh["points"], evaluated(name))
        for clip, frames in (("Bend", (1, 8, 25)), ("Reach", (4, 13))):
            play(rig, bpy.data.actions[clip])
            if clip == "Reach":
                bpy.data.shape_keys[0].animation_data_clear()
                bpy.data.shape_keys[0].key_blocks["Puff"].value = 0
            for frame in frames:
                self.scene.frame_set(frame)
                for asset, space in ((MODEL, rig.matrix_world), (SCENE, None)):
                    meshes = self.saving.posed(asset, MODEL, clip, (frame - 1) / 24)["meshes"]
                    for name in ("Body", "Hat"):
                        assert_same_points(meshes[name]["points"], evaluated(name, space))

    def test_no_frame_changes_a_file_and_an_edit_changes_its_own(self):
        rig = hero()
        self.connect()
        self.scrub(5, 17)
        self.scene.frame_current = 22
        self.assertEqual(self.finish(), [])
        self.assertEqual(self.connect()["written"], [])

        rig.location.y = 3
        ops.butai.sync()
        self.assertEqual(self.saving.next_save()["written"], [SCENE])
        key(rig.pose.bones["Lower"], "scale", {49: (1, 1, 1)})
        self.scene.frame_set(2)
        self.assertEqual(self.finish(), [MODEL])
        self.assertEqual(self.saving.posed(MODEL)["clips"]["Bend"], 2)

    def test_an_armature_s_own_keys_are_in_the_clip_and_what_a_skin_cannot_do_is_said(self):
        rig = hero()
        key(rig, "location", {1: (1, 0, 0), 25: (1, 4, 0)})
        self.scene.frame_set(1)
        start = rig.matrix_world.copy()
        self.connect()
        self.assertEqual(self.link.status.warnings, ())
        self.scrub(25)
        assert_same_points(
            self.saving.posed(MODEL, MODEL, "Bend", 1)["meshes"]["Body"]["points"], evaluated("Body", start)
        )
        bpy.data.objects["Body"].modifiers["Skin"].use_deform_preserve_volume = True
        ops.butai.sync()
        self.assertRegex(self.link.status.warnings[0], r"^Hero: the saved Body is off by \d+\.\d% of its size at frame")
        self.assertNotIn(SCENE, self.finish())


class Time(Saved):
    def test_nothing_that_is_keyed_is_saved_again_and_edits_meanwhile_are(self):
        cart, ghost, rock = add("Cart"), add("Ghost", "cone"), add("Rock")
        add("Wheel", parent=cart)
        key(cart, "location", {1: (0, 0, 0), 20: (7, 0, 0)})
        key(ghost, "hide_render", {1: False, 10: True, 15: False})
        key(paint(ghost, "Sheet")[1].inputs["Roughness"], "default_value", {1: 0.1, 20: 0.9})
        add("Flag", "grid").modifiers.new("Wind", "WAVE")
        ops.object.light_add()
        key(bpy.context.object.data, "energy", {1: 10, 20: 100})
        emitter = add("Fire", "plane")
        sparks = emitter.modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.settings
        sparks.count, sparks.frame_end, sparks.render_type, sparks.instance_object = 10, 20, "OBJECT", rock
        self.scene.frame_set(1)
        self.connect()
        self.scrub(2, 3, 12)
        # As playback ends, Blender evaluates the last frame again, and calls that an edit.
        self.scene.frame_set(20)
        with mock.patch.object(self.addon.session, "is_playing", lambda: True):
            self.scene.frame_current = 20
            bpy.context.view_layer.update()
        ops.butai.sync()
        self.assertEqual(self.saving.next_save()["written"], [])

        # Blender evaluates these along with the frame.
        rock.location.z, cart.scale.y = 123, 321
        self.scrub(5)
        self.assertEqual(self.finish(), [SCENE])
        text = (self.saving.root / SCENE).read_text()
        self.assertTrue("y: 123" in text and "z: 321" in text)


class Components(Saved):
    def test_they_are_saved_and_recorded(self):
        gate = add("Gate")
        gate["Door.speed"], gate["Door.key"] = 2.5, add("Key")
        self.connect("--record", "edits.replay")
        gate["Door.speed"] = 4.0
        self.assertEqual(self.finish(), [SCENE])
        shown = self.saving.run("show", SCENE, "Gate:Door")
        self.assertRegex(shown, r"speed: 4\b[\s\S]*key: .*Key")
        self.assertIn("2 objects", self.saving.run("replay", "info", "edits.replay"))


class Looks(Saved):
    def furnish(self):
        hero()
        world = self.scene.world = bpy.data.worlds.new("Dusk")
        world.use_nodes = True
        world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.05, 0.08, 0.15, 1)
        material, floor = paint(add("Floor", "plane", size=9), "Tiles")
        image = material.node_tree.nodes.new("ShaderNodeTexImage")
        image.image = bpy.data.images.new("Tiles", 64, 64)
        image.image.generated_type = "COLOR_GRID"
        material.node_tree.links.new(image.outputs["Color"], floor.inputs["Base Color"])
        ball = add("Ball", "uv_sphere", radius=0.6, location=(-1, -1, 0.6))
        ops.object.shade_smooth()
        gold = paint(ball, "Gold")[1].inputs
        gold["Base Color"].default_value = (1, 0.7, 0.2, 1)
        gold["Metallic"].default_value, gold["Roughness"].default_value = 1, 0.3
        material, glass = paint(add("Pane", size=1, location=(0.3, -2, 0.55)), "Glass")
        glass.inputs["Alpha"].default_value, material.blend_method = 0.4, "BLEND"
        glow = paint(add("Ember", "ico_sphere", radius=0.4, location=(2.5, -1, 0.4)), "Glow")[1].inputs
        glow["Emission Color" if "Emission Color" in glow else "Emission"].default_value = (1, 0.3, 0, 1)
        glow["Emission Strength"].default_value = 2
        material, stone = paint(add("Stone", "cylinder", radius=0.6, depth=1.4, location=(-2.4, 0.8, 0.7)), "Stone")
        noise, bump = map(material.node_tree.nodes.new, ("ShaderNodeTexNoise", "ShaderNodeBump"))
        for source, target in (
            (noise.outputs["Color"], stone.inputs["Base Color"]),
            (noise.outputs[0], stone.inputs["Roughness"]),
            (noise.outputs[0], bump.inputs["Height"]),
            (bump.outputs[0], stone.inputs["Normal"]),
        ):
            material.node_tree.links.new(source, target)
        self.scene.butai.bake_size = 64
        monkey = add("Monkey", "monkey", size=1.2, location=(-0.6, 1.5, 1.2))
        monkey.scale.x = -1
        colors = monkey.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
        for point, color in zip(monkey.data.vertices, colors.data, strict=True):
            color.color = (0.1, 0.8, 0.2, 1) if point.co.z > 0 else (0.9, 0.9, 0.9, 1)
        paint(monkey, "Fur")
        for kind, energy, location in (("SUN", 2, (0, 0, 5)), ("POINT", 150, (2, -3, 2)), ("SPOT", 400, (-3, -3, 4))):
            ops.object.light_add(type=kind, location=location, rotation=(0.6, -0.4, 0))
            bpy.context.object.data.energy = energy
        ops.object.camera_add(location=(0, -9, 4.5), rotation=(math.radians(66), 0, 0))
        select(bpy.context.object)
        return bpy.context.object

    def test_the_live_and_the_saved_scene_look_alike(self):
        camera, size = self.furnish(), (480, 270)
        self.scene.frame_set(1)
        self.connect()
        projection = camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=size[0], y=size[1])
        matrices = ([part for column in matrix.col for part in column] for matrix in (camera.matrix_world, projection))
        view = self.addon.viewport.View.from_projection(*size, *matrices, depth=False)
        frame = wait_until(lambda: self.link.frame("test", view), self.addon.session.tick, timeout=120)
        self.assertEqual(frame.problem, "")
        live = [level / 255 for level in frame.color]
        self.finish()

        pictures = TARGET / "blender-looks"
        pictures.mkdir(exist_ok=True)
        image = bpy.data.images.new("Live", *size)
        image.pixels = live
        image.filepath_raw, image.file_format = str(pictures / "live.png"), "PNG"
        image.save()
        self.saving.run("render", SCENE, "--size", "{}x{}".format(*size), "-o", str(pictures / "saved.png"))
        saved = bpy.data.images.load(str(pictures / "saved.png")).pixels[:]

        # The two smooth their edges differently, so they are compared in blocks.
        def blocks(pixels):
            corners = (
                (y * size[0] + x) * 4 + part
                for y in range(0, size[1], 10)
                for x in range(0, size[0], 10)
                for part in range(3)
            )
            rows = range(0, 40 * size[0], 4 * size[0])
            return [sum(sum(pixels[at + row : at + row + 40 : 4]) for row in rows) / 100 for at in corners]

        differences = [abs(a - b) for a, b in zip(blocks(live), blocks(saved), strict=True)]
        self.assertGreater(len({round(level, 1) for level in blocks(live)}), 8)
        self.assertLess(max(differences), 0.05, pictures)
        self.assertLess(sum(differences) / len(differences), 0.005, pictures)
