"""What reaches the engine, and what it costs."""

import math
from unittest import mock

from harness import Engine, assert_close
from linked import Linked, butai_maya, cmds, program

# isort: split
from butai_maya import arrays, contents, session
from butai_maya.core import State
from butai_maya.selftest_cases import cube, material
from simulation.polygons import SQUARE, Polygons


def mesh(name, data):
    cmds.setAttr(f"{cmds.createNode('mesh', parent=cmds.createNode('transform', name=name))}.inMesh", data)


def key(node, attribute, *values):
    for frame, value in enumerate(values, 1):
        cmds.setKeyframe(node, attribute, frame, value)


class Hierarchy(Linked):
    def test_mayas_own_nodes_stay_behind_unless_something_hangs_from_them(self):
        cube("box")
        self.assertEqual(list(self.trial.mirror().nodes), ["|box"])
        cmds.parent("box", "persp")
        self.assertEqual(list(self.trial.mirror().nodes), ["|persp", "|persp|box"])

    def test_further_shapes_become_children_and_intermediate_ones_come_and_go(self):
        cube("box")
        extra = cmds.createNode("mesh", name="extra", parent="box")
        self.assertIsNone(self.trial.mirror().nodes["|box|extra"].mesh)
        cmds.connectAttr(f"{cmds.createNode('polyCube')}.output", f"{extra}.inMesh")
        self.assertIsNotNone(self.trial.check()["|box|extra"].mesh)
        for is_intermediate, paths in ((True, ["|box"]), (False, ["|box", "|box|extra"])):
            cmds.setAttr("boxShape.intermediateObject", is_intermediate)
            self.assertEqual(list(self.trial.check()), paths)

    def test_siblings_keep_mayas_order(self):
        for name in "cab":
            cube(name)
        cmds.delete("c")
        cube("A")
        self.assertEqual(list(self.trial.check()), ["|a", "|b", "|A"])

    def test_a_hidden_parent_leaves_its_childs_own_switch_alone(self):
        cmds.setAttr(f"{cmds.group(cube('box'))}.visibility", False)
        self.trial.check()
        self.assertEqual([self.engine.node("box")[field] for field in ("active", "shown")], [True, False])

    def test_what_cannot_be_sent_is_said_once(self):
        cmds.createNode("nurbsSurface", name="hull")
        cmds.createNode("nurbsSurface", name="keel")
        cmds.createNode("volumeLight", name="fill")
        cmds.createNode("locator")
        cmds.setAttr(f"{cmds.group(cube('box'))}.scaleX", 0)
        cmds.setAttr("box.inheritsTransform", False)
        for words in (
            "hull and 1 more are not sent: the link has no nurbsSurface",
            "fill is not sent",
            "box is misplaced",
        ):
            self.assertIn(words, self.warnings())
        self.assertEqual([kind for kind, _ in program.messages].count("warning"), 3)
        cmds.delete("hull")
        self.assertNotIn("hull", self.warnings())

    def test_a_filter_follows_renames(self):
        cube("box")
        butai_maya.set_filter("*_high")
        for old, new, paths in (("box", "box_high", []), ("box_high", "box", ["|box"])):
            self.trial.mirror()
            cmds.rename(old, new)
            self.assertEqual(list(self.trial.mirror().nodes), paths)

    def test_z_up_is_converted_by_the_engine(self):
        cmds.setAttr(f"{cube('box')}.translate", 1, 2, 3)
        self.trial.check()
        cmds.upAxis(axis="z")
        self.trial.mirror()
        assert_close(self.engine.node("box")["position"], [1, 3, -2])

    def test_lights_and_cameras(self):
        for kind in ("spotLight", "directionalLight", "camera"):
            cmds.createNode(kind, name=f"{kind}Shape", parent=cmds.createNode("transform", name=kind))
        self.trial.mirror()
        for plug, value in {"penumbraAngle": -5, "decayRate": 2, "intensity": 40000, "colorG": 0.5}.items():
            cmds.setAttr(f"spotLightShape.{plug}", value)
        cmds.setAttr("directionalLight.rotateX", -90)
        cmds.setAttr("cameraShape.focalLength", 12)
        self.trial.mirror()
        spot = self.engine.node("spotLight")["light"]
        fields = ("color", "intensity", "range", "spot_angle", "inner_spot_angle")
        assert_close([spot[field] for field in fields], [[1, 0.5, 1], 4, 3200, 40, 30], 0.01)
        assert_close(self.engine.node("directionalLight")["forward"], [0, -1, 0])
        assert_close(self.engine.node("camera")["camera"]["field_of_view"], 90)
        cmds.setAttr("cameraShape.orthographic", True)
        self.trial.mirror()
        assert_close(self.engine.node("camera")["camera"]["orthographic_size"], 10 / 3)

    def test_isolate_select_follows_the_viewport_in_use(self):
        cmds.instance(cmds.group(cube("box"), name="crate"), name="twin")
        cube("rock")

        def shown():
            return sorted(path for path, node in self.trial.mirror().nodes.items() if node.mesh and node.shown)

        everything = shown()
        cmds.isolateSelect("modelPanel4", state=True)
        self.assertEqual(shown(), [])
        cmds.isolateSelect("modelPanel4", addDagObject="twin")
        self.assertEqual(shown(), ["|twin|box"])
        cmds.isolateSelect("modelPanel4", addDagObject="rockShape.f[2]")
        program.focus = "outlinerPanel1"
        self.assertEqual(shown(), ["|rock", "|twin|box"])
        program.focus = "modelPanel1"
        self.assertEqual(shown(), everything)


class Geometry(Linked):
    def test_polygons_uv_sets_and_colours(self):
        points = ((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0), (-1, 0.5, 0))
        uv_sets = (("map1", (None, SQUARE[:3])), ("light", (((0.5, 0.25),) * 5, None)))
        mesh("odd", Polygons(points, ((0, 1, 2, 3, 5), (1, 4, 2)), uv_sets, (*[None] * 4, (1, 0, 0, 0.5), None)))
        self.trial.check()
        got = self.engine.geometry(self.engine.node("odd")["key"])
        self.assertEqual(len(got["indices"]), 12)
        vertices = {
            tuple(row[0]): row[1:] for row in zip(got["positions"], got["normals"], got["colors"], *got["uv_sets"])
        }
        assert_close(vertices[2, 0, 0], [[0, 0, 1], [1, 0, 0, 0.5], [1, 0], [0, 0]])
        assert_close(vertices[0, 0, 0], [[0, 0, 1], [1, 1, 1, 1], [0, 0], [0.5, 0.25]])

    def test_faces_without_a_shading_group_get_no_material(self):
        cmds.sets(f"{cube('box')}.f[4:5]", edit=True, forceElement=material("red"))
        self.trial.check()
        cmds.delete("redSG")
        self.assertEqual(
            [(it and it["name"], n) for it, n in self.trial.check()["|box"].parts], [("lambert1", 8), (None, 4)]
        )

    def test_moving_reads_no_mesh_and_sends_one_node(self):
        cmds.group(*(cube(f"box{i}", i) for i in range(20)), name="crates")
        self.trial.check()
        program.mesh_calls.clear()
        before = butai_maya.status().bytes_sent
        # As a redraw of the viewport does.
        program.graph.dirty.clear()
        cmds.setAttr("crates.rotate", 10, 20, 30)
        self.trial.check()
        self.assertEqual(program.mesh_calls, {})
        self.assertLess(butai_maya.status().bytes_sent - before, 600)

    def test_an_idle_link_reads_and_sends_nothing(self):
        maker = cmds.polyCube()[1]
        self.trial.check()
        program.mesh_calls.clear()
        cmds.setAttr(f"{maker}.width", 2)
        self.idle_until(lambda: max(x for x, _, _ in self.engine.shown_points()) == 1)
        self.trial.check()
        # Reading it evaluated it, and that must not count as an edit.
        self.assertEqual(program.mesh_calls, {"points": 1, "faces": 1})
        program.mesh_calls.clear()
        before = self.engine.stats()["bytes_received"]
        with mock.patch.object(contents, "matrix") as matrix, mock.patch("butai_maya.outline.all_paths") as walk:
            cmds.createNode("manipulator")
            for _ in range(20):
                program.idle()
        self.assertEqual([program.mesh_calls, matrix.called, walk.called], [{}, False, False])
        self.assertEqual(self.engine.stats()["bytes_received"], before)

    def test_a_large_mesh_is_read_over_many_ticks_and_arrives_with_its_node(self):
        cmds.polyPlane(name="land", subdivisionsX=12, subdivisionsY=12)
        with mock.patch.object(session, "BUDGET", 0), mock.patch.object(arrays, "SLICE", 32):
            for _ in range(60):
                program.idle()
            self.assertEqual([program.mesh_calls["faces"], self.engine.paths()], [1, []])
            self.assertIsNotNone(self.idle_until(lambda: self.engine.nodes("land"))[0]["mesh"])

    def test_sync_includes_an_edit_made_while_the_timer_was_at_work(self):
        cube("box")
        self.trial.check()
        cmds.setAttr("box.translateX", 1)
        with mock.patch.object(session, "BUDGET", 0):
            program.idle()
        cmds.move(0, 1, 0, "box.vtx[0]", relative=True)
        self.trial.check()


class Playback(Linked):
    def play_to(self, frame):
        """Maya is never idle meanwhile."""
        program.playing = True
        self.idle_until(lambda: cmds.currentTime(frame) or self.engine.mirror()["time"]["frame"] == frame)

    def test_it_reads_only_the_points_of_what_deforms(self):
        cmds.polyPlane(name="still")
        key(cmds.cluster(cmds.polyPlane(name="flag")[0])[1], "translateY", 0, 1, 2)
        hidden = cube("hidden")
        key(cmds.cluster(hidden)[1], "translateY", 0, 1, 2)
        cmds.setAttr(f"{hidden}.visibility", False)
        self.trial.check()
        program.mesh_calls.clear()
        before = butai_maya.status().bytes_sent
        self.play_to(3)
        self.assertEqual(self.engine.mirror()["time"], {"seconds": 0.125, "frame": 3, "rate": 24, "playing": True})
        self.assertEqual({y for _, y, _ in self.look().nodes["|flag"].points}, {2})
        self.assertEqual(set(program.mesh_calls), {"points"})
        self.assertLess(butai_maya.status().bytes_sent - before, 121 * 12 + 1500)
        program.playing = False
        self.idle_until(lambda: max(y for _, y, _ in self.look().nodes["|hidden"].points) == 2.5)
        self.assertFalse(self.engine.mirror()["time"]["playing"])

    def test_it_reaches_joints_materials_lights_and_settings(self):
        cmds.parent(cube("hand"), cmds.createNode("joint", parent=cmds.createNode("joint", name="arm")))
        cmds.connectAttr("arm.message", f"{cmds.createNode('ikHandle', name='reach')}.startJoint")
        butai_maya.set_parameter("exposure", 0)
        lamp = cmds.createNode("pointLight", parent=cmds.createNode("transform", name="lamp"))
        for plug in ("reach.translateY", "lambert1.diffuse", f"{lamp}.intensity", "butaiSettings.butai_exposure"):
            key(*plug.split("."), 0, 1)
        self.trial.mirror()
        self.play_to(2)
        assert_close(self.engine.node("hand")["world"][0], math.cos(math.radians(20)))
        assert_close(self.look().nodes["|arm|joint1|hand"].parts[0][0]["base_color"], [0.5, 0.5, 0.5, 1])
        self.assertEqual([self.engine.node("lamp")["light"]["intensity"], self.look().settings["exposure"]], [1, 1])

    def test_an_edit_of_an_animated_node_outside_the_hierarchy_arrives(self):
        adder = cmds.createNode("addDoubleLinear")
        key(adder, "input1", 0, 1)
        cmds.connectAttr(f"{adder}.output", f"{cube('box')}.translateX")
        self.trial.check()
        cmds.setAttr(f"{adder}.input2", 7)
        self.trial.check()
        key(adder, "input1", 3)
        self.trial.check()
        assert_close(self.engine.node("box")["position"], [10, 0, 0])


class Failures(Linked):
    def test_the_link_goes_on_after_a_file_fails_to_load(self):
        cube("box")
        for flags in ({"open": True}, {"reference": True, "namespace": "set"}):
            self.trial.check()
            self.assertRaises(RuntimeError, cmds.file, "missing.ma", **flags)
            self.trial.check()
            cmds.sets("box", edit=True, forceElement=material("red#"))
            cmds.rename(cube("next"), "other#")
            self.assertIn("red", self.trial.check()["|box"].parts[0][0]["name"])

    def test_a_fault_ends_the_link_aloud_and_connecting_mends_it(self):
        cube("box")
        with mock.patch.object(contents, "matrix", side_effect=RuntimeError("kFailure")), mock.patch("sys.stderr"):
            program.idle()
            self.assertFalse(butai_maya.sync())
        self.assertEqual([butai_maya.status().state, program.callbacks], [State.FAILED, {}])
        self.assertRegex(program.messages[-1][1], "kFailure.*Connect again")
        butai_maya.connect()
        self.trial.check()

    def test_a_mesh_that_maya_cannot_give_costs_only_itself(self):
        cube("box")
        with mock.patch("maya.api.OpenMaya.MFnMesh.getNormals", side_effect=RuntimeError("kFailure")):
            self.assertIn("boxShape is not sent: Maya could not give its geometry (kFailure)", self.warnings())
        butai_maya.resync()
        self.trial.check()
        self.assertEqual(self.warnings(), "")

    def test_a_token_goes_only_to_the_engine_that_it_was_given_for(self):
        with Engine("maya", token="secret") as guarded, Engine("maya", token="secret") as other:
            for arguments, is_let_in in (
                ({"port": guarded.port}, False),
                ({"token": "secret"}, True),
                ({}, True),
                ({"port": other.port}, False),
            ):
                butai_maya.connect(**arguments)
                self.assertEqual(butai_maya.sync(), is_let_in, arguments)
            self.assertEqual([program.messages[-1][0], program.callbacks], ["error", {}])
            self.assertIn("token", butai_maya.status().text)
        self.assertNotIn("secret", str(program.option_vars))

    def test_a_wrong_port_and_a_plug_in_that_is_not_loaded(self):
        butai_maya.connect(port=70000)
        self.assertEqual([program.messages[-1][0], program.callbacks], ["error", {}])
        cmds.unloadPlugin("butai_live_link")
        self.assertRaisesRegex(RuntimeError, "loadPlugin", butai_maya.connect)
