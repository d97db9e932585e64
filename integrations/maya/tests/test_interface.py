"""The render override, the option box and the menu."""

import struct
from unittest import mock

from harness import assert_close
from linked import PLUGIN, Linked, butai_maya, cmds, program

# isort: split
from butai_maya import settings
from butai_maya.core import Parameter, State
from butai_maya.selftest_cases import cube, save
from maya.api import OpenMaya as om
from maya.api import OpenMayaRender as omr

PANEL = "modelPanel4"
CAMERA = om.MMatrix((0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 50, 10, 0, 1))
# From 1 to 101, as each API has it.
OPENGL = om.MMatrix((1, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.02, -1, 0, 0, -2.02, 0))
DIRECT3D = om.MMatrix((1, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.01, -1, 0, 0, -1.01, 0))


class Drawing(Linked):
    def draw(self, size=(8, 4), projection=OPENGL, panel=PANEL):
        cmds.modelEditor(panel, edit=True, rendererOverrideName="butai")
        return program.refresh(panel, omr.MFrameContext(size, {"camera": CAMERA, "projection": projection}))

    def picture(self, size=(8, 4), **options):
        """Draws until the engine's picture of that size shows, and returns its colour and its depth."""

        def textures():
            shader = self.draw(size, **options)[0][1].get("shader")
            layers = [texture._pixels for texture in shader._textures.values()] if shader else [b""]
            return len(layers[0]) == 4 * size[0] * size[1] and layers

        return self.idle_until(textures)

    def notice(self):
        scene, (hud, _), _ = self.draw()
        self.assertEqual([isinstance(scene[0], omr.MSceneRender), "renderFilterOverride" in scene[1]], [True, False])
        manager = mock.Mock(spec=["beginDrawable", "setColor", "text2d", "endDrawable"])
        self.assertTrue(hud.hasUIDrawables())
        hud.addUIDrawables(manager, omr.MFrameContext((8, 4), {}))
        return manager.text2d.call_args[0][1]


class Viewport(Drawing):
    def test_the_picture_lies_under_mayas_own_drawing(self):
        self.assertEqual(self.notice(), "Butai: Waiting for the engine's picture")
        color, depth = self.picture()
        # The probe's red grows to the right, and its green downwards. The bottom row comes first.
        self.assertEqual([color[:4], color[-4:]], [bytes([0, 255, 128, 255]), bytes([255, 0, 128, 255])])
        self.assertEqual(depth, struct.pack("f", 0.5) * 32)
        view = self.engine.stats()["last_view"]
        assert_close(
            [view[field] for field in ("position", "forward", "near", "far")], [[50, 10, 0], [-1, 0, 0], 1, 101], 0.01
        )

        operations, (quad, overlay, _, _) = zip(*self.draw())
        for operation, kind in zip(operations, (omr.MQuadRender, omr.MSceneRender, omr.MHUDRender, omr.MPresentTarget)):
            self.assertIsInstance(operation, kind)
        self.assertTrue(quad["depthStencilStateOverride"].depthWriteEnable)
        self.assertEqual(overlay["renderFilterOverride"], omr.MSceneRender.kRenderNonShadedItems)
        self.assertEqual(overlay["clearOperation"]._mask, omr.MClearOperation.kClearNone)

    def test_direct3d_asks_for_the_same_planes(self):
        with mock.patch.object(omr.MRenderer, "drawAPIIsOpenGL", return_value=False):
            self.picture(projection=DIRECT3D)
        assert_close([self.engine.stats()["last_view"][plane] for plane in ("near", "far")], [1, 101], 0.01)

    def test_an_edit_brings_a_new_frame_and_rest_brings_none(self):
        self.picture()
        textures, refreshes = set(program.resources), program.refreshes
        for _ in range(5):
            self.picture()
        self.assertEqual([self.engine.stats()["frames"], program.refreshes], [1, refreshes])
        cube("box")
        self.idle_until(lambda: program.refreshes > refreshes)
        self.idle_until(lambda: self.picture() and program.refreshes > refreshes + 1)
        self.picture()
        self.assertEqual([self.engine.stats()["frames"], program.resources], [2, textures])

    def test_panels_come_resize_and_go(self):
        for panel, size in ((PANEL, (8, 4)), ("modelPanel1", (3, 3)), (PANEL, (16, 9))):
            self.picture(size, panel=panel)
        program.idle()
        self.assertEqual([len(program.resources), program.panels[PANEL]["cmEnabled"]], [6, False])
        cmds.modelEditor(PANEL, edit=True, rendererOverrideName="")
        del program.panels["modelPanel1"]
        program.idle()
        self.assertEqual([len(program.resources), program.panels[PANEL]["cmEnabled"]], [2, True])

    def test_disconnecting_gives_the_panel_back(self):
        self.picture()
        program.idle()
        butai_maya.disconnect()
        self.assertEqual([self.notice(), program.panels[PANEL]["cmEnabled"]], ["Butai: Not connected", True])

    def test_a_maya_that_cannot_update_a_texture_gets_new_ones(self):
        self.picture()
        textures = set(program.resources)
        self.engine.ask("redraw")
        with mock.patch.object(omr.MTexture, "update", side_effect=TypeError):
            self.idle_until(lambda: self.picture() and program.resources != textures)
        self.assertEqual(len(program.resources), len(textures))

    def test_a_maya_that_cannot_show_it_says_so_and_stays_linked(self):
        with mock.patch.object(omr.MShaderManager, "getEffectsFileShader", return_value=None), mock.patch("sys.stderr"):
            self.idle_until(lambda: "cannot be shown: Maya has no effect" in self.notice())
        cube("box")
        self.trial.check()


class EngineWithoutPictures(Drawing):
    engine_options = {"frames": False}

    def test_maya_draws_instead(self):
        self.assertEqual(self.notice(), "Butai: This engine sends no pictures")


def controls(kind):
    return [flags for flags in program.controls.values() if flags["kind"] == kind]


def press(kind, label):
    next(flags for flags in controls(kind) if flags["label"] == label)["command"](False)


class Settings(Linked):
    def test_linking_alone_leaves_the_scene_as_it_is(self):
        self.assertEqual([cmds.ls(type="network"), program.undo_queue], [[], []])

    def test_the_option_box_has_the_engines_parameters(self):
        defaults = self.look().settings
        program.procedures["butaiOptionBox"]()
        names = [flags["attribute"].partition(".")[2] for flags in controls("attrControlGrp")]
        declared = ("fxaa", "exposure", "bloom", "samples", "tint", "quality")
        self.assertEqual(names, ["butaiExclude", "butaiMaxTriangles", *(f"butai_{name}" for name in declared)])
        self.assertIn("Connected to", controls("text")[0]["label"])
        self.assertEqual([self.trial.mirror().settings, len(program.undo_queue)], [defaults, 1])

        values = {"fxaa": False, "exposure": -1.5, "bloom": True, "samples": 8, "tint": [1, 0.5, 0], "quality": "high"}
        for name, value in values.items():
            butai_maya.set_parameter(name, value)
        got = self.trial.mirror().settings
        assert_close(got.pop("tint"), values.pop("tint"))
        self.assertEqual(got, values)
        cmds.rename("butaiSettings", "renamed")
        cmds.setAttr("renamed.butai_samples", 2)
        self.assertEqual(self.trial.mirror().settings["samples"], 2)
        cmds.delete("renamed")
        self.assertEqual(self.trial.mirror().settings, defaults)

    def test_wrong_values_are_refused(self):
        self.assertRaisesRegex(
            ValueError, "no parameter 'fog'; it has fxaa, exposure", butai_maya.set_parameter, "fog", 1
        )
        self.assertRaisesRegex(ValueError, "one of low, high", butai_maya.set_parameter, "quality", "best")
        self.assertRaises(RuntimeError, butai_maya.set_parameter, "samples", 99)

    def test_a_referenced_files_settings_are_not_this_scenes(self):
        butai_maya.set_parameter("exposure", 3)
        file = save(self.folder / "prop.ma")
        cmds.file(newFile=True)
        cmds.file(file, reference=True, namespace="prop")
        self.assertEqual(self.trial.mirror().settings["exposure"], 0)

    def test_another_engine_may_declare_a_name_otherwise(self):
        first = Parameter("sky mode", "Sky", "choice", "a:b", choices=("a:b", "c=d"))
        node = settings.create([first])
        settings.set_value(node, first, "c=d")
        reordered = first._replace(choices=("c=d", "new", "a:b"))
        self.assertEqual(settings.values(node, [reordered]), {"sky mode": "c=d"})
        self.assertEqual(settings.values(settings.create([reordered]), [reordered]), {"sky mode": "c=d"})
        number = Parameter("sky mode", "Sky", "float", 0.5, 0, 1)
        self.assertEqual(settings.values(node, [number]), {})
        settings.create([number])
        settings.set_value(settings.create([number._replace(max=9)]), number, 7)
        self.assertEqual(settings.values(node, [number]), {"sky mode": 7})

    def test_the_menu_and_the_buttons(self):
        cmds.unloadPlugin("butai_live_link")
        cmds.loadPlugin(str(PLUGIN))
        press("menuItem", "Settings...")
        self.assertEqual([len(controls("attrControlGrp")), controls("text")[0]["label"]], [4, "Not connected"])
        press("button", "Connect")
        self.idle_until(lambda: len(controls("attrControlGrp")) == 8)
        cube("box")
        press("menuItem", "Resynchronise")
        self.trial.check()
        press("menuItem", "Status")
        self.assertRegex(program.messages[-1][1], r"^Connected to .*\nNodes: 1\. Sent: 0\.0 MB")
        press("button", "Disconnect")
        self.assertEqual([butai_maya.status().state, program.callbacks], [State.OFF, {}])
        press("menuItem", "Connect")
        cmds.file(newFile=True)
        self.assertEqual([controls("window"), self.trial.check(), cmds.ls(type="network")], [[], {}, []])
