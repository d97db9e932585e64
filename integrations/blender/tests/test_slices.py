"""No tick's work grows with the scene, and whatever the artist does between two ticks is safe."""

import gc
import os
import types

import bpy
from harness import assert_close, lines_run, wait_until
from studio import Studio, add, collect, instance, ops, paint
from test_random_edits import Artist


class Slices(Studio):
    def step(self):
        """The shortest tick there is."""
        self.addon.session.tick(budget=0)

    def longest_tick(self):
        """In lines of Python, of all the ticks that it takes to send what has changed."""
        bpy.context.view_layer.update()
        longest = lines_run(self.step)
        while self.link.is_busy:
            longest = max(longest, lines_run(self.step))
        self.assertEqual(self.sync(), 0)
        return longest

    def crowd(self, count):
        """Objects with meshes of their own, half of them children, and as many instances."""
        first = add("First")
        paint(first, "Paint")
        made = [first]
        for number in range(count):
            made.append(bpy.data.objects.new(f"Crate{number}", first.data.copy()))
            made[-1].location, made[-1].parent = (number, 0, 0), first if number % 2 else None
        instance("Copy", collect("Crowd", *made, in_scene=True))
        return made

    def held_blocks(self):
        """Blender's own data that can be reached from the add-on's state."""
        seen, waiting, held = set(), [self.addon.session.host], []
        while waiting:
            value = waiting.pop()
            if id(value) in seen or isinstance(value, type | types.ModuleType):
                continue
            seen.add(id(value))
            if type(value).__name__.startswith("bpy_") or isinstance(value, bpy.types.bpy_struct):
                held.append(type(value))
            elif isinstance(value, types.FunctionType):
                waiting += value.__closure__ or ()
            elif not (isinstance(value, dict) and "__builtins__" in value):
                waiting += gc.get_referents(value)
        return held

    def test_no_tick_does_more_in_a_larger_scene(self):
        def longest_ticks(count):
            ops.wm.read_homefile(use_empty=True)
            self.sync()
            made = self.crowd(count)
            edits = {
                "fill": lambda: None,
                "add": lambda: add("New"),
                "hide": lambda: made[3].hide_set(True),
                "rename": lambda: setattr(made[4], "name", "Other"),
                "move all": lambda: [setattr(item.location, "z", 1) for item in made],
                "delete": lambda: bpy.data.batch_remove(made[count // 2 :]),
                "undo": self.link.mark_all,
            }
            longest = {name: (edit(), self.longest_tick())[1] for name, edit in edits.items()}
            self.check()
            return longest

        small, large = longest_ticks(140), longest_ticks(420)
        self.assertEqual({name: lines for name, lines in large.items() if lines > 1.3 * small[name]}, {}, small)

    def test_a_painted_image_is_encoded_over_many_ticks_as_it_was_at_the_first(self):
        material, shader = paint(add("Cube"), "Paint")
        node = material.node_tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new("Canvas", 512, 512)
        material.node_tree.links.new(node.outputs[0], shader.inputs["Base Color"])
        self.sync()
        self.link.mark_texture("Canvas")
        before, ticks = self.link.status.bytes_sent, 0
        while not ticks or self.link.is_busy:
            self.step()
            ticks += 1
            if ticks == 10:
                bpy.data.images.remove(node.image)
        self.assertGreater(ticks, 30)
        self.assertEqual(self.link.status.bytes_sent, before)

    def test_playback_keeps_no_update_from_ending(self):
        made = self.crowd(100)
        for frame, height in ((1, 0), (1000, 999)):
            made[0].location.z = height
            made[0].keyframe_insert("location", frame=frame)
        ops.object.text_add()
        frames = iter(range(1, 10**6))

        def play():
            bpy.context.scene.frame_set(next(frames))
            for _ in range(20):
                self.step()

        wait_until(lambda: self.engine.nodes("First") and self.engine.nodes("First")[0]["position"][2] > 0.1, play)
        self.assertEqual(len(self.engine.nodes("Crate99")), 2)
        self.assertIsNotNone(self.engine.node("Text")["mesh"])
        self.check()

    def test_objects_that_swap_places_in_a_pause_make_no_cycle(self):
        for ticks in range(12):
            ops.wm.read_homefile(use_empty=True)
            upper = add("B", location=(1, 0, 0))
            lower = add("A", parent=upper, location=(0, 2, 0))
            for _ in range(ticks):
                self.step()
            lower.parent, upper.parent = None, lower
            self.check()
            assert_close(self.engine.node("B")["position"], [1, 2, 0])

    def test_edits_undo_and_opening_may_come_between_any_two_ticks(self):
        for seed in map(int, os.environ.get("BUTAI_SEEDS", "3").split(",")):
            artist, history = Artist(seed), []
            for _ in range(40):
                for _ in range(4):
                    history.append(artist.edit())
                    for _ in range(artist.random.randrange(80)):
                        self.step()
                    self.assertEqual(self.held_blocks(), [])
                with self.subTest(seed=seed, after=history[-8:]):
                    self.check()
            self.link.mark_all()
            for _ in range(10):
                self.step()
            self.assertEqual(self.engine.stats()["errors"], [])
        ops.wm.read_homefile(use_empty=True)
        self.assertEqual(self.check()["nodes"], [])
