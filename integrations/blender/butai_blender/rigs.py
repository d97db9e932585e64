"""Finds the rigged characters, and has another Blender read their skins and play their actions."""

from __future__ import annotations

import json
import pickle
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from . import actions, core
from .core import Rig, Scene, Steps
from .identities import Identities
from .source import Source
from .worker import Worker

#: Seconds without an edit before a rig is read again.
_QUIET = 0.5


class Cast(NamedTuple):
    """What one rig is read from. An object is its id and its name."""

    armature: tuple[str, str]
    skins: tuple[tuple[str, str], ...]
    #: What hangs from its bones.
    carried: tuple[tuple[str, str], ...]
    #: The name and the frames of every action in the file.
    actions: tuple[tuple[str, float, float], ...]
    first_frame: int
    rate: float

    def objects(self) -> dict[str, str]:
        return dict((self.armature, *self.skins, *self.carried))


class _Results(pickle.Unpickler):
    """The worker knows the core's records under another package's name."""

    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(module, name) if module == "array" else getattr(core, name)


class Rigs:
    """`on_read` is told when there is a new one."""

    def __init__(self, source: Source, objects: Identities, on_read: Callable[[], None]) -> None:
        self._source, self._objects, self._on_read = source, objects, on_read
        self._casts: dict[str, Cast] = {}
        #: Each rig as it was last read, if that succeeded, and its warning.
        self.results: dict[str, tuple[Rig | None, str | None]] = {}
        self._stale: set[str] = set()
        self._last_edit = 0.0
        self._job: tuple[Worker, list[str]] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._job or self._stale)

    @property
    def is_whole(self) -> bool:
        """Whether each rig has been read at some time."""
        return self._casts.keys() <= self.results.keys()

    def survey(self, scene: Scene) -> Steps[None]:
        """Finds the rigs among the objects that `scene` has."""
        members: defaultdict[str, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
        for key in self._objects.blocks.keys() if len(bpy.data.armatures) else ():
            self._look_at(key, scene, members)
            yield
        casts = {id: self._cast(id, *lists) for id, lists in members.items() if self._objects.find(id) is not None}
        self._outdate({id for id, cast in casts.items() if self._casts.get(id) != cast})
        self._casts = casts
        self._stale &= casts.keys()
        self.results = {id: result for id, result in self.results.items() if id in casts}

    def note_edits(self, ids: set[str] | None) -> None:
        """Those are of objects. With None, anything may differ."""
        self._outdate({id for id, cast in self._casts.items() if ids is None or ids & cast.objects().keys()})

    def poll(self, timeout: float = 0.0) -> None:
        """Takes a finished read, and starts the next. With a timeout it starts at once, and waits that long."""
        if self._job is None and self._stale and (timeout or time.monotonic() > self._last_edit + _QUIET):
            ids, self._stale = sorted(self._stale), set()
            try:
                self._job = Worker("rig_worker", partial(self._write_orders, ids)), ids
            except (OSError, RuntimeError) as error:
                for id in ids:
                    self._finish(id, None, [str(error)])
        if self._job is not None and self._job[0].has_ended(timeout):
            (worker, ids), self._job = self._job, None
            for number, id in enumerate(ids):
                try:
                    with open(worker.folder / f"{number}.rig", "rb") as file:
                        self._finish(id, *_Results(file).load())
                except (OSError, EOFError, pickle.UnpicklingError):
                    self._finish(id, None, [worker.last_words()])
            worker.close()

    def stop(self) -> None:
        self._stale.clear()
        self._casts.clear()
        if self._job is not None:
            self._job[0].close()
            self._job = None

    def _outdate(self, ids: set[str]) -> None:
        if ids:
            self._stale |= ids
            self._last_edit = time.monotonic()

    def _look_at(self, key: int, scene: Scene, members: dict[str, tuple[list[Any], list[Any]]]) -> None:
        def is_sent(item: Any) -> bool:
            return scene.get(self._objects.of(item)) is not None

        item = top = self._objects.blocks.get(key)
        if item is None or item.type == "ARMATURE" or not is_sent(item):
            return
        armature = deformer_of(item)
        is_skin = armature is not None
        while armature is None and top.parent is not None and is_sent(top.parent) and not deformer_of(top.parent):
            if top.parent.type == "ARMATURE":
                armature = top.parent if top.parent_type == "BONE" and top.parent_bone else None
                break
            top = top.parent
        if armature is not None and is_sent(armature):
            members[self._objects.of(armature)][0 if is_skin else 1].append((self._objects.of(item), item.name))

    def _cast(self, id: str, skins: list[Any], carried: list[Any]) -> Cast:
        scene = self._source.now.scene
        clips = tuple((action.name, *action.frame_range) for action in bpy.data.actions)
        armature, rate = (id, self._objects.find(id).name), scene.render.fps / scene.render.fps_base
        return Cast(armature, tuple(sorted(skins)), tuple(sorted(carried)), clips, scene.frame_start, rate)

    def _write_orders(self, ids: list[str], folder: Path) -> None:
        for number, id in enumerate(ids):
            cast = self._casts[id]
            found = {own: self._objects.find(own) for own in cast.objects()}
            if found[id] is None:
                continue
            clips = [action for action in bpy.data.actions if actions.slot_for(found[id], action)]
            blocks = {*filter(None, found.values()), *clips}
            bpy.data.libraries.write(str(folder / f"{number}.blend"), blocks, path_remap="ABSOLUTE", fake_user=True)
            order = {
                "objects": {own: _name(item) for own, item in found.items() if item is not None},
                "armature": id,
                "skins": [own for own, _ in cast.skins],
                "actions": [_name(action) for action in clips],
                "first_frame": cast.first_frame,
                "rate": cast.rate,
            }
            (folder / f"{number}.json").write_text(json.dumps(order))

    def _finish(self, id: str, rig: Rig | None, losses: list[str]) -> None:
        if id in self._casts:
            earlier, name = self.results.get(id, (None, None))[0], self._casts[id].armature[1]
            outcome = "its rig is saved as it was before" if earlier else "its meshes are saved without a skeleton"
            text = "; ".join(losses) if rig else f"{outcome}, since reading it failed: {losses[0]}"
            self.results[id] = (earlier if rig is None or rig == earlier else rig, f"{name}: {text}" if text else None)
            self._on_read()


def _name(block: Any) -> tuple[str, str | None]:
    """With the file that it is linked from, if any."""
    return block.name, block.library and bpy.path.abspath(block.library.filepath, library=block.library.parent)


def deformer_of(item: Any) -> Any:
    """The armature whose bones bend a mesh, if any."""
    if item.type != "MESH":
        return None
    modifiers = (it.object for it in item.modifiers if it.type == "ARMATURE" and it.show_viewport and it.object)
    return next(modifiers, item.parent if item.parent_type == "ARMATURE" else None)
