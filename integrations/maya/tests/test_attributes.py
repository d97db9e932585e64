"""Extra attributes arrive as components."""

from linked import Linked, cmds

# isort: split
from butai_maya.selftest_cases import cube


class Attributes(Linked):
    def add(self, name, kind, value=None, node="gate", **flags):
        flags["dataType" if kind in ("string", "matrix") else "attributeType"] = kind
        cmds.addAttr(node, longName=name, **flags)
        for part in ("RGB" if flags.get("usedAsColor") else "XYZ") if kind in ("float3", "double3") else ():
            cmds.addAttr(node, longName=name + part, attributeType=kind[:-1], parent=name)
        if value is not None:
            cmds.setAttr(f"{node}.{name}", value, type="string" if kind == "string" else None)

    def components(self):
        self.trial.check()
        return self.engine.node("gate")["components"]

    def test_each_kind_of_value_and_each_way_to_name_a_component(self):
        cube("gate")
        self.add("Door__speed", "double", 2.5)
        self.add("Door__locked", "bool", True)
        self.add("Door__kind", "enum", 1, enumName="Hinged:Sliding")
        self.add("Door__axis", "double3", (0, 0, 1))
        self.add("Door__key", "message")
        self.add("Lift", "compound", numberOfChildren=2)
        self.add("Lift__speed", "long", 3, parent="Lift")
        self.add("sign", "string", "出口", parent="Lift")
        self.add("tint", "float3", (1, 0, 0), usedAsColor=True)
        self.add("lod", "long", 2, node="gateShape")
        door = {"speed": "2.5", "locked": "1", "kind": "Sliding", "axis": {"x": "0", "y": "0", "z": "1"}}
        loose = {"tint": {"r": "1", "g": "0", "b": "0", "a": "1"}, "lod": "2"}
        lift = {"speed": "3", "sign": "出口"}
        self.assertEqual(
            self.components(), {"Door": {**door, "key": {"node": None}}, "Lift": lift, "Properties": loose}
        )
        self.assertEqual(self.warnings(), "")

    def test_edits_keys_connections_and_undo(self):
        cube("gate"), cube("key")
        self.add("Door__key", "message")
        self.components()
        self.add("lod", "long", 2, node="gateShape")
        cmds.connectAttr("key.message", "gate.Door__key")
        key = {"key": {"node": self.engine.node("key")["key"]}}
        self.assertEqual(self.components(), {"Door": key, "Properties": {"lod": "2"}})
        cmds.deleteAttr("gateShape.lod")
        cmds.delete("key")
        self.assertEqual(self.components(), {"Door": {"key": {"node": None}}})
        cmds.undo()
        self.add("Door__open", "double")
        for frame in (1, 11):
            cmds.setKeyframe("gate", attribute="Door__open", time=frame, value=frame)
        self.components()
        cmds.currentTime(6)
        self.assertEqual(self.components(), {"Door": {**key, "open": "6"}})

    def test_bookkeeping_is_left_out_and_a_loss_is_said(self):
        cube("gate")
        self.add("filmboxTypeID", "short", 5)
        self.add("tool", "long", hidden=True)
        self.assertEqual((self.components(), self.warnings()), ({}, ""))
        self.add("rest", "matrix")
        self.add("stops", "double", multi=True)
        self.add("look", "message")
        cmds.connectAttr("lambert1.message", "gate.look")
        self.assertEqual(self.components(), {"Properties": {"look": {"node": None}}})
        for words in ("`rest` is left out", "`stops` is left out", "`Properties.look` is empty"):
            self.assertIn(words, self.warnings())
