"""Loading, settings, commands and pictures."""

import subprocess
import sys
import threading
import unittest

import bpy
from harness import Engine, assert_close, wait_until
from studio import Studio, add, disable, ops


class Addon(Studio):
    def test_unloading_leaves_nothing(self):
        add("Cube")
        self.check()
        disable()
        lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        handlers = [handler for handlers in lists if isinstance(handlers, list) for handler in handlers]
        self.assertEqual([handler for handler in handlers if handler.__module__.startswith("butai")], [])
        self.assertFalse(bpy.app.timers.is_registered(self.addon.session._on_timer))
        self.assertEqual([name for name in [*dir(bpy.types), *dir(bpy.context.scene)] if "butai" in name.lower()], [])
        self.assertFalse(any("BUTAI" in getattr(it, "COMPAT_ENGINES", ()) for it in bpy.types.Panel.__subclasses__()))
        self.assertEqual([thread for thread in threading.enumerate() if thread.name.startswith("Butai")], [])
        wait_until(lambda: not self.engine.stats()["connected"])

    @unittest.skipIf(bpy.app.binary_path, "only Blender as a Python module can hang so")
    def test_a_script_that_never_disconnects_still_ends(self):
        script = "import bpy, addon_utils; addon_utils.enable('butai_blender'); bpy.ops.butai.connect(port={})"
        subprocess.run([sys.executable, "-c", script.format(self.engine.port)], timeout=120, check=True)
        self.assertIn("Cube", self.engine.paths())

    def test_the_engines_parameters_are_set_here_and_saved_with_the_scene(self):
        chosen = bpy.context.scene.butai_engine
        chosen.fxaa, chosen.exposure, chosen.samples, chosen.quality, chosen.tint = False, 1.5, 99, "high", (1, 0, 0)
        expected = {"fxaa": False, "exposure": 1.5, "bloom": False, "samples": 16, "quality": "high", "tint": [1, 0, 0]}
        self.assertEqual(self.check()["settings"], expected)
        file = str(self.folder / "scene.blend")
        ops.wm.save_as_mainfile(filepath=file)
        ops.wm.read_homefile(use_empty=True)
        self.assertEqual(self.check()["settings"]["samples"], 4)
        ops.wm.open_mainfile(filepath=file)
        self.assertEqual(self.check()["settings"], expected)

    def test_the_address_comes_from_the_preferences_and_a_refusal_is_reported(self):
        with Engine(token="secret") as engine:
            preferences = bpy.context.preferences.addons["butai_blender"].preferences
            preferences.port = engine.port
            with self.assertRaisesRegex(RuntimeError, "token"):
                ops.butai.connect()
            preferences.token = "secret"
            ops.butai.connect()
            self.assertEqual(engine.stats()["client"], f"Blender {bpy.app.version_string}")

    def test_disconnecting_in_a_script_sends_the_last_edits(self):
        add("Cube")
        ops.butai.disconnect()
        self.assertEqual(self.engine.paths(), ["Cube"])
        with self.assertRaisesRegex(RuntimeError, "Not connected"):
            ops.butai.sync()

    def test_every_level_of_a_frame_comes_back_through_the_standard_view(self):
        floats = self.addon.viewport.linear_floats(memoryview(bytes(level for level in range(256) for _ in "rgba")))
        shown = [255 * (12.92 * it if it <= 0.0031308 else 1.055 * it ** (1 / 2.4) - 0.055) for it in floats[::4]]
        assert_close(shown, range(256), 0.4)
        self.assertEqual(set(floats[3::4]), {1.0})

    def test_the_render_engine_can_be_chosen(self):
        ops.butai.show_frames()
        scene = bpy.context.scene
        self.assertEqual((scene.render.engine, scene.view_settings.view_transform), ("BUTAI", "Standard"))
