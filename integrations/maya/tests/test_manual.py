"""The script that the plug-in's page shows."""

from harness import run_example
from linked import Linked, butai_maya


class Manual(Linked):
    def test_the_example_script_sets_a_parameter(self):
        butai_maya.disconnect()
        run_example("maya.md", self.engine.port)
        self.assertEqual(self.engine.mirror()["settings"]["exposure"], 1.5)
