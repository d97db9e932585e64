"""No tick's work grows with the scene, and whatever the artist does between two ticks is safe."""

from unittest import mock

from harness import lines_run
from linked import Linked, butai_maya, cmds, program

# isort: split
from butai_maya import arrays, plugin, session
from butai_maya.selftest_cases import cube, material
from maya.api import OpenMaya as om
from simulation.polygons import plane
from test_scene import key


class Slices(Linked):
    def setUp(self):
        super().setUp()
        for module, name, value in ((session, "BUDGET", 0), (session, "_POLLING_BUDGET", 0), (arrays, "SLICE", 64)):
            patch = mock.patch.object(module, name, value)
            patch.start()
            self.addCleanup(patch.stop)

    def is_at_work(self):
        linked = plugin._loaded.session
        return linked.link.is_busy or not linked._reader.is_settled or linked._reader.news

    def longest_tick(self):
        """In lines of Python, of all the ticks that it takes to send what has changed."""
        longest = lines_run(program.idle)
        while self.is_at_work():
            longest = max(longest, lines_run(program.idle))
        return longest

    def land(self, data):
        shape = cmds.createNode("mesh", name="landShape", parent=cmds.createNode("transform", name="land"))
        cmds.setAttr(f"{shape}.inMesh", data)

    def assert_flat(self, small, large):
        self.assertEqual({name: lines for name, lines in large.items() if lines > 1.2 * small[name]}, {}, small)

    @mock.patch("butai_maya.geometry.REST", 0)
    def test_no_tick_does_more_in_a_larger_scene(self):
        def longest_ticks(count):
            cmds.file(newFile=True, force=True)
            edits = {
                "fill": lambda: cmds.group(*(cube(f"box{i}", i) for i in range(count)), name="crates"),
                "add": lambda: cube("new"),
                "undo": cmds.undo,
                "move": lambda: cmds.setAttr("crates.translateX", 1),
                "delete": lambda: cmds.delete("crates"),
            }
            longest = {name: (edit(), self.longest_tick())[1] for name, edit in edits.items()}
            self.trial.check()
            return longest

        # One batch of records is the longest step of all, and would hide any other.
        with mock.patch("butai_core.update._BATCH", 1):
            self.assert_flat(longest_ticks(8), longest_ticks(48))

    @mock.patch("butai_maya.geometry.REST", 0)
    def test_no_tick_takes_more_elements_of_a_larger_mesh(self):
        def most_elements(side):
            cmds.file(newFile=True, force=True)
            self.land(plane(side, side))
            cmds.sets("land", edit=True, forceElement=material("green"))
            cmds.sets("land.f[0:3]", edit=True, forceElement=material("red"))
            most = 0
            while not most or self.is_at_work():
                program.elements_taken = 0
                program.idle()
                most = max(most, program.elements_taken)
            self.assertEqual([count for _, count in self.trial.check()["|land"].parts], [8, 2 * side * side - 8])
            return most

        self.assertLessEqual(most_elements(30), 1.2 * most_elements(12))

    def test_points_and_normals_of_a_large_mesh_come_in_bulk_or_else_one_by_one(self):
        self.land(plane(10, 10))
        self.trial.check()
        program.mesh_calls.clear()
        cmds.move(0, 1, 0, "land.vtx[5]", relative=True)
        self.trial.check()
        self.assertEqual(program.mesh_calls["points"], 0)
        in_bulk = self.engine.geometry(self.engine.node("land")["key"])
        with mock.patch("maya.OpenMaya.MFnMesh.getRawNormals", return_value=None):
            butai_maya.resync()
            self.trial.check()
        self.assertGreater(program.mesh_calls["points"], 0)
        self.assertEqual(self.engine.geometry(self.engine.node("land")["key"]), in_bulk)

    def test_a_mesh_that_is_rebuilt_in_a_pause_is_never_read_torn(self):
        self.land(plane(6, 12))
        self.trial.check()
        watcher = plugin._loaded.session._watcher
        shape = watcher.tracker.find(om.MSelectionList().add("landShape").getDependNode(0))

        def read(first, then=None, pause=0):
            cmds.setAttr("landShape.inMesh", first)
            steps = arrays.read(shape, None, lambda: watcher.revision)
            with self.assertRaises(StopIteration) as end:
                for step in range(10**6):
                    next(steps)
                    if then and step == pause:
                        cmds.setAttr("landShape.inMesh", then)
            return end.exception.value.mesh

        # They have as many of everything, so that no count tells them apart.
        wide, deep = plane(6, 12), plane(12, 6)
        outcomes = [[read(wide), read(deep)].index(read(wide, deep, pause)) for pause in range(8)]
        self.assertEqual((outcomes[0], outcomes[-1]), (1, 0))

    def test_playback_keeps_nothing_from_arriving(self):
        program.playing = True
        key(cmds.cluster(cmds.polyPlane(name="flag")[0])[1], "translateY", 0, 1)
        frames = iter(range(10**6))

        def play():
            for _ in range(100):
                cmds.currentTime(1 + next(frames) % 7 / 7)

        heights = set()
        for _ in range(300):
            play()
            heights.update(y for _, y, _ in self.engine.shown_points())
            if len(heights) > 2:
                break
        self.assertGreater(len(heights), 2)
        self.assertEqual(len({y for _, y, _ in self.engine.shown_points()}), 1)

    def test_a_manipulator_that_goes_in_a_pause_hides_no_node(self):
        for name in "abcd":
            cube(name)
        for ticks in range(30):
            handle = cmds.createNode("manipulator")
            cmds.createNode("transform", name=f"last{ticks}")
            cmds.createNode("transform", name=f"after{ticks}")
            for _ in range(15 + 2 * ticks):
                program.idle()
            with mock.patch.object(plugin._loaded.session._watcher, "changes", mock.MagicMock()):
                cmds.delete(handle)
            self.trial.check()
            cmds.delete(f"last{ticks}")
            cmds.delete(f"after{ticks}")
