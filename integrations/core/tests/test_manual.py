"""The client that the protocol's page shows."""

import json
import socket
import struct
import unittest

from harness import Engine, run_example, wait_until


class Manual(unittest.TestCase):
    def test_the_example_client_sends_a_triangle(self):
        with Engine("maya") as engine:
            names = run_example("link-protocol.md", engine.port, json=json, socket=socket, struct=struct)
            with names["connection"]:
                wait_until(lambda: engine.paths() == ["Sail"])
                self.assertEqual(len(engine.triangles("n")), 1)
