"""Engines that come, go, refuse, stall and talk nonsense."""

import contextlib
import io
import socket
import struct
import threading

from butai_core import Link, Node, State, wire
from harness import Engine, free_port, wait_until
from sketch import Linked, Sketch, triangle

WELCOME = wire.GREETING + wire.encode({"type": "welcome", "engine": "Mock"})


class Connections(Linked):
    def reach(self, state):
        wait_until(lambda: self.link.state is state, self.link.tick)
        return self.link.status.text

    def mock(self, answer):
        """An engine that says this much, and never reads."""
        with socket.socket() as listener:
            listener.bind(("127.0.0.1", 0))
            listener.listen()
            listener.settimeout(30)
            self.link.connect(port=listener.getsockname()[1])
            accepted, _ = listener.accept()
        self.addCleanup(accepted.close)
        accepted.sendall(answer)

    def test_it_waits_for_an_engine_and_follows_its_restart(self):
        self.host.meshes["m"] = triangle()
        self.host.nodes["a"] = Node("A", mesh="m")
        port = free_port()
        self.link.connect(port=port)
        wait_until(lambda: self.link.status.text.startswith("Waiting for an engine"), self.link.tick)
        with Engine(port=port) as engine:
            self.sync()
            self.assertEqual(self.link.status.text, f"Connected to Probe at 127.0.0.1:{port}")
            engine.stop()
            self.reach(State.CONNECTING)
            self.put("b", Node("B", "a"))
            engine.restart()
            self.sync()
            self.assertEqual((engine.paths(), len(engine.shown_points())), (["A", "A/B"], 3))

    def test_a_refusal_is_shown_and_not_retried(self):
        self.start(token="right")
        self.link.connect(port=self.engine.port, token="wrong")
        self.assertFalse(self.link.sync())
        self.assertEqual(self.link.state, State.FAILED)
        self.assertIn("token", self.link.status.text)

    def test_a_replaced_client_does_not_fight_back(self):
        self.start()
        other = Link(Sketch(), "Other")
        self.addCleanup(other.close)
        other.connect(port=self.engine.port)
        self.assertTrue(other.sync())
        self.reach(State.FAILED)
        self.assertEqual(self.engine.stats()["client"], "Other")

    def test_nonsense_ends_the_link_with_a_reason(self):
        for answer, reason in (
            (b"HTTP/1.1 400 Bad Request\r\n", "not a Butai engine"),
            (wire.MAGIC + struct.pack("<I", 9), "speaks version 9"),
            (wire.GREETING + struct.pack("<II", 2**32 - 1, 2**32 - 1), "announced a message"),
            (wire.GREETING + struct.pack("<II", 2, 0) + b"[]", "not a JSON object"),
            (WELCOME + wire.encode({"type": "applied"}), "`applied` is malformed"),
        ):
            with self.subTest(reason):
                self.mock(answer)
                self.assertIn(reason, self.reach(State.FAILED))

    def test_an_engine_that_does_not_read_never_blocks_the_host(self):
        self.host.meshes["m"] = triangle()._replace(positions=bytes(36_000_000))
        self.host.nodes["a"] = Node("A", mesh="m")
        self.mock(WELCOME + wire.encode({"type": "of a later version"}))
        wait_until(lambda: self.link.status.bytes_sent > 36_000_000, self.link.tick)
        self.link.disconnect()
        self.assertEqual(self.link.state, State.OFF)
        self.link.close()
        self.assertEqual([thread for thread in threading.enumerate() if thread.name.startswith("Butai")], [])

    def test_an_array_over_the_limit_is_left_out(self):
        self.host.meshes["m"] = triangle()._replace(positions=bytes(1200))
        self.host.nodes["a"] = Node("A", mesh="m")
        self.mock(wire.GREETING + wire.encode({"type": "welcome", "message_limit": 1000}))
        warnings = wait_until(lambda: self.link.status.warnings, self.link.tick)
        self.assertIn("its positions take 1,200 bytes", warnings[0])

    def test_a_fault_in_the_adapter_stops_the_link_and_not_the_host(self):
        self.start()
        self.put("a", "not a node")
        with contextlib.redirect_stderr(io.StringIO()) as console:
            self.assertIn("Connect again", self.reach(State.FAILED))
        self.assertIn("Traceback", console.getvalue())

    def test_disconnecting_delivers_what_was_queued_and_ends_the_threads(self):
        self.start()
        self.put("a", Node("A"))
        self.link.tick()
        self.link.disconnect()
        wait_until(lambda: not any(thread.name.startswith("Butai") for thread in threading.enumerate()))
        wait_until(lambda: self.engine.paths() == ["A"])
