"""What each test starts from: the fake Maya, with the plug-in loaded and linked to the real engine."""

import sys
import tempfile
import unittest
from pathlib import Path

FAKE = Path(__file__).parent / "fake"
PLUGIN = Path(__file__).parents[1] / "plug-ins" / "butai_live_link.py"
sys.path.insert(0, str(FAKE))

import butai_maya  # noqa: E402
from butai_maya.selftest_trial import Mirror, Seen, Trial  # noqa: E402
from harness import Engine, wait_until  # noqa: E402
from maya import cmds  # noqa: E402
from simulation.program import program  # noqa: E402

__all__ = ["FAKE", "PLUGIN", "Linked", "butai_maya", "cmds", "program"]


class Linked(unittest.TestCase):
    engine_options = {}

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.engine = Engine("maya", [self.folder], **self.engine_options)
        self.addCleanup(self.engine.stop)
        program.start()
        cmds.loadPlugin(str(PLUGIN))
        self.addCleanup(self.unload)
        butai_maya.connect(port=self.engine.port, token=self.engine_options.get("token", ""))
        self.trial = Trial(self.look, self.folder)
        self.trial.check()

    def unload(self):
        """Every test ends by showing that nothing is left behind."""
        if program.plugins:
            cmds.unloadPlugin(PLUGIN.stem)
        self.assertEqual(
            [program.callbacks, program.resources, program.overrides, program.controls], [{}, set(), {}, {}]
        )
        self.assertEqual(self.engine.stats()["errors"], self.engine_errors)

    engine_errors = []

    def idle_until(self, condition):
        """Only Maya's timer drives the link."""
        return wait_until(condition, program.idle)

    def warnings(self):
        self.trial.mirror()
        return "\n".join(butai_maya.status().warnings)

    def look(self):
        mirror = self.engine.mirror()
        paths, nodes = {None: ""}, {}
        for node in mirror["nodes"]:
            path = paths[node["key"]] = f"{paths[node['parent']]}|{node['name']}"
            self.assertNotIn(path, nodes)
            nodes[path] = Seen(node["id"], node["shown"], node["mesh"], [], [], [])
            if node["mesh"]:
                geometry = self.engine.geometry(node["key"])
                parts = zip(map(mirror["materials"].get, node["materials"]), mirror["meshes"][node["mesh"]]["parts"])
                frames = list(zip(geometry["normals"], geometry["tangents"] or ()))
                nodes[path] = nodes[path]._replace(points=geometry["positions"], parts=list(parts), frames=frames)
        return Mirror(nodes, mirror["materials"], mirror["textures"], mirror["settings"], mirror["time"]["frame"])
