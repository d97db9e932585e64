"""The script that the add-on's page shows."""

from harness import assert_close, run_example
from studio import Studio, add, ops


class Manual(Studio):
    def test_the_example_script_moves_a_cube(self):
        ops.butai.disconnect()
        add("Cube")
        run_example("blender.md", self.engine.port)
        assert_close([max(x for x, _, _ in self.engine.shown_points())], [3], 1e-6)
