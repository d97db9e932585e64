"""A recording's poses and events as arrays."""

from __future__ import annotations

import csv
import io
import os
import tempfile
import warnings
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

from ._errors import InvalidError, ProjectWarning
from ._process import command, start


@dataclass
class Track:
    """One object's poses. Each view has a row for each of `times`, and `numpy.asarray` takes it without a copy."""

    name: str | None
    role: str | None
    times: array[float] = field(default_factory=lambda: array("d"))
    _parts: tuple[array[float], ...] = field(default_factory=lambda: (array("f"), array("f"), array("f")), repr=False)

    def _rows(self, part: int, width: int) -> memoryview[float]:
        return memoryview(self._parts[part]).cast("B").cast("f", [len(self.times), width])

    @property
    def positions(self) -> memoryview[float]:
        return self._rows(0, 3)

    @property
    def rotations(self) -> memoryview[float]:
        """Quaternions: x, y, z and w."""
        return self._rows(1, 4)

    @property
    def scales(self) -> memoryview[float]:
        return self._rows(2, 3)


@dataclass
class Channel:
    """The values of one input. A button is 0 or 1, and a part that a value lacks is NaN."""

    times: array[float] = field(default_factory=lambda: array("d"))
    _numbers: array[float] = field(default_factory=lambda: array("f"), repr=False)

    @property
    def values(self) -> memoryview[float]:
        """Three numbers for each of `times`."""
        return memoryview(self._numbers).cast("B").cast("f", [len(self.times), 3])


@dataclass(frozen=True)
class Event:
    """A marker, spawn, despawn, teleport, patch, pause, resume or loss."""

    time: float
    kind: str
    id: str | None
    text: str | None


@dataclass
class Recording:
    """What `read_recording` gives. `objects` is by id, and `inputs` by channel."""

    scene: str | None = None
    notes: dict[str, str] = field(default_factory=dict)
    objects: dict[str, Track] = field(default_factory=dict)
    inputs: dict[str, Channel] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


def _gather(rows: Iterable[list[str]]) -> Recording:
    recording = Recording()
    for row in rows:
        time, object_id, (kind, name, role, text) = row[1], row[2], row[14:18]
        if kind == "pose":
            track = recording.objects.get(object_id)
            if track is None:
                track = recording.objects[object_id] = Track(name or None, role or None)
            track.times.append(float(time))
            for part, numbers in zip(track._parts, (row[3:6], row[6:10], row[10:13]), strict=True):
                part.extend(map(float, numbers))
        elif kind == "input":
            channel = recording.inputs.setdefault(name, Channel())
            channel.times.append(float(time))
            channel._numbers.extend(float(it or "nan") for it in row[18:21])
        elif kind == "scene":
            recording.scene = text
        elif kind == "note":
            recording.notes[name] = text
        else:
            recording.events.append(Event(float(time), kind, object_id or None, text or None))
    return recording


def read_recording(path: str | os.PathLike[str]) -> Recording:
    """Reads all of a recording into memory. It needs no project. Damage gives a `ProjectWarning`."""
    words = [command(), "replay", "export", "--format=csv", "--events", "--output=-", "--", os.fspath(path)]
    # The text of one patch can be longer than the module's limit.
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    with tempfile.TemporaryFile() as errors:
        with start(words, stderr=errors) as process:
            assert process.stdout
            rows = csv.reader(io.TextIOWrapper(process.stdout, encoding="utf-8", newline=""))
            next(rows, None)
            recording = _gather(rows)
        errors.seek(0)
        said = errors.read().decode().strip()
    if process.returncode != 0:
        raise InvalidError(said.removeprefix("error: "))
    if said:
        warnings.warn(said.removeprefix("warning: "), ProjectWarning, stacklevel=2)
    return recording
