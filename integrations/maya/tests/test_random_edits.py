"""After each of many seeded edits, the mirror's hierarchy and world-space vertices equal Maya's."""

import contextlib
import os
import random
from unittest import mock

from linked import Linked, cmds, program

# isort: split
from butai_maya import arrays, geometry, session
from butai_maya.selftest_cases import material, save
from butai_maya.selftest_trial import compare
from maya.api import OpenMaya as om

SEEDS = range(int(os.environ.get("BUTAI_SEEDS", "2")))
STEPS = 120
MOST_PLACES = 18


class Artist:
    """Each method whose name starts with `do_` is an edit. One that has nothing to work on raises IndexError."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.edits = [name for name in sorted(dir(self)) if name.startswith("do_")]

    def edit(self):
        name = "do_delete" if len(self.transforms()) > MOST_PLACES else self.random.choice(self.edits)
        with contextlib.suppress(IndexError):
            getattr(self, name)()
        return name

    def transforms(self):
        mayas_own = ("|persp", "|top", "|ground", "|defaultUfe", "|MayaMtlView")
        return [it for it in cmds.ls(type="transform", long=True) if not it.startswith(mayas_own)]

    def transform(self):
        return self.random.choice(self.transforms())

    def mesh(self):
        meshes = [it for it in cmds.ls(type="mesh", long=True) if not cmds.getAttr(f"{it}.intermediateObject")]
        return self.random.choice([it for it in meshes if program.graph.value(program.node(it), "outMesh").faces])

    def vector(self, size):
        return [self.random.uniform(-size, size) for _ in range(3)]

    def do_cube(self):
        cmds.polyCube()

    def do_plane(self):
        cmds.polyPlane(subdivisionsX=3, subdivisionsY=2)

    def do_delete(self):
        cmds.delete(self.transform())

    def do_move(self):
        attribute, size = self.random.choice([("translate", 5), ("rotate", 180), ("rotatePivot", 2), ("shear", 0.5)])
        cmds.setAttr(f"{self.transform()}.{attribute}", *self.vector(size))

    def do_scale(self):
        cmds.setAttr(f"{self.transform()}.scale", *self.random.choices([-1, 0.5, 1, 1.5], k=3))

    def do_switch(self):
        plug = self.random.choice(["{0}.visibility", "{0}.inheritsTransform", "{1}.visibility"])
        plug = plug.format(self.transform(), self.mesh())
        cmds.setAttr(plug, not cmds.getAttr(plug))

    def do_rename(self):
        cmds.rename(self.transform(), self.random.choice(["part", "piece", "部品"]))

    def do_group(self):
        cmds.group(self.transform())

    def do_parent(self):
        node, parent = self.transform(), self.transform()
        # A cycle through a deformer's handle cannot be evaluated.
        if "clusterHandle" not in parent:
            with contextlib.suppress(RuntimeError):
                cmds.parent(node, parent, world=self.random.random() < 0.2)

    def do_instance(self):
        cmds.instance(self.transform())

    def do_vertex(self):
        cmds.move(*self.vector(1), f"{self.mesh()}.vtx[{self.random.randrange(8)}]", relative=True)

    def do_history(self):
        cmds.setAttr(f"{self.random.choice(cmds.ls(type='polyCube'))}.width", self.random.uniform(1, 3))

    def do_delete_history(self):
        cmds.delete(self.mesh(), constructionHistory=True)

    def do_deform(self):
        cmds.cluster(self.mesh())

    def do_key(self):
        cmds.setKeyframe(self.transform(), "translateY", self.random.randrange(10), self.random.uniform(-3, 3))

    def do_time(self):
        cmds.currentTime(self.random.randrange(10))

    def do_material(self):
        material("paint#")

    def do_shade(self):
        faces = self.random.choice(["", ".f[0]", ".f[1:3]", ".f[5]"])
        cmds.sets(self.mesh() + faces, edit=True, forceElement=self.random.choice(cmds.ls(type="shadingEngine")))

    def do_delete_material(self):
        cmds.delete(self.random.choice(cmds.ls(type="shadingEngine")[1:]))

    def do_layer(self):
        layer = self.random.choice(cmds.ls(type="displayLayer") or [cmds.createDisplayLayer(empty=True)])
        cmds.editDisplayLayerMembers(layer, self.transform())

    def do_hide_layer(self):
        cmds.setAttr(f"{self.random.choice(cmds.ls(type='displayLayer'))}.visibility", self.random.random() < 0.5)

    def do_undo(self):
        for _ in range(self.random.randint(1, 3)):
            cmds.undo()

    def do_redo(self):
        cmds.redo()

    def do_reopen(self):
        if self.random.random() < 0.3:
            cmds.file(save(self.folder / "scene.ma"), open=True)


class RandomEdits(Linked):
    def verify(self, mirror):
        for path, seen in compare(mirror).items():
            if seen.mesh:
                shape = next(
                    it for it in program.node(path).children if not it.values["intermediateObject"] and it.has("kMesh")
                )
                where = om.MSelectionList().add(f"{path}|{shape.name}").getDagPath(0)
                groups, faces = om.MFnMesh(where).getConnectedShaders(where.instanceNumber())
                shaders = [group._node.inputs.get("surfaceShader", [group._node])[0].name for group in groups]
                names = [shaders[face] if face >= 0 else "" for face in faces]
                expected = sorted((name, 2 * names.count(name)) for name in set(names))
                self.assertEqual(
                    sorted(((it or {}).get("name", ""), count) for it, count in seen.parts), expected, path
                )
        return True

    def test_each_edit_arrives(self):
        for seed in SEEDS:
            cmds.file(newFile=True)
            artist, edits = Artist(seed, self.folder), []
            for _ in range(STEPS):
                edits.append(artist.edit())
                try:
                    self.verify(self.trial.mirror())
                except AssertionError as error:
                    self.fail(f"seed {seed}, edit {len(edits)}, after {edits[-5:]}: {error}")
            self.trial.check_idle()

    def test_edits_may_interrupt_any_slice_of_the_timers_work(self):
        """With no budget, each tick does one step, so edits land in the middle of walks and of meshes."""
        with mock.patch.object(session, "BUDGET", 0), mock.patch.object(arrays, "SLICE", 16):
            for seed in SEEDS:
                cmds.file(newFile=True)
                artist = Artist(1000 + seed, self.folder)
                for step in range(STEPS):
                    artist.edit()
                    for _ in range(artist.random.choice([0, 1, 5, 20, 60, 150])):
                        program.idle()
                    if step % 10 == 9:
                        self.verify(self.trial.mirror())

    def test_the_timer_alone_keeps_up(self):
        """Nor may it need the full read that follows a rest."""
        artist = Artist(2000, self.folder)

        def is_equal():
            with contextlib.suppress(AssertionError):
                return compare(self.look()) is not None

        with mock.patch.object(geometry, "REST", 1e9):
            for _ in range(STEPS):
                if artist.edit() == "do_time" or artist.random.random() < 0.1:
                    # Hidden meshes do wait for it.
                    self.trial.check()
                self.idle_until(is_equal)
