"""Shading networks as the engine gets them."""

from harness import assert_close
from linked import Linked, cmds, program

# isort: split
from butai_maya.selftest_cases import cube, file_texture, material


class Materials(Linked):
    def shade(self, kind, **values):
        if not cmds.objExists("box"):
            cube("box")
        for node in filter(cmds.objExists, ("paint", "paintSG")):
            cmds.delete(node)
        cmds.sets("box", edit=True, forceElement=material("paint", kind))
        self.trial.check()
        self.set("paint", **values)
        return self.paint()

    def set(self, node, **values):
        for name, value in values.items():
            cmds.setAttr(f"{node}.{name}", value, type="string" if isinstance(value, str) else None)

    def paint(self):
        return self.trial.check()["|box"].parts[0][0]

    def plug_in(self, name, output, destination):
        cmds.connectAttr(f"{file_texture(name, self.folder / f'{name}.png')}.{output}", destination)

    def texture(self, role):
        key = self.paint()["maps"][role]["texture"]
        return self.look().textures[key]

    def test_each_kind_of_shader(self):
        def numbers(paint):
            return [paint[field] for field in ("base_color", "metallic", "roughness", "emission")]

        paint = self.shade("standardSurface", base=0.5, metalness=1, emission=2, transmission=0.75)
        assert_close(numbers(paint), [[0.4, 0.4, 0.4, 0.25], 1, 0.4, [2, 2, 2]])
        self.assertEqual(paint["transparency"], "blend")
        paint = self.shade("openPBRSurface", baseMetalness=0.5, emissionLuminance=500)
        assert_close(numbers(paint), [[0.8, 0.8, 0.8, 1], 0.5, 0.3, [0.5, 0.5, 0.5]])
        self.assertEqual(paint["transparency"], "opaque")
        cmds.addAttr("paint", longName="emissionWeight", attributeType="double")
        assert_close(self.paint()["emission"], [0, 0, 0])
        paint = self.shade("blinn", incandescence=(1, 0, 0), transparency=(0.5, 0.5, 0.5))
        assert_close(numbers(paint), [[0.4, 0.4, 0.4, 0.5], 0, 0.3, [1, 0, 0]])
        assert_close(self.shade("phong", cosinePower=30)["roughness"], 0.5)
        paint = self.shade("surfaceShader", outColor=(0, 1, 0))
        self.assertEqual([paint["base_color"], paint["unlit"]], [[0, 1, 0, 1], True])
        self.assertEqual(self.warnings(), "")

    def test_a_shader_is_renamed_replaced_and_deleted(self):
        self.shade("lambert")
        cmds.rename("paint", "varnish")
        self.assertEqual(self.paint()["name"], "varnish")
        cmds.connectAttr(f"{cmds.shadingNode('rampShader', name='toon')}.outColor", "paintSG.surfaceShader", force=True)
        self.assertEqual(
            [self.paint()["name"], self.warnings()],
            ["toon", "toon is sent as plain grey: the link cannot read a rampShader."],
        )
        cmds.delete("toon")
        self.assertEqual([self.paint()["name"], self.warnings()], ["paintSG", ""])

    def test_maps_and_their_colour_spaces(self):
        self.shade("standardSurface")
        self.plug_in("wood", "outColor", "paint.baseColor")
        for destination in ("specularRoughness", "opacityR"):
            cmds.connectAttr("wood.outAlpha", f"paint.{destination}")
        self.set("wood", colorGain=(1, 0.5, 1), filterType=0)
        paint = self.paint()
        assert_close([paint["base_color"], paint["roughness"]], [[1, 0.5, 1, 1], 1])
        self.assertEqual(paint["transparency"], "blend")
        self.assertEqual([self.texture(role)["srgb"] for role in ("base", "roughness")], [True, False])
        self.assertEqual([self.texture("base")[field] for field in ("nearest", "problem")], [True, None])
        self.set("wood", colorSpace="Raw")
        self.assertFalse(self.texture("base")["srgb"])

    def test_paths_in_the_project_and_of_sequences(self):
        program.project = str(self.folder)
        self.shade("lambert")
        self.plug_in("fire", "outColor", "paint.color")
        (self.folder / "fire.png").rename(self.folder / "fire2.0012.png")
        self.set("fire", fileTextureName="fire2.0001.png", useFrameExtension=True, frameExtension=10, frameOffset=2)
        self.assertEqual(
            [self.texture("base")[it] for it in ("path", "problem")], [str(self.folder / "fire2.0012.png"), None]
        )
        self.set("fire", frameExtension=11)
        self.assertIn("fire2.0013.png", self.warnings())

    def test_placement(self):
        self.shade("lambert")
        self.plug_in("wood", "outColor", "paint.color")
        self.set("woodPlace", rotateUV=90, offset=(0.25, 0), wrapU=False)
        assert_close(self.paint()["maps"]["base"]["transform"], [[0, 1], [-1, 0], [1, 0.25]])
        self.assertEqual(self.texture("base")["wrap"], ["clamp", "repeat"])
        self.set("woodPlace", rotateUV=0, coverage=(0.5, 1), translateFrame=(0.5, 0))
        assert_close(self.paint()["maps"]["base"]["transform"], [[2, 0], [0, 1], [-0.75, 0]])

    def test_a_normal_map_on_a_second_uv_set(self):
        self.shade("lambert")
        cmds.delete("box", constructionHistory=True)
        data = program.node("boxShape").values["inMesh"]
        cmds.setAttr("boxShape.inMesh", data._replace(uv_sets=(("map1", ()), ("detail", data.uvs("")))))
        bump, chooser = cmds.shadingNode("bump2d"), cmds.shadingNode("uvChooser")
        cmds.connectAttr(f"{bump}.outNormal", "paint.normalCamera")
        self.plug_in("bumps", "outAlpha", f"{bump}.bumpValue")
        self.assertIn("only a file of tangent-space normals", self.warnings())
        self.set(bump, bumpInterp=1, bumpDepth=0.5)
        cmds.connectAttr("boxShape.uvSet[1].uvSetName", f"{chooser}.uvSets[0]")
        cmds.connectAttr(f"{chooser}.outUv", "bumpsPlace.uvCoord")
        paint = self.paint()
        self.assertEqual([paint["maps"]["normal"]["uv_set"], paint["normal_scale"], self.warnings()], [1, 0.5, ""])
        assert_close([t for n, t in self.look().nodes["|box"].frames if n[2] > 0.9], [[1, 0, 0, 1]] * 4)

    def test_a_shader_that_lacks_an_attribute_costs_only_itself(self):
        self.shade("standardSurface")
        del program.node("paint").values["metalness"]
        self.set("paint", base=0.5)
        self.assertRegex(self.warnings(), "paint is sent as plain grey: .*no metalness")

    def test_what_is_lost_is_said(self):
        self.shade("lambert")
        cmds.connectAttr(f"{cmds.shadingNode('checker', name='squares')}.outColor", "paint.color")
        self.plug_in("mask", "outColor", "paint.transparency")
        self.set("mask", uvTilingMode=3)
        for words in ("without squares's pattern", "paint.transparency may not show", "mask has UV tiles"):
            self.assertIn(words, self.warnings())
        cmds.delete("box")
        self.assertEqual(self.warnings(), "")

    def test_so_are_layers_displacement_and_changes_to_an_image(self):
        self.shade("standardSurface", coat=0.5)
        cmds.connectAttr(f"{cmds.shadingNode('checker')}.outColor", "paintSG.displacementShader")
        self.plug_in("wood", "outColor", "paint.baseColor")
        self.set("wood", colorOffset=(0, 0.5, 0))
        self.set("woodPlace", stagger=True)
        lost = [line.partition(" is not sent")[0] for line in self.warnings().splitlines()]
        self.assertEqual(lost, ["paint.coat", "paintSG.displacementShader", "wood.colorOffset", "woodPlace.stagger"])
