"""The threads that dial, send and receive. They handle bytes, and never call the host."""

from __future__ import annotations

import contextlib
import ipaddress
import queue
import socket
import threading
from typing import NamedTuple, Union

from . import wire

_DIAL_SECONDS = 3.0
_RETRY_SECONDS = 0.25
_GREETING_SECONDS = 10.0
#: How long what is queued may take to leave, once the artist has disconnected.
_PARTING_SECONDS = 10.0


class Channel:
    """The sending half of one socket. What is sent to a dead one is dropped, so it cannot reach the next."""

    def __init__(self, connected: socket.socket) -> None:
        self.is_local = ipaddress.ip_address(connected.getpeername()[0].partition("%")[0]).is_loopback
        self.bytes_sent = 0
        self._socket = connected
        self._outbox: queue.SimpleQueue[bytes | bytearray | None] = queue.SimpleQueue()
        self._closer = threading.Timer(_PARTING_SECONDS, self.cut)
        self._closer.name, self._closer.daemon = "Butai link closer", True
        self._writer = threading.Thread(target=self._write, name="Butai link writer", daemon=True)
        self._writer.start()

    def send(self, head: wire.Head, body: bytes | bytearray = b"") -> None:
        """Queues a message. `body` must not change afterwards."""
        self.send_bytes(wire.encode(head, len(body)))
        if body:
            self.send_bytes(body)

    def send_bytes(self, data: bytes | bytearray) -> None:
        self.bytes_sent += len(data)
        self._outbox.put(data)

    def finish(self) -> None:
        """Ends after what is queued, or after a while if the engine does not read it."""
        self._outbox.put(None)
        self._closer.start()

    def cut(self) -> None:
        """Ends now, and wakes whoever waits on the socket."""
        self._outbox.put(None)
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def join(self) -> None:
        """Ends now, and waits for its threads."""
        self.cut()
        self._closer.cancel()
        for thread in (self._writer, self._closer):
            if thread.is_alive():
                thread.join()

    def _write(self) -> None:
        # The reader meets the same failure, perhaps after the engine's reason for it.
        with contextlib.suppress(OSError):
            for data in iter(self._outbox.get, None):
                self._socket.sendall(data)
            self._socket.shutdown(socket.SHUT_WR)


class Message(NamedTuple):
    channel: Channel
    head: wire.Head
    body: bytearray


class Lost(NamedTuple):
    """There is no connection. If that is `final`, none will be tried."""

    reason: str
    final: bool = False


Event = Union[Message, Lost]


class Connection:
    """Keeps a connection to one address, until it is closed or the engine refuses it."""

    def __init__(self, address: str, port: int, hello: wire.Head) -> None:
        self._target = (address, port)
        self._hello = hello
        self._inbox: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._arrived = threading.Event()
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._channel: Channel | None = None
        self._reader = threading.Thread(target=self._run, name="Butai link reader", daemon=True)
        self._reader.start()

    def events(self) -> list[Event]:
        """Takes what has happened."""
        self._arrived.clear()
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def wait(self, seconds: float) -> None:
        """Blocks until there may be events."""
        self._arrived.wait(seconds)

    def close(self) -> None:
        """Returns at once. The threads end by themselves."""
        with self._lock:
            self._closed.set()
            if self._channel is not None:
                self._channel.finish()

    def has_ended(self) -> bool:
        return not self._reader.is_alive()

    def join(self, seconds: float) -> None:
        """After `close`, waits this long for what is queued to leave, and then drops it."""
        self._reader.join(seconds)
        with self._lock:
            if self._channel is not None:
                self._channel.cut()
        self._reader.join(seconds)

    def _post(self, event: Event) -> None:
        self._inbox.put(event)
        self._arrived.set()

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                with socket.create_connection(self._target, _DIAL_SECONDS) as connected:
                    self._converse(connected)
            except (wire.ProtocolError, UnicodeError) as error:
                self._post(Lost(str(error), final=True))
                return
            except OSError as error:
                self._post(Lost(error.strerror or str(error)))
            self._closed.wait(_RETRY_SECONDS)

    def _converse(self, connected: socket.socket) -> None:
        # Dialling a free local port again and again ends with TCP connecting the socket to itself.
        if connected.getsockname() == connected.getpeername():
            raise ConnectionRefusedError("Connection refused")
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # The link has no heartbeat, so only this notices a machine that was switched off.
        connected.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        connected.settimeout(_GREETING_SECONDS)

        def read(count: int) -> bytearray:
            data = bytearray(count)
            rest = memoryview(data)
            while rest:
                received = connected.recv_into(rest)
                if not received:
                    raise ConnectionResetError("The engine closed the connection")
                rest = rest[received:]
            return data

        with self._lock:
            if self._closed.is_set():
                return
            channel = self._channel = Channel(connected)
        try:
            channel.send_bytes(wire.GREETING + wire.encode(self._hello))
            wire.read_greeting(read)
            connected.settimeout(None)
            while True:
                head, body = wire.read_message(read)
                if head.get("type") == "error":
                    raise wire.ProtocolError(str(head.get("message") or head.get("code")))
                self._post(Message(channel, head, body))
        finally:
            with self._lock:
                self._channel = None
            channel.join()
