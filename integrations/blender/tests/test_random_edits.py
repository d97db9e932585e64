"""After each of a seeded run of edits, the mirror equals Blender. `BUTAI_SEEDS=1,2,3` runs others."""

import os
import random

import bpy
from studio import Studio, add, instance, ops, paint, select

STEPS = 150
MOST_OBJECTS = 14


class Artist:
    """Each method named `do_…` is an edit of a visible object."""

    def __init__(self, seed):
        """Starts an empty file."""
        ops.wm.read_homefile(use_empty=True)
        bpy.context.preferences.edit.undo_steps = 256
        ops.ed.undo_push()
        self.random = random.Random(seed)
        self.undoable = 0

    def edit(self):
        """Makes one, and returns what it was."""
        shown = [item for item in self.objects() if item.visible_get()]
        name = self.random.choice([name for name in dir(self) if name.startswith("do_")]) if shown else "do_add"
        if name in ("do_add", "do_duplicate", "do_instance") and len(self.objects()) >= MOST_OBJECTS and shown:
            name = "do_delete"
        item = self.random.choice(shown) if shown else None
        told = f"{name} {item and item.name}"
        getattr(self, name)(item)
        if name != "do_undo":
            ops.ed.undo_push()
            self.undoable += 1
        return told

    def objects(self):
        bpy.context.view_layer.update()
        return sorted(bpy.context.scene.objects, key=lambda item: item.name)

    def vector(self, size):
        return [self.random.uniform(-size, size) for _ in range(3)]

    def do_add(self, _item):
        add("Thing", self.random.choice(["cube", "plane", "empty", "cube"]), location=self.vector(5))

    def do_add_more(self, item):
        if len(self.objects()) < MOST_OBJECTS // 2:
            self.do_add(item)

    def do_delete(self, item):
        bpy.data.objects.remove(item)

    def do_duplicate(self, item):
        select(item)
        ops.object.duplicate(linked=self.random.random() < 0.5)
        bpy.context.object.location = self.vector(5)

    def do_move(self, item):
        item.location, item.rotation_euler = self.vector(5), self.vector(3)

    def do_scale(self, item):
        item.scale = [self.random.choice([-1, 0.5, 1, 1.5]) for _ in range(3)]

    def do_rename(self, item):
        item.name = self.random.choice(["Thing", "Rock", "舞台", "Thing.001"])

    def do_reparent(self, item):
        if len(item.users_collection) > 1:
            return
        below = [item, *item.children_recursive]
        item.parent = self.random.choice([None, *(it for it in self.objects() if it not in below)])
        if item.parent is not None and self.random.random() < 0.5:
            item.matrix_parent_inverse = item.parent.matrix_world.inverted_safe()

    def do_hide(self, item):
        if self.random.random() < 0.5:
            item.hide_set(True)
        else:
            item.hide_viewport = True

    def do_reveal(self, _item):
        for item in self.objects():
            item.hide_viewport = False
        for item in self.objects():
            item.hide_set(False)

    def do_move_any(self, _item):
        self.do_move(self.random.choice(self.objects()))

    def do_deform(self, _item):
        item = self.random.choice(self.objects())
        if item.type == "MESH":
            self.random.choice(item.data.vertices).co = self.vector(2)
            item.data.update()

    def do_remodel(self, item):
        if item.type == "MESH" and len(item.data.polygons) < 20:
            select(item)
            ops.object.mode_set(mode="EDIT")
            ops.mesh.select_all(action="SELECT")
            self.random.choice([ops.mesh.subdivide, ops.mesh.poke, ops.mesh.flip_normals])()
            ops.object.mode_set(mode="OBJECT")

    def do_modify(self, item):
        if item.type == "MESH" and item.modifiers:
            item.modifiers.clear()
        elif item.type == "MESH":
            item.modifiers.new("Modifier", self.random.choice(["ARRAY", "MIRROR", "SOLIDIFY"]))

    def do_share_mesh(self, item):
        other = self.random.choice(self.objects())
        if item.type == other.type == "MESH":
            item.data = other.data

    def do_paint(self, item):
        if item.type == "MESH":
            paint(item, "Paint")
            self.random.choice(item.data.polygons).material_index = len(item.data.materials) - 1

    def do_instance(self, item):
        collection = bpy.data.collections.get("Set") or bpy.data.collections.new("Set")
        # An instancer inside what it instances, or above it, would be a cycle.
        if item.type == "MESH" and item.parent is None and item.name not in collection.objects:
            collection.objects.link(item)
        instance("Copy", collection, location=self.vector(5))

    def do_animate(self, item):
        item.location = self.vector(5)
        item.keyframe_insert("location", frame=self.random.randrange(1, 20))

    def do_scrub(self, _item):
        bpy.context.scene.frame_set(self.random.randrange(1, 20))

    def do_undo(self, _item):
        for _ in range(min(self.random.randrange(1, 4), self.undoable)):
            ops.ed.undo()
            self.undoable -= 1


class RandomEdits(Studio):
    def test_the_mirror_equals_blender_after_every_edit(self):
        for seed in map(int, os.environ.get("BUTAI_SEEDS", "1,2").split(",")):
            artist, history = Artist(seed), []
            for _ in range(STEPS):
                # Several edits can fall between two ticks.
                history += [artist.edit() for _ in range(artist.random.choice([1, 1, 1, 3]))]
                try:
                    self.check()
                except AssertionError as error:
                    raise AssertionError(f"with seed {seed}, edit {len(history)}, after {history[-6:]}") from error
            self.assertEqual(self.engine.stats()["errors"], [])
