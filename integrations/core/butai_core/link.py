"""What an adapter calls: marks, the timer's tick, frames and status."""

from __future__ import annotations

import math
import time
import traceback
from typing import Hashable

from . import wire
from .arrays import Arrays
from .connection import Connection, Lost, Message
from .frames import Frame, Frames, View
from .host import Host
from .status import STANDARD_PARAMETERS, State, Status, declared_parameters
from .steps import Steps
from .texture_files import TextureFiles
from .update import Updates, Warn

DEFAULT_PORT = 7431

_DEFAULT_MESSAGE_LIMIT = 512 << 20
#: How long `sync` waits for an engine that is not there.
_ABSENCE_SECONDS = 5.0
_UNLOAD_SECONDS = 0.5


class _Session:
    """All that lasts only as long as one connection."""

    def __init__(self, host: Host, welcome: Message, warn: Warn) -> None:
        self.channel, head = welcome.channel, welcome.head
        arrays = Arrays(self.channel, head.get("arrays", ()), int(head.get("message_limit", _DEFAULT_MESSAGE_LIMIT)))
        files = TextureFiles(head.get("folders", ()) if self.channel.is_local else ())
        self.updates = Updates(host, arrays, files, warn)
        self.frames = Frames(self.channel) if head.get("frames") else None
        self.wants_rigs = bool(head.get("rigs"))
        self.dirty: set[Hashable] = set()
        self.is_all_dirty = True
        #: The update that is being made.
        self.work: Steps[None] | None = None
        self.sent = 0
        self.applied = 0
        #: The warnings that the console has shown, and those of them that the engine has not yet been sent.
        self.told: set[str] = set()
        self.unsent: list[str] = []

    def is_dirty(self) -> bool:
        shelves = (self.updates.meshes, self.updates.materials, self.updates.textures)
        return bool(self.is_all_dirty or self.dirty or self.unsent or any(shelf.marked for shelf in shelves))


class Link:
    """Keeps an engine's mirror equal to the host's scene. Use it from one thread. Only `sync` and `close` wait."""

    def __init__(self, host: Host, client: str) -> None:
        #: What the engine lets the artist set. They stay when it has gone.
        self.parameters = STANDARD_PARAMETERS
        self._host, self._client = host, client
        self._connection: Connection | None = None
        self._parting: list[Connection] = []
        self._session: _Session | None = None
        self._place = ""
        self._state, self._text = State.OFF, "Not connected"
        self._warnings: dict[str, str] = {}
        self._is_ticking = self._has_news = self._needs_redraw = False

    @property
    def state(self) -> State:
        """That of `status`, and cheap enough for a callback."""
        return self._state

    @property
    def is_busy(self) -> bool:
        """Whether the next tick goes on with an update, and so does not call `Host.read` anew."""
        session = self._session
        return session is not None and session.work is not None and not session.is_all_dirty

    @property
    def is_idle(self) -> bool:
        """Whether all that was marked has been sent."""
        session = self._session
        return session is not None and session.work is None and not session.is_dirty()

    @property
    def wants_rigs(self) -> bool:
        """Whether the engine saves the scene, and so has a use for `Scene.rigs`."""
        return self._session is not None and self._session.wants_rigs

    @property
    def status(self) -> Status:
        """How things stand as of the last tick."""
        session = self._session
        if session is None:
            return Status(self._state, self._text)
        warnings = tuple(sorted(set(self._warnings.values())))
        nodes, has_frames = len(session.updates.scene), session.frames is not None
        return Status(self._state, self._text, warnings, nodes, session.channel.bytes_sent, has_frames)

    def connect(self, address: str = "127.0.0.1", port: int = DEFAULT_PORT, token: str = "") -> None:
        """Starts trying, and tries again whenever the connection is lost, unless the engine gave an error."""
        self.disconnect()
        self._place = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        if not 0 < port < 65536:
            self._stop(State.FAILED, f"{port} is not a port; use one from 1 to 65535")
            return
        hello = {"type": "hello", "client": self._client, **({"token": token} if token else {})}
        self._connection = Connection(address, port, hello)
        self._enter(State.CONNECTING, f"Connecting to {self._place}")

    def disconnect(self) -> None:
        """Leaves. What was already queued still goes out, and the engine keeps its mirror."""
        self._stop(State.OFF, "Not connected")

    def close(self) -> None:
        """Disconnects for unloading: it also waits, at most a moment, until the link's threads have ended."""
        self.disconnect()
        while self._parting:
            self._parting.pop().join(_UNLOAD_SECONDS)

    def mark(self, key: Hashable) -> None:
        """Hands `key` to the next `Host.read`."""
        if self._session is not None:
            self._session.dirty.add(key)

    def mark_mesh(self, id: str) -> None:
        """Has a mesh read again, if it is in use."""
        if self._session is not None:
            self._session.updates.meshes.marked.add(id)

    def mark_material(self, id: str) -> None:
        """Has a material read again, if it is in use."""
        if self._session is not None:
            self._session.updates.materials.marked.add(id)

    def mark_texture(self, id: str) -> None:
        """Has a texture read again, if it is in use."""
        if self._session is not None:
            self._session.updates.textures.marked.add(id)

    def mark_all(self) -> None:
        """Has everything read again. Still only differences are sent."""
        if self._session is not None:
            self._session.is_all_dirty = True

    def warn(self, subject: str, text: str | None) -> None:
        """Sets or clears the warning about a subject. All are cleared when everything is read again.

        Each text goes to the console and to the engine, once in a connection.
        """
        if self._warnings.get(subject) != text:
            self._has_news = True
            if text is None:
                del self._warnings[subject]
            else:
                self._warnings[subject] = text
                self._tell(text, is_own=not subject.startswith("engine "))

    def frame(self, viewport: str, view: View) -> Frame | None:
        """The newest picture for a viewport, which may be of an earlier view. Call it whenever that is drawn."""
        session = self._session
        if session is None or session.frames is None or not session.sent:
            return None
        return session.frames.get(viewport, view)

    def close_viewport(self, viewport: str) -> None:
        """Frees its picture."""
        if self._session is not None and self._session.frames is not None:
            self._session.frames.close(viewport)

    def tick(self, budget: float = 0.01) -> None:
        """Takes the engine's messages and, if it is ready, sends what has changed.

        After `budget` seconds, it leaves the rest to later ticks. The engine gets an update only when it is whole.
        """
        if self._is_ticking:
            return
        self._is_ticking = True
        try:
            deadline = time.monotonic() + budget
            self._receive()
            if self._session is not None:
                self._send(self._session, deadline)
        except wire.ProtocolError as error:
            self._stop(State.FAILED, f"The link to {self._place} has ended: {error}")
        except Exception as error:
            # Half of a change may be on its way, so only a new connection can be trusted.
            traceback.print_exc()
            self._stop(State.FAILED, f"The plug-in failed with {error!r}; the console has more. Connect again")
        finally:
            self._is_ticking = False
        if self._has_news:
            self._has_news = False
            self._host.status_changed()
        if self._needs_redraw:
            self._needs_redraw = False
            self._host.redraw()

    def sync(self, timeout: float = 30.0) -> bool:
        """Blocks until the engine has applied all that is marked. If it returns False, `status` says why."""
        if self._is_ticking:
            return False
        start = seen = time.monotonic()
        if self._session is not None:
            self._session.updates.textures.marked.update(self._session.updates.files.changed(at_once=True))
        while True:
            self.tick(math.inf)
            connection, session, now = self._connection, self._session, time.monotonic()
            if session is not None:
                if session.applied == session.sent and session.work is None and not session.is_dirty():
                    return True
                seen = now
            if connection is None or now - start >= timeout or now - seen >= _ABSENCE_SECONDS:
                return False
            if session is None or session.applied != session.sent:
                connection.wait(min(0.1, timeout))
            elif self._host.is_waiting:
                connection.wait(min(0.01, timeout))

    def _tell(self, warning: str, is_own: bool) -> None:
        session = self._session
        if session is not None and warning not in session.told:
            session.told.add(warning)
            session.unsent.extend([warning] if is_own else [])
            print(f"Butai: warning: {warning}")

    def _enter(self, state: State, text: str, session: _Session | None = None) -> None:
        self._has_news |= (state, text) != (self._state, self._text)
        self._needs_redraw |= session is not self._session
        self._state, self._text, self._session = state, text, session

    def _stop(self, state: State, text: str) -> None:
        if self._connection is not None:
            self._connection.close()
            self._parting = [it for it in self._parting if not it.has_ended()] + [self._connection]
            self._connection = None
        self._enter(state, text)

    def _receive(self) -> None:
        for event in self._connection.events() if self._connection is not None else ():
            if not isinstance(event, Lost):
                try:
                    self._take(event)
                except (KeyError, TypeError, ValueError) as error:
                    raise wire.ProtocolError(f"the engine's `{event.head.get('type')}` is malformed") from error
            elif event.final:
                raise wire.ProtocolError(event.reason)
            else:
                self._enter(State.CONNECTING, f"Waiting for an engine at {self._place} ({event.reason})")

    def _take(self, message: Message) -> None:
        head, session = message.head, self._session
        kind = head.get("type")
        if kind == "welcome":
            self.parameters = declared_parameters(head.get("settings", [])) or STANDARD_PARAMETERS
            text = f"Connected to {head.get('engine') or 'the engine'} at {self._place}"
            self._enter(State.CONNECTED, text, _Session(self._host, message, self.warn))
        elif session is None:
            return
        elif kind == "applied":
            session.applied = head["number"]
            for warning in head.get("warnings", ()):
                self.warn(f"engine {warning}", str(warning))
        elif kind == "frame" and session.frames is not None:
            session.frames.receive(head, message.body)
            self._needs_redraw = True
        elif kind == "redraw" and session.frames is not None:
            self._needs_redraw |= session.frames.outdate()

    def _send(self, session: _Session, deadline: float) -> None:
        if session.work is None and session.applied == session.sent:
            session.updates.textures.marked.update(session.updates.files.changed(at_once=False))
            session.work = self._update(session) if session.is_dirty() else None
        if session.work is not None and all(
            time.monotonic() < deadline and not self._host.is_waiting for _ in session.work
        ):
            session.work = None

    def _update(self, session: _Session) -> Steps[None]:
        # Marks that come meanwhile wait for the next update, or playback could keep this one from ever ending. Only
        # `mark_all` starts it again, since the file may be another by then.
        is_whole = False
        while not is_whole:
            dirty = None if session.is_all_dirty else session.dirty
            session.dirty, session.is_all_dirty = set(), False
            if dirty is None:
                self._warnings.clear()
                self._has_news = True
            is_whole = yield from session.updates.read(dirty, lambda: session.is_all_dirty)
        message = yield from session.updates.finish(session.sent + 1, session.unsent)
        if message is not None:
            session.sent += 1
            session.channel.send_bytes(message)
            self._has_news = True
            if session.frames is not None:
                self._needs_redraw |= session.frames.outdate() or session.sent == 1
