"""An empty Blender linked to an engine, and a comparison of the two that shares no code with the add-on."""

import importlib
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

import bpy
from harness import Engine, assert_close, assert_same_points

ops = bpy.ops


def _addons():
    """Blender's other modules exist only once `bpy` is imported."""
    return importlib.import_module("addon_utils")


def disable():
    _addons().disable("butai_blender", default_set=True)


def enable():
    def fail(error):
        raise error

    return _addons().enable("butai_blender", default_set=True, handle_error=fail)


def add(name, shape="cube", parent=None, **options):
    if shape == "empty":
        ops.object.empty_add(**options)
    else:
        getattr(ops.mesh, f"primitive_{shape}_add")(**options)
    item = bpy.context.object
    item.name, item.parent = name, parent
    return item


def select(*items):
    """The first becomes the active one."""
    for item in bpy.context.view_layer.objects:
        item.select_set(item in items)
    bpy.context.view_layer.objects.active = items[0]


def collect(name, *items, in_scene=False):
    collection = bpy.data.collections.new(name)
    if in_scene:
        bpy.context.scene.collection.children.link(collection)
    for item in items:
        for old in item.users_collection:
            old.objects.unlink(item)
        collection.objects.link(item)
    return collection


def instance(name, collection, **options):
    item = add(name, "empty", **options)
    item.instance_type, item.instance_collection = "COLLECTION", collection
    return item


def paint(item, name):
    """Gives it a new material in a new slot, and returns that with its Principled BSDF."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    item.data.materials.append(material)
    return material, material.node_tree.nodes["Principled BSDF"]


def _path(item):
    return item.name if item.parent is None else f"{_path(item.parent)}/{item.name}"


def _triangles(corners):
    """Each as its centre and its corners, so that how they are joined counts too."""
    return [point for three in corners for point in (*three, [sum(parts) / 3 for parts in zip(*three, strict=True)])]


def _drawn():
    """For each object, the triangles that Blender draws for it and for its instances."""
    drawn = defaultdict(list)
    for found in bpy.context.evaluated_depsgraph_get().object_instances:
        item = found.object
        owner = (found.parent if found.is_instance else item).original
        # What is hidden only in the view layer is still listed.
        if item.type != "MESH" or not found.show_self or not owner.visible_get():
            continue
        mesh = item.to_mesh()
        if hasattr(mesh, "calc_normals_split"):
            mesh.calc_normals_split()
        mesh.calc_loop_triangles()
        points = [tuple(found.matrix_world @ vertex.co) for vertex in mesh.vertices]
        drawn[owner.name] += [[points[at] for at in it.vertices] for it in mesh.loop_triangles]
        item.to_mesh_clear()
    return drawn


class Studio(unittest.TestCase):
    def setUp(self):
        ops.wm.read_homefile(use_empty=True)
        self.addon = enable()
        self.addCleanup(disable)
        self.link = self.addon.session.link
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.engine = Engine(folders=[self.folder])
        self.addCleanup(self.engine.stop)
        ops.butai.connect(port=self.engine.port)

    def sync(self):
        """Returns the number of bytes that it took."""
        before = self.link.status.bytes_sent
        self.assertEqual(ops.butai.sync(), {"FINISHED"})
        return self.link.status.bytes_sent - before

    def check(self):
        """Syncs. Then the mirror must have Blender's hierarchy, visibility, matrices and triangles, and no more."""
        self.sync()
        mirror, layer = self.engine.mirror(), bpy.context.view_layer
        own = {}
        paths, owners, drawn = {}, {}, defaultdict(list)
        for node in mirror["nodes"]:
            key, parent = node["key"], node["parent"]
            paths[key] = node["name"] if parent is None else f"{paths[parent]}/{node['name']}"
            # No test has a slash in a name, so only the key of an instance does.
            owners[key] = owners[parent] if "/" in key else node["name"]
            if "/" not in key:
                own[paths[key]] = node
            if node["shown"] and node["mesh"]:
                drawn[owners[key]] += self.engine.triangles(key)
        self.assertEqual(sorted(own), sorted(map(_path, layer.objects)))
        for item in layer.objects:
            node = own[_path(item)]
            if not item.visible_get():
                self.assertFalse(node["shown"], item.name)
            elif item.type not in ("LIGHT", "CAMERA"):
                assert_close(node["world"], [part for column in item.matrix_world.col for part in column], 1e-3)
        expected = {name: triangles for name, triangles in _drawn().items() if triangles}
        self.assertEqual(
            {name: len(it) for name, it in drawn.items()}, {name: len(it) for name, it in expected.items()}
        )
        for name, triangles in expected.items():
            assert_same_points(_triangles(drawn[name]), _triangles(triangles), 1e-3)
        self.assertEqual(set(mirror["meshes"]), {node["mesh"] for node in mirror["nodes"]} - {None})
        return mirror

    def ids(self):
        return {node["name"]: node["id"] for node in self.engine.mirror()["nodes"]}

    def counts(self):
        """How much the game has been told to change."""
        stats = self.engine.stats()
        return stats["changes"], stats["meshes_changed"]
