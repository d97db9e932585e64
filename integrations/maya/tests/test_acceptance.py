"""The self-test's cases against the real engine, and those that need more of an engine than the self-test has."""

import os
import subprocess
import sys
import unittest

from harness import assert_close
from linked import FAKE, PLUGIN, Linked, butai_maya, cmds, program

# isort: split
from butai_maya.selftest_cases import CASES, cube, material, save

GUID = "0123456789abcdef0123456789abcdef"


class Cases(Linked):
    def run_case(self, case):
        case(self.trial)
        self.trial.check_idle()


for case in CASES:
    setattr(Cases, f"test_{case.__name__}", lambda self, case=case: self.run_case(case))


class Acceptance(Linked):
    def test_a_mirrored_object_still_faces_outwards(self):
        cmds.setAttr(f"{cube('box')}.scaleX", -1)
        self.trial.check()
        node = self.engine.node("box")
        assert_close(node["world"][:3], [-1, 0, 0])
        # The engine reverses triangles under a mirroring matrix, so the link must not.
        geometry = self.engine.geometry(node["key"])
        for (x, y, z), normal in zip(geometry["positions"], geometry["normals"]):
            self.assertAlmostEqual(sum(a * b for a, b in zip((-x, y, z), normal)), 0.5, places=4)

    def test_the_engine_restarts(self):
        cube("box")
        self.trial.check()
        self.engine.stop()
        self.idle_until(lambda: "Waiting" in butai_maya.status().text)
        cube("made_meanwhile", 3)
        self.engine.restart()
        self.idle_until(lambda: self.engine.paths() == ["box", "made_meanwhile"])
        self.trial.check()

    def test_maya_restarts_and_the_game_sees_no_change(self):
        cmds.sets(cube("box"), edit=True, forceElement=material("paint"))
        cmds.instance(cmds.group("box", name="crate"))
        cmds.polyPlane(subdivisionsX=50, subdivisionsY=50)
        self.assertTrue(butai_maya.sync())
        self.engine.ask(f"assign 0 {GUID} {self.engine.nodes('box')[0]['key']}")
        cmds.setAttr("crate.translateY", 1)
        file = save(self.folder / "scene.ma")
        self.assertTrue(butai_maya.sync())
        before, files = self.engine.stats(), program.files

        program.send("kMayaExiting", None)
        self.assertEqual(program.callbacks, {})
        cmds.unloadPlugin(PLUGIN.stem)
        program.start()
        program.files = files
        cmds.loadPlugin(str(PLUGIN))
        cmds.file(file, open=True)
        butai_maya.connect(port=self.engine.port)
        self.idle_until(lambda: self.engine.stats()["updates"] > before["updates"])
        self.assertTrue(butai_maya.sync())

        self.assertEqual(self.engine.stats()["changes"], before["changes"])
        self.assertLess(butai_maya.status().bytes_sent, 5000)
        self.assertEqual(self.engine.nodes("box")[0]["materials"], [f"guid:{GUID}"])

    def test_a_material_of_the_engines_survives_a_resync_and_a_reopening(self):
        cube("box")
        self.trial.check()
        self.engine.ask(f"assign 0 {GUID} {self.engine.node('box')['key']}")
        self.idle_until(lambda: self.engine.node("box")["materials"] == [f"guid:{GUID}"])
        for action in (butai_maya.resync, butai_maya.connect, lambda: cmds.file(save(self.folder / "a.ma"), open=True)):
            action()
            cmds.move(0, 1, 0, "box.vtx[0]", relative=True)
            self.trial.check()
            self.assertEqual(self.engine.node("box")["materials"], [f"guid:{GUID}"])


class SelfTest(unittest.TestCase):
    def run_script(self, *arguments):
        environment = {**os.environ, "PYTHONPATH": str(FAKE)}
        return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)

    def test_it_passes_as_a_user_runs_it(self):
        result = self.run_script(str(PLUGIN.parents[1] / "butai_maya" / "selftest.py"))
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        self.assertIn(f"{len(CASES)} of {len(CASES)} passed", result.stdout)

    def test_it_fails_in_a_maya_that_behaves_otherwise(self):
        script = f"""
import sys
sys.path.insert(0, {str(PLUGIN.parents[1])!r})
from maya.api import OpenMaya
OpenMaya.MDagPath.isVisible = lambda path: True
from butai_maya import selftest, selftest_cases
selftest_cases.CASES[:] = [selftest_cases.hide_by_attribute_and_by_layer, selftest_cases.instance_a_group]
sys.exit(selftest.main())
"""
        result = self.run_script("-c", script)
        self.assertEqual(result.returncode, 1)
        for line in ("FAILED  hide_by", "whether |crate|box is shown: expected False", "ok      instance", "1 of 2"):
            self.assertIn(line, result.stdout)
