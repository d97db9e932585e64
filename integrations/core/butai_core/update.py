"""Reading what the nodes use, and finding how it all differs from what the engine was sent."""

from __future__ import annotations

import traceback
from collections import OrderedDict
from itertools import islice
from typing import Any, Callable, Iterable, Optional

from . import wire
from .arrays import Arrays, TooLargeError
from .host import Host
from .packing import Record, mesh_buffers, mesh_record, record_of, rig_buffers, rig_record
from .records import Node
from .rigs import Rig
from .scene import Scene
from .steps import Steps, at_once
from .texture_files import TextureFiles

Warn = Callable[[str, Optional[str]], None]

_BLANK_NODE = Node("")
#: The records that are encoded between two pauses.
_BATCH = 64


class _Shelf:
    """The meshes, materials or textures. Each is held for as long as something names it."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        #: None for one that the host could not give.
        self.records: dict[str, Record | None] = {}
        self.users: dict[str, set[str]] = {}
        #: In the order in which they were named, which is the quickest for a host to find them in.
        self.unread: OrderedDict[str, None] = OrderedDict()
        #: What the host has marked, for the next update.
        self.marked: set[str] = set()
        self.touched: set[str] = set()

    def use(self, user: str, old: Iterable[str | None], new: Iterable[str | None]) -> None:
        before, after = set(filter(None, old)), set(filter(None, new))
        for id in before - after:
            self.users[id].remove(user)
            if not self.users[id]:
                del self.users[id]
                self.unread[id] = None
        for id in after - before:
            self.users.setdefault(id, set()).add(user)
            if id not in self.records:
                self.unread[id] = None

    def take_marks(self, everything: bool) -> Steps[None]:
        marked, self.marked = self.marked, set()
        for id in self.users if everything else filter(marked.__contains__, self.users) if marked else ():
            self.unread[id] = None
            yield

    def present(self, id: str | None) -> str | None:
        return id if id is not None and self.records.get(id) is not None else None


class Updates:
    """Makes the updates of one connection: `read` until one is whole, then `finish`."""

    def __init__(self, host: Host, arrays: Arrays, files: TextureFiles, warn: Warn) -> None:
        self.scene = Scene()
        self.meshes, self.materials, self.textures = _Shelf("mesh"), _Shelf("material"), _Shelf("texture")
        self.files = files
        self._host, self._arrays, self._warn = host, arrays, warn
        self._touched_nodes: set[str] = set()
        self._sent: dict[str, dict[str, Record]] = {
            "nodes": {},
            "meshes": {},
            "materials": {},
            "textures": {},
            "rigs": {},
        }
        #: Each rig as the host last gave it, with its record, or None if it is too large.
        self._rigs: dict[str, tuple[Rig, Record | None]] = {}
        self._touched_rigs: set[str] = set()
        self._sent_whole: Record = {}

    def read(self, dirty: set[Any] | None, is_overtaken: Callable[[], bool]) -> Steps[bool]:
        """Reads the nodes, and then what they use. Returns False if it gave up because it was overtaken."""
        if dirty is None:
            self.scene.replace_nodes()
        for _ in self._host.read(self.scene, dirty):
            yield
            if is_overtaken():
                return False
        changes = yield from self.scene.take_changes()
        for id in list(changes):
            old, new = changes.pop(id) or _BLANK_NODE, self.scene.get(id) or _BLANK_NODE
            if (old.mesh, old.materials) != (new.mesh, new.materials):
                self.meshes.use(id, [old.mesh], [new.mesh])
                self.materials.use(id, old.materials, new.materials)
            self._touched_nodes.add(id)
            yield
        for shelf in (self.materials, self.textures, self.meshes):
            yield from shelf.take_marks(everything=dirty is None)
        for shelf, read, touched_users in (
            (self.materials, self._read_material, self._touched_nodes),
            (self.textures, self._read_texture, self.materials.touched),
            (self.meshes, self._read_mesh, self._touched_nodes),
        ):
            while shelf.unread:
                if is_overtaken():
                    return False
                id = shelf.unread.popitem(last=False)[0]
                was_present = shelf.present(id)
                yield from self._refresh(shelf, id, read)
                if shelf.present(id) != was_present:
                    touched_users.update(shelf.users.get(id, ()))
                yield
        yield from self._read_rigs(everything=dirty is None)
        return True

    def finish(self, number: int, warnings: list[str]) -> Steps[bytes | None]:
        """The update's message, which must then be sent, or None if nothing differs. It empties `warnings`."""
        scene = self.scene
        whole: Record = {
            "space": record_of(scene.space),
            "document": scene.document,
            "time": record_of(scene.time),
            "settings": dict(scene.settings),
            "ambient": scene.ambient,
        }
        whole = {**wire.finite(whole), "isolate": scene.isolate}
        is_complete = whole["space"] != self._sent_whole.get("space")
        tables, timed = {}, {}
        for name, touched, make in (
            ("nodes", self._touched_nodes, self._node),
            ("meshes", self.meshes.touched, self.meshes.records.get),
            ("materials", self.materials.touched, self._material),
            ("textures", self.textures.touched, self.textures.records.get),
            ("rigs", self._touched_rigs, lambda id: self._rigs[id][1] if id in self._rigs else None),
        ):
            differences, timed[name] = yield from self._differences(name, touched, make)
            tables[name] = yield from self._encode(self._sent[name] if is_complete else differences)
        head = {field: value for field, value in whole.items() if is_complete or value != self._sent_whole[field]}
        self._sent_whole, scene.is_timed = whole, None
        if any(timed.values()) and not is_complete:
            head["timed"] = {name: ids for name, ids in timed.items() if ids}
        if warnings:
            head["warnings"] = warnings[:]
            warnings.clear()
        if not head and not any(tables.values()):
            return None
        yield from self._arrays.forget_unused()
        head.update({"complete": True} if is_complete else {}, type="update", number=number)
        return wire.encode_tables(head, tables)

    def _differences(
        self, table: str, touched: set[str], make: Callable[[str], Record | None]
    ) -> Steps[tuple[Record, list[str]]]:
        """Also the ids of those that are time's doing."""
        sent, is_timed, differences, timed = self._sent[table], self.scene.is_timed, {}, []
        for id in touched:
            record = make(id)
            if record != sent.get(id):
                differences[id] = record
                if is_timed is not None and is_timed(table, id, record is not None and id in sent):
                    timed.append(id)
                if record is None:
                    del sent[id]
                else:
                    sent[id] = record
            yield
        touched.clear()
        return differences, timed

    def _encode(self, table: Record) -> Steps[list[bytes]]:
        parts, rows = [], iter(table.items())
        for batch in iter(lambda: dict(islice(rows, _BATCH)), {}):
            try:
                parts.append(wire.entries(batch))
            except ValueError:
                self._warn("numbers", "Some numbers in the scene are not finite, and were sent as 0")
                parts.append(wire.entries(wire.finite(batch)))
            yield
        return parts

    def _node(self, id: str) -> Record | None:
        node = self.scene.get(id)
        if node is None:
            return None
        mesh = self.meshes.present(node.mesh)
        materials = tuple(map(self.materials.present, node.materials)) if mesh else ()
        values = zip(Node._fields, node._replace(mesh=mesh, materials=materials), _BLANK_NODE)
        record: Record = {field: value for field, value, default in values if value != default}
        for field in record.keys() & {"light", "camera"}:
            record[field] = record_of(record[field])
        return record

    def _material(self, id: str) -> Record | None:
        record = self.materials.records.get(id)
        if record is None:
            return None
        maps = {role: use for role, use in record["maps"].items() if self.textures.present(use["texture"])}
        return {**record, "maps": maps}

    def _refresh(self, shelf: _Shelf, id: str, read: Callable[[str, bool], Steps[Record | None]]) -> Steps[None]:
        """Each `read` first lets go of what it held, if it is told that the thing is not wanted."""
        subject = f"{shelf.kind} {id}"
        shelf.touched.add(id)
        self._warn(subject, None)
        if id not in shelf.users:
            yield from read(id, False)
            shelf.records.pop(id, None)
            return
        try:
            shelf.records[id] = yield from read(id, True)
        except Exception as error:
            # One thing that cannot be read must not cost the artist the whole link.
            if not isinstance(error, (OSError, TooLargeError)):
                traceback.print_exc()
            self._warn(subject, f"The {shelf.kind} `{id}` is left out: {error}")
            shelf.records[id] = yield from read(id, False)

    def _read_material(self, id: str, is_wanted: bool) -> Steps[Record | None]:
        material = self._host.read_material(id) if is_wanted else None
        maps = {role: record_of(use) for role, use in (material and material.maps or {}).items()}
        old_maps = (self.materials.records.get(id) or {}).get("maps", {})
        self.textures.use(id, (use["texture"] for use in old_maps.values()), (use["texture"] for use in maps.values()))
        return at_once(None if material is None else {**record_of(material), "maps": maps})

    def _read_texture(self, id: str, is_wanted: bool) -> Steps[Record | None]:
        # A file that could not be read stays watched, so that it is sent when it appears.
        if is_wanted or id not in self.textures.users:
            self.files.forget(id)
        texture = (yield from self._host.read_texture(id)) if is_wanted else None
        data = None if texture is None else texture.data
        if texture is not None and data is None and texture.path and not self.files.is_read_by_engine(texture.path):
            data = yield from self.files.read(id, texture.path)
        names = yield from self._arrays.assign(("texture", id), {} if data is None else {"data": data})
        return None if texture is None else {**record_of(texture), **names}

    def _read_mesh(self, id: str, is_wanted: bool) -> Steps[Record | None]:
        mesh = self._host.read_mesh(id) if is_wanted else None
        if mesh is None:
            yield from self._arrays.assign(("mesh", id), {})
            return None
        return mesh_record(mesh, (yield from self._arrays.assign(("mesh", id), mesh_buffers(mesh))))

    def _read_rigs(self, everything: bool) -> Steps[None]:
        """With `everything`, the warnings have been cleared."""
        rigs = dict(self.scene.rigs)
        for id in sorted(rigs.keys() | self._rigs.keys()):
            rig, (known, record) = rigs.get(id), self._rigs.get(id, (None, None))
            if rig is known and not (everything and record is None):
                continue
            self._touched_rigs.add(id)
            self._warn(f"size of rig {id}", None)
            try:
                names = yield from self._arrays.assign(("rig", id), {} if rig is None else rig_buffers(rig))
                record = rig and rig_record(rig, names)
            except TooLargeError as error:
                self._warn(f"size of rig {id}", f"The rig `{id}` is left out: {error}")
                record = None
                yield from self._arrays.assign(("rig", id), {})
            if rig is None:
                del self._rigs[id]
            else:
                self._rigs[id] = (rig, record)
