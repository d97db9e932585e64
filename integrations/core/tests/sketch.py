"""A host that is only dictionaries, and a test case that links it to an engine."""

import unittest
from array import array

from butai_core import IDENTITY, Host, Link, Mesh, Space, at_once
from harness import Engine


def triangle(height=1.0, name="Triangle"):
    indices = array("I", [0, 1, 2])
    return Mesh(name, array("f", [0, 0, 0, 1, 0, 0, 0, height, 0]), indices, indices)


def moved(x):
    return (*IDENTITY[:12], x, 0.0, 0.0, 1.0)


class Sketch(Host):
    def __init__(self):
        self.nodes, self.meshes, self.materials, self.textures = {}, {}, {}, {}
        self.space = Space("z", "-y", 1.0)
        self.reads, self.redraws = [], 0

    def read(self, scene, dirty):
        scene.space = self.space
        for id in self.nodes if dirty is None else dirty:
            if id in self.nodes:
                scene.put(id, self.nodes[id])
            else:
                scene.remove(id)
            yield

    def read_mesh(self, id):
        self.reads.append(id)
        mesh = self.meshes.get(id)
        if isinstance(mesh, Exception):
            raise mesh
        return mesh

    def read_material(self, id):
        return self.materials.get(id)

    def read_texture(self, id):
        return at_once(self.textures.get(id))

    def redraw(self):
        self.redraws += 1


class Linked(unittest.TestCase):
    def setUp(self):
        self.host = Sketch()
        self.link = Link(self.host, "Sketch")
        self.addCleanup(self.link.close)

    def start(self, **options):
        self.engine = Engine(**options)
        self.addCleanup(self.engine.stop)
        self.link.connect(port=self.engine.port, token=options.get("token", ""))
        self.sync()

    def sync(self):
        """Returns the number of bytes that it took."""
        before = self.link.status.bytes_sent
        self.assertTrue(self.link.sync(), self.link.status)
        return self.link.status.bytes_sent - before

    def put(self, id, node):
        self.host.nodes[id] = node
        self.link.mark(id)
