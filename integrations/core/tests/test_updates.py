"""What is sent, and what is spared."""

import math
import tempfile
from array import array
from pathlib import Path

from butai_core import Attribute, Map, Material, Mesh, Node, Space, Texture
from harness import assert_close, assert_same_points, lines_run, wait_until
from sketch import Linked, moved, triangle


def strip(count, height=1.0):
    positions = array("f", [part for at in range(count) for part in (at, 0, 0, at + 1, 0, 0, at, height, 0)])
    indices = array("I", range(3 * count))
    uvs = Attribute(array("f", range(6 * count)))
    return Mesh("Strip", positions, indices, indices, uv_sets=(uvs,))


class Updates(Linked):
    def test_saying_the_same_again_sends_nothing(self):
        self.host.meshes["m"] = triangle()
        self.host.nodes["a"] = Node("A", mesh="m")
        self.start()
        self.link.mark("a")
        self.link.mark_mesh("m")
        self.assertEqual(self.sync(), 0)
        self.link.mark_all()
        self.assertEqual(self.sync(), 0)
        self.assertEqual(self.host.reads, ["m"] * 3)

    def test_a_deformation_sends_only_positions_and_can_be_taken_back(self):
        self.host.meshes["m"] = strip(1000)
        self.host.nodes["a"] = Node("A", mesh="m")
        self.start()
        for height in (2.0, 1.0):
            self.host.meshes["m"] = strip(1000, height)
            self.link.mark_mesh("m")
            self.assertAlmostEqual(self.sync(), 36_000, delta=700)
            self.assertEqual(max(y for _, y, _ in self.engine.shown_points()), height)

    def test_a_borrowed_buffer_may_be_overwritten(self):
        mesh = self.host.meshes["m"] = triangle()
        self.host.nodes["a"] = Node("A", mesh="m")
        self.start()
        mesh.positions[7] = 5.0
        self.link.mark_mesh("m")
        self.sync()
        assert_same_points(self.engine.shown_points(), [(0, 0, 0), (1, 0, 0), (0, 5, 0)])

    def test_a_subtree_goes_with_its_root_and_takes_what_only_it_used(self):
        self.host.meshes.update(m=triangle(), n=triangle(2))
        self.host.materials["paint"] = Material("Paint", maps={"base": Map("t")})
        self.host.textures["t"] = Texture("T", data=b"image")
        self.host.nodes.update(
            a=Node("A"), b=Node("B", "a", mesh="m"), c=Node("C", "b", mesh="n", materials=("paint",)), d=Node("D", "b")
        )
        self.start()
        del self.host.nodes["a"]
        self.link.mark("a")
        self.put("d", Node("D", mesh="m"))
        self.sync()
        mirror = self.engine.mirror()
        self.assertEqual(self.engine.paths(), ["D"])
        self.assertEqual([list(mirror[table]) for table in ("meshes", "materials", "textures")], [["m"], [], []])
        self.put("e", Node("E", mesh="n", materials=("paint",)))
        self.sync()
        self.assertEqual(self.engine.mirror()["textures"]["t"]["bytes"], 5)

    def test_a_mesh_that_cannot_be_read_is_a_warning_until_it_can(self):
        self.host.meshes["m"] = OSError("it is locked")
        self.host.nodes["a"] = Node("A", mesh="m", materials=("gone",))
        self.start()
        self.assertIsNone(self.engine.node("A")["mesh"])
        self.assertEqual(self.link.status.warnings, ("The mesh `m` is left out: it is locked",))
        self.host.meshes["m"] = triangle()
        self.link.mark_mesh("m")
        self.sync()
        self.assertEqual((self.engine.node("A")["mesh"], self.engine.node("A")["materials"]), ("m", [None]))
        self.assertEqual(self.link.status.warnings, ())

    def test_no_tick_does_more_in_a_larger_scene_and_the_engine_gets_it_at_once(self):
        def longest_tick():
            longest, before = lines_run(lambda: self.link.tick(0)), self.link.status.bytes_sent
            while self.link.is_busy:
                longest = max(longest, lines_run(lambda: self.link.tick(0)))
            self.assertGreater(self.link.status.bytes_sent, before)
            self.assertEqual(self.sync(), 0)
            return longest

        def fill_and_empty(count):
            for number in range(count):
                self.host.meshes[str(number)] = triangle(number)
                self.put(str(number), Node("N", "0" if number else None, mesh=str(number)))
            updates = self.engine.stats()["updates"]
            filling = longest_tick()
            self.assertEqual((len(self.engine.paths()), self.engine.stats()["updates"]), (count, updates + 1))
            self.host.nodes.clear()
            self.link.mark_all()
            return filling, longest_tick()

        self.start()
        assert_close(fill_and_empty(100), fill_and_empty(1000), 5)

    def test_a_large_array_is_hashed_over_many_ticks(self):
        self.start()
        self.host.meshes["m"] = triangle()._replace(positions=array("f", [0]) * (3 << 20))
        self.put("a", Node("A", mesh="m"))
        wait_until(lambda: self.host.reads, lambda: self.link.tick(0))
        for _ in range(10):
            self.link.tick(0)
        self.assertLess(self.link.status.bytes_sent, 1000)
        self.assertGreater(self.sync(), 12 << 20)

    def test_a_read_of_a_file_that_has_been_closed_is_never_sent(self):
        self.start()
        self.host.meshes["m"] = triangle()
        for ticks in range(1, 10):
            for id in "abc":
                self.put(id, Node(id, mesh="m"))
            for _ in range(ticks):
                self.link.tick(0)
            self.host.nodes = {}
            self.link.mark_all()
            self.sync()
            self.assertEqual(self.engine.stats()["changes"], 0)

    def test_a_slow_engine_gets_only_the_newest_state(self):
        self.start()
        self.engine.ask("pause")
        before = self.link.status.bytes_sent
        for step in range(500):
            self.put("a", Node("A", matrix=moved(step)))
            self.link.tick()
        self.assertFalse(self.link.sync(timeout=0.05))
        self.engine.ask("resume")
        self.sync()
        self.assertEqual(self.engine.node("A")["position"], [499, 0, 0])
        self.assertLess(self.link.status.bytes_sent - before, 500)

    def test_a_new_unit_rescales_without_resending_arrays(self):
        self.host.meshes["m"] = strip(1000)
        self.host.nodes["a"] = Node("A", matrix=moved(3), mesh="m")
        self.start()
        self.host.space = Space("z", "-y", 0.5)
        self.link.mark("a")
        self.assertLess(self.sync(), 2000)
        assert_close(self.engine.node("A")["position"], [1.5, 0, 0])

    def test_what_json_cannot_hold_does_not_end_the_link(self):
        self.host.nodes["a"] = Node("舞台\udc80", matrix=moved(math.nan))
        self.start()
        self.assertEqual(self.engine.node("舞台?")["position"], [0, 0, 0])
        self.assertIn("not finite", self.link.status.warnings[0])

    def test_a_file_that_the_engine_may_not_read_is_sent_and_watched(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        inside, outside = Path(folder.name, "game/a.png"), Path(folder.name, "game.png")
        inside.parent.mkdir()
        inside.write_bytes(bytes(50_000))
        self.host.meshes["m"] = triangle()
        self.host.textures.update(a=Texture("A", str(inside)), b=Texture("B", str(outside)))
        self.host.materials["paint"] = Material("Paint", maps={"base": Map("a"), "normal": Map("b")})
        self.host.nodes["a"] = Node("A", mesh="m", materials=("paint",))
        self.start(folders=[inside.parent])

        def sizes():
            return {id: texture["bytes"] for id, texture in self.engine.mirror()["textures"].items()}

        self.assertEqual(sizes(), {"a": 50_000})
        self.assertLess(self.link.status.bytes_sent, 5000)
        self.assertIn("there is no file", self.link.status.warnings[0])
        outside.write_bytes(b"first")
        self.sync()
        self.assertEqual((sizes()["b"], self.link.status.warnings), (5, ()))
        self.assertEqual(self.engine.mirror()["materials"]["paint"]["maps"]["normal"]["texture"], "b")
        outside.write_bytes(b"the second")
        wait_until(lambda: sizes()["b"] == 10, self.link.tick)
