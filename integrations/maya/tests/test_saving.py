"""From the fake Maya into a project, through the real command."""

import tempfile
import unittest
from pathlib import Path

from harness import Saving, assert_same_points
from linked import PLUGIN, butai_maya, cmds, program

# isort: split
from butai_maya.selftest_cases import cube, material

SCENE, MODEL = "Assets/Dock.unity", "Assets/Dock_linked/Models/hips Rig.glb"


def key(node, attribute, values):
    for frame, value in values.items():
        cmds.setKeyframe(node, attribute=attribute, time=frame, value=value)


def points(name):
    numbers = cmds.xform(f"{name}.vtx[*]", query=True, worldSpace=True, translation=True)
    return list(zip(numbers[0::3], numbers[1::3], numbers[2::3]))


class Saved(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.saving = Saving(Path(folder.name).resolve(), "maya")
        self.addCleanup(self.saving.stop)
        program.start()
        cmds.loadPlugin(str(PLUGIN))
        self.addCleanup(cmds.unloadPlugin, PLUGIN.stem)

        cmds.playbackOptions(animationStartTime=1, animationEndTime=13)
        cmds.createNode("joint", name="hips", parent=cmds.createNode("transform", name="hero"))
        cmds.setAttr(cmds.createNode("joint", name="chest", parent="hips") + ".translate", 0, 1, 0)
        cmds.setAttr("hero.translate", 3, 0, 0)
        cube("body", 3)
        cmds.sets("body.f[0:1]", edit=True, forceElement=material("cloth"))
        cmds.parent(cube("hat", 0.5), "chest")
        self.cluster = cmds.skinCluster("chest", "hips", "body", toSelectedBones=True)[0]
        key("chest", "rotateZ", {1: 10, 13: 80})
        key("hips", "translateY", {1: 0, 13: 2})

    def connect(self):
        butai_maya.connect(port=self.saving.start())
        self.assertTrue(butai_maya.sync(), butai_maya.status())
        return self.saving.next_save()

    def finish(self):
        self.assertTrue(butai_maya.sync(), butai_maya.status())
        butai_maya.disconnect()
        return self.saving.finish()

    def test_the_runtime_deforms_the_saved_character_as_the_fake_does(self):
        cmds.currentTime(9)
        self.assertEqual((self.connect()["warnings"], butai_maya.status().warnings), ([], ()))
        self.finish()
        model = self.saving.posed(MODEL)
        self.assertEqual(
            (model["clips"], model["meshes"]["body"]["materials"]), ({"Take 001": 0.5}, ["cloth", "lambert1"])
        )
        for frame in (1, 6, 13):
            cmds.currentTime(frame)
            for asset, shift in ((SCENE, 0), (MODEL, 3)):
                meshes = self.saving.posed(asset, MODEL, "Take 001", (frame - 1) / 24)["meshes"]
                for name in ("body", "hat"):
                    assert_same_points(meshes[name]["points"], [(x - shift, y, z) for x, y, z in points(name)], 1e-3)

    def test_no_frame_changes_a_file_and_an_edit_changes_its_own(self):
        key(cube("cart"), "translateX", {1: 0, 13: 5})
        key("cloth", "diffuse", {1: 0.1, 13: 0.9})
        key(cmds.cluster(cube("flag"))[1], "translateY", {1: 0, 13: 5})
        self.connect()
        for frame in (4, 13, 7):
            cmds.currentTime(frame)
            self.assertTrue(butai_maya.sync())
        self.assertEqual(self.saving.next_save()["written"], [])

        cmds.setAttr("cart.scaleY", 321)
        key("chest", "rotateZ", {13: 40})
        cmds.currentTime(2)
        self.assertEqual(self.finish(), [SCENE, MODEL])
        self.assertIn("y: 321", (self.saving.root / SCENE).read_text())

    def test_what_a_skin_loses_is_said(self):
        def warnings():
            self.assertTrue(butai_maya.sync())
            return "\n".join(butai_maya.status().warnings)

        self.connect()
        cmds.setAttr("body.translateY", 1)
        self.assertRegex(warnings(), r"^The saved bodyShape is off by \d+\.\d% of its size")
        cmds.cluster("body")
        cmds.setAttr(f"{self.cluster}.skinningMethod", 1)
        self.assertIn("and without cluster1, dual quaternions.", warnings())
        cmds.parent("chest", world=True)
        self.assertEqual(warnings(), "bodyShape is saved without its skin: its influences are not all under one joint.")
        self.assertIn(MODEL, self.finish())
