"""The link from `connect` to `disconnect`: the timer's tick, and what the core asks of Maya."""

from __future__ import annotations

import math
import time
import traceback
from typing import Any, Callable, Iterator

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma
from maya.api import OpenMayaUI as omui

from . import geometry, settings
from .core import Host, Link, Material, Mesh, Scene, Space, State, Status, Steps, Texture, Time, advance, at_once
from .isolate import Isolation
from .outline import Outline
from .reader import Reader
from .watch import Watcher

#: Seconds. Maya skips a tick after one that took more than half of the period.
PERIOD = 0.03
BUDGET = 0.012
_POLLING_BUDGET = 0.001

#: The API's lengths are centimetres, whatever the interface shows.
_Y_UP, _Z_UP = Space("y", "+z", 0.01), Space("z", "-y", 0.01)


class Session(Host):
    """`on_tick` runs after each tick and at the end, for whatever follows the link's state."""

    def __init__(self, on_tick: Callable[[], None], on_close: Callable[[], None]) -> None:
        self.link = Link(self, f"Maya {om.MGlobal.mayaVersion()}")
        self._on_tick, self._on_close = on_tick, on_close
        self._watcher = Watcher(self._scene_closing, self._time_moved, self.disconnect)
        self._reader: Reader | None = None
        self._isolation = Isolation()
        self._isolated_in: Outline | None = None
        self._isolating: Iterator[None] = iter(())
        #: Whatever is polled, as it was last read.
        self._space, self._time, self._document = _Y_UP, Time(), ""
        self._isolate: tuple[str, ...] | None = None
        self._deadline = 0.0
        self._is_ticking = False
        self._failure = ""
        self._warnings: tuple[str, ...] = ()
        self._said: set[str] = set()
        self._announced = State.OFF

    @property
    def status(self) -> Status:
        if self._failure:
            return Status(State.FAILED, self._failure)
        status = self.link.status
        return status._replace(warnings=tuple(sorted({*status.warnings, *self._warnings})))

    def connect(self, address: str, port: int, token: str) -> None:
        self.disconnect()
        self.link.connect(address, port, token)
        if self.link.state is not State.FAILED:
            self._reader = Reader(self.link, self._watcher)
            self._watcher.start(PERIOD, self.tick)
        self._report()

    def disconnect(self) -> None:
        self.link.disconnect()
        self._failure = ""
        self._stop()

    def resync(self) -> None:
        self._watcher.changes.everything = True
        self.link.mark_all()

    def tick(self) -> None:
        """Does a few milliseconds of whatever is due."""
        self._guarded(self._tick)

    def sync(self, timeout: float) -> bool:
        return self._guarded(lambda: self._sync(time.monotonic() + timeout))

    def read(self, scene: Scene, dirty: set[Any] | None) -> Steps[None]:
        reader = self._reader
        if reader is None:
            return
        # Sent without its rigs, a character that was saved before would lose its skin for a moment.
        while self.link.wants_rigs and not (reader.rigs.has_read and reader.is_whole):
            self.is_waiting = self._prepare(self._deadline, 0) is None or not reader.rigs.has_read
            yield
        self.is_waiting = False
        scene.rigs, scene.is_timed = reader.rigs.all, reader.is_timed if self.link.wants_rigs else None
        if dirty is None or reader.has_new_settings:
            scene.settings = settings.values(reader.settings_node, self.link.parameters)
            reader.has_new_settings = False
        scene.space, scene.time, scene.document, scene.isolate = self._space, self._time, self._document, self._isolate
        # A copy, since `sync` lets the reader go on in a pause.
        records, news, reader.news = dict(reader.records), reader.news, set()
        for id in records if dirty is None else news:
            if id in records:
                scene.put(id, records[id])
            else:
                scene.remove(id)
            yield

    def read_mesh(self, id: str) -> Mesh | None:
        return self._reader.meshes.mesh(id, self._deadline) if self._reader else None

    def read_material(self, id: str) -> Material | None:
        return self._reader.meshes.material(id) if self._reader else None

    def read_texture(self, id: str) -> Steps[Texture | None]:
        return at_once(self._reader.meshes.texture(id) if self._reader else None)

    def redraw(self) -> None:
        if om.MGlobal.mayaState() == om.MGlobal.kInteractive:
            # The stubs hide this class behind a faulty import.
            omui.M3dView.scheduleRefreshAllViews()  # type: ignore[attr-defined]

    def _guarded(self, work: Callable[[], bool]) -> bool:
        # Reading can evaluate an expression, and that can do anything, such as change the time.
        if self._is_ticking or self._reader is None:
            return False
        self._is_ticking = True
        try:
            return not self._watcher.is_busy() and work()
        except Exception as error:
            # Going on could show the artist a scene that is not theirs.
            traceback.print_exc()
            self.link.disconnect()
            self._failure = f"The plug-in failed with {error!r}; the Script Editor has more. Connect again"
            return False
        finally:
            self._is_ticking = False
            if self.status.state is State.FAILED:
                self._stop()
            else:
                self._report()

    def _tick(self) -> bool:
        start = time.monotonic()
        rest = math.inf if oma.MAnimControl.isPlaying() else geometry.REST
        reader = self._reader
        # An update that is under way has the whole tick, and its nodes and meshes stay those of one moment.
        if reader is None or not (self.link.is_busy and reader.is_whole):
            reader = self._prepare(start + BUDGET / 2, rest)
        if reader is None:
            return False
        self._deadline = start + BUDGET
        self.link.tick(max(self._deadline - time.monotonic(), 0))
        changes = self._watcher.changes
        # Without the reader's turn, its paths may be stale.
        if not (changes.hierarchy or changes.everything):
            reader.poll_visibility(time.monotonic() + _POLLING_BUDGET)
        return True

    def _sync(self, deadline: float) -> bool:
        self._deadline = deadline
        # Work that the timer began knows nothing of the edits since. Finish it, and then begin again.
        reader = self._prepare(deadline, 0) and self._prepare(deadline, 0)
        if reader is not None:
            reader.poll_visibility(None)
        while reader is not None and time.monotonic() < deadline:
            if reader.is_settled and not self.link.sync(deadline - time.monotonic()):
                return False
            if reader.is_settled:
                return True
            reader = self._prepare(deadline, 0)
        return False

    def _prepare(self, deadline: float, rest: float) -> Reader | None:
        """Reads until the deadline. Returns the reader if what it holds is whole, and so fit to be sent."""
        reader = self._reader
        if reader is not None and reader.is_settled and not reader.news and self.link.is_idle:
            reader.timing.edited.clear()
        if reader is None or not reader.catch_up(deadline):
            return None
        reader.meshes.advance(deadline, rest)
        if not self.link.wants_rigs:
            reader.rigs.stop()
        elif reader.rigs.advance(reader.outline, deadline, rest):
            self.link.mark("scene")
        before = (self._space, self._time, self._document, self._isolate)
        self._space, self._time = _Z_UP if om.MGlobal.isZAxisUp() else _Y_UP, _time()
        if self._watcher.changes.document:
            self._watcher.changes.document = False
            self._document = cmds.file(query=True, sceneName=True, shortName=True) or "untitled"
        if self._isolation.poll() or self._isolated_in is not reader.outline:
            self._isolating, self._isolated_in = self._find_isolated(reader.outline), reader.outline
        is_whole = advance(self._isolating, deadline)
        if reader.news or reader.has_new_settings or before != (self._space, self._time, self._document, self._isolate):
            self.link.mark("scene")
        self._warnings = tuple(reader.warnings())
        return reader if is_whole else None

    def _find_isolated(self, outline: Outline) -> Steps[None]:
        self._isolate = yield from self._isolation.places(self._watcher.tracker, outline)

    def _time_moved(self) -> None:
        # The timer runs when Maya is idle, which in playback may be never.
        if oma.MAnimControl.isPlaying() or oma.MAnimControl.isScrubbing():
            self.tick()

    def _scene_closing(self) -> None:
        self._reader, self._warnings = Reader(self.link, self._watcher), ()
        self.link.mark_all()
        self._on_close()

    def _stop(self) -> None:
        self._watcher.stop()
        self._reader, self._isolated_in, self._warnings = None, None, ()
        self._report()

    def _report(self) -> None:
        """Tells the artist of each change of state and each warning, once."""
        status = self.status
        if status.state is not self._announced:
            self._announced = status.state
            say = om.MGlobal.displayError if status.state is State.FAILED else om.MGlobal.displayInfo
            say(f"Butai: {status.text}")
        for warning in status.warnings:
            if warning not in self._said:
                om.MGlobal.displayWarning(f"Butai: {warning}")
        self._said = set(status.warnings)
        self._on_tick()


def _time() -> Time:
    now, frames = oma.MAnimControl.currentTime(), om.MTime.uiUnit()
    rate = om.MTime(1.0, om.MTime.kSeconds).asUnits(frames)
    return Time(now.asUnits(om.MTime.kSeconds), now.asUnits(frames), rate, oma.MAnimControl.isPlaying())
