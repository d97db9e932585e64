"""Custom properties arrive as components."""

import math

import bpy
from harness import assert_close, wait_until
from studio import Studio, add, collect, instance


class Properties(Studio):
    def components(self, name="Gate"):
        self.sync()
        return self.engine.node(name)["components"]

    def test_each_kind_of_value_and_each_way_to_name_a_component(self):
        gate, key = add("Gate"), add("Key", "empty")
        gate["Door.speed"], gate["Door.latch.turns"], gate["health"], gate["Marker"] = 2.5, 3, 7, {}
        gate["Door"] = {"sign": "出口", "key": key, "axis": (0.0, 0.0, 1.0), "latch": {"code": [1, 2]}, "locked": True}
        gate["rows"] = [{"to": key}]
        for name, subtype in (("tint", "COLOR"), ("paint", "COLOR_GAMMA")):
            gate[f"Lamp.{name}"] = (1.0, 0.5, 0.0)
            gate.id_properties_ui(f"Lamp.{name}").update(subtype=subtype)
        found = self.components()
        lamp = found.pop("Lamp")
        assert_close(
            [[float(it) for it in lamp[name].values()] for name in ("tint", "paint")],
            [[1, 0.7354, 0, 1], [1, 0.5, 0, 1]],
        )
        door = {"speed": "2.5", "latch": {"turns": "3", "code": ["1", "2"]}, "sign": "出口", "locked": "1"}
        door.update(key={"node": "Key"}, axis={"x": "0", "y": "0", "z": "1"})
        loose = {"health": "7", "rows": [{"to": {"node": "Key"}}]}
        self.assertEqual(found, {"Door": door, "Marker": {}, "Properties": loose})
        self.assertEqual(self.link.status.warnings, ())

    def test_edits_arrive_though_blender_reports_none(self):
        gate = add("Gate")
        gate["Door.speed"] = 1
        self.sync()
        before = self.counts()
        gate["Door.speed"] = 2
        self.assertEqual(self.components(), {"Door": {"speed": "2"}})
        self.assertEqual(self.counts(), (before[0] + 1, before[1]))
        del gate["Door.speed"]
        wait_until(lambda: not self.engine.node("Gate")["components"], self.addon.session.tick)

    def test_keys_and_instances(self):
        gate = add("Gate")
        for frame in (1, 11):
            gate["open"] = float(frame)
            gate.keyframe_insert('["open"]', frame=frame)
        bpy.context.scene.frame_set(6)
        self.assertEqual(self.components(), {"Properties": {"open": "6"}})
        instance("Copy", collect("Kit", add("Chest")))
        self.sync()
        bpy.data.objects["Chest"]["Loot.gold"] = 5
        self.assertEqual(self.components("Chest"), {"Loot": {"gold": "5"}})

    def test_bookkeeping_is_left_out_and_a_loss_is_said(self):
        bpy.types.Object.other_add_on = bpy.props.IntProperty()
        self.addCleanup(delattr, bpy.types.Object, "other_add_on")
        gate = add("Gate")
        gate.other_add_on, gate["_RNA_UI"], gate["cycles_visibility"] = 3, {}, {"camera": 1}
        self.assertEqual((self.components(), self.link.status.warnings), ({}, ()))

        gate["look"], gate["far"], gate["raw"] = bpy.data.materials.new("Paint"), math.inf, b"\0"
        gate["a?"], gate["Door"], gate["Door.speed"], gate.data["lod"] = 1, {"speed": 1}, 2, 0
        self.assertEqual(self.components(), {"Door": {"speed": "1"}, "Properties": {}})
        for name in ("look", "far", "raw", "Properties.a?", "Door.speed", "lod"):
            self.assertIn(f"`{name}` is left out", " ".join(self.link.status.warnings))
