"""Answers the core from Blender's dependency graph."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

import bpy

from . import images, settings, shading
from .baking import Baker, flaws
from .blocks import key_of
from .contents import Contents, uv_names
from .core import Host, Link, Material, Mesh, Scene, Space, Steps, Texture, Time, at_once
from .hierarchy import Hierarchy
from .identities import FileIds, has_saved_ids
from .materials import MaterialReader, Sampled, world_color
from .meshes import MeshReader, triangle_count
from .properties import Properties
from .rigs import Rigs
from .source import Source, current_layer
from .timing import Timing


class Wide(Enum):
    """Marks that name no data-block.

    The others are a kind and a key. The kind is `object`, `shape` (of one), `optics`, `mesh`, `material` or `image`;
    or `edit`, for an object that something other than time has changed.
    """

    #: Time, units and the engine's parameters. Every read takes those in.
    SETTINGS = 1
    #: Objects may have come, gone or been hidden.
    OUTLINE = 2
    #: Any node may differ.
    NODES = 3
    #: Any material may differ.
    MATERIALS = 4
    #: Any rig may differ.
    RIGS = 5


def areas(*types: str) -> Iterator[Any]:
    for window in bpy.context.window_manager.windows:
        yield from (area for area in window.screen.areas if area.type in types)


class _File:
    """All that is known about the open file."""

    def __init__(self, link: Link, source: Source) -> None:
        self.ids = FileIds()
        self.contents = Contents(self.ids, link.mark_mesh, Properties(self.ids.objects, link.warn))
        self.timing = Timing(self.ids, self.contents)
        self.rigs = Rigs(source, self.ids.objects, partial(link.mark, Wide.SETTINGS))
        #: The rigs that may have a warning.
        self.warned_rigs: set[str] = set()
        self.hierarchy = Hierarchy(source, self.ids.objects, self.contents)
        self.mesh_reader = MeshReader()
        self.textures: dict[str, Sampled] = {}
        #: For each material that was read, the UV set of its normal map, if it has one.
        self.normal_maps: dict[str, int | None] = {}
        self.mesh_uvs: dict[str, tuple[str, ...]] = {}
        self.baker = Baker(lambda kind, id: getattr(self.ids, f"{kind}s").find(id), partial(_mark_baked, link))


def _mark_baked(link: Link, material: str, textures: list[str]) -> None:
    link.mark_material(material)
    for texture in textures:
        link.mark_texture(texture)


class Blender(Host):
    """The host, and the link that serves it."""

    def __init__(self) -> None:
        self.link = Link(self, f"Blender {bpy.app.version_string}")
        self._file: _File | None = None
        self.source = Source()

    @property
    def file(self) -> _File:
        if self._file is None:
            self._file = _File(self.link, self.source)
        return self._file

    @property
    def workers(self) -> tuple[Baker | Rigs, ...]:
        """All that works in another Blender."""
        return () if self._file is None else (self._file.baker, self._file.rigs)

    def close_file(self) -> None:
        for worker in self.workers:
            worker.stop()
        self._file = None

    def change_file(self) -> None:
        self.close_file()
        # Saved ids go by name, so they must find their blocks before anything is renamed.
        self._file = _File(self.link, self.source) if has_saved_ids() else None
        self.link.mark_all()

    def save_ids(self) -> None:
        if self._file is not None:
            self._file.ids.save()
            self.drop_references()

    def drop_references(self) -> None:
        """Must follow every tick, since the next edit or evaluation may free what they point to."""
        self.source.drop_references()
        if self._file is not None:
            self._file.ids.drop_references()

    def read(self, scene: Scene, dirty: set[Any] | None) -> Steps[None]:
        settings.declare(self.link.parameters)
        self.drop_references()
        _read_settings(self.source.now.scene, scene)
        self._read_world(scene)
        file, marks = self.file, dirty or set()
        file.timing.begin_read()
        scene.is_timed, self.is_waiting = None if dirty is None else file.timing.is_timed, False
        objects: set[int] = set()
        for mark in marks:
            if not isinstance(mark, Wide):
                objects.update(self._spread(*mark))
            yield
        for material in file.normal_maps if Wide.MATERIALS in marks else ():
            self.link.mark_material(material)
        if dirty is None or Wide.NODES in marks:
            yield from file.hierarchy.read_all(scene)
        elif objects or Wide.OUTLINE in marks:
            yield from file.hierarchy.read(scene, objects, may_differ=Wide.OUTLINE in marks)
        if dirty is None or Wide.NODES in marks or Wide.OUTLINE in marks:
            scene.isolate = None if _local_view() is None else (yield from file.hierarchy.local_view(_local_view))
        if self.link.wants_rigs:
            yield from self._read_rigs(scene, dirty)

    def read_mesh(self, id: str) -> Mesh | None:
        depsgraph, file = self.source.now.depsgraph, self.file
        if id.startswith("part "):
            shown = file.hierarchy.instances.showing(id)
            if shown is None:
                return None
            return self._mesh(id, shown.data, shown.original.name, len(shown.material_slots), may_change=False)
        for user in file.contents.mesh_users.get(id, ()):
            item = file.ids.objects.find(user)
            if item is not None and item.type == "MESH" and file.contents.mesh_id(item) == id:
                evaluated = item.evaluated_get(depsgraph)
                slots = len(evaluated.material_slots)
                try:
                    # In edit mode, only this copy has the edits.
                    return self._mesh(id, evaluated.to_mesh(), item.data.name, slots, may_change=True)
                finally:
                    evaluated.to_mesh_clear()
        return None

    def read_material(self, id: str) -> Material | None:
        file = self.file
        block = file.ids.materials.find(id)
        if block is None:
            return None
        reader = MaterialReader(file.contents.material_uvs.get(id, ()), file.ids.images.of)
        material, losses = self._baked(id, reader.read(block), reader)
        file.textures.update((use.id, use) for use in reader.textures)
        losses += [f"the engine has no {', '.join(reader.lost)}"] if reader.lost else []
        self.link.warn(f"material {id}", f"{block.name}: {'; '.join(losses)}" if losses else None)
        normal_map = (material.maps or {}).get("normal")
        uv_set = None if normal_map is None else normal_map.uv_set
        if file.normal_maps.get(id, uv_set) != uv_set:
            for mesh, materials in file.contents.mesh_materials.items():
                if id in materials:
                    self.link.mark_mesh(mesh)
        file.normal_maps[id] = uv_set
        return material

    def read_texture(self, id: str) -> Steps[Texture | None]:
        if id not in self.file.textures and id.startswith("baked "):
            return at_once(self.file.baker.texture(id))
        use = self.file.textures.get(id)
        image = use and self.file.ids.images.find(use.image)
        return images.texture(image, use) if use and image else at_once(None)

    def redraw(self) -> None:
        for area in areas("VIEW_3D"):
            area.tag_redraw()

    def status_changed(self) -> None:
        settings.declare(self.link.parameters)
        for area in areas("VIEW_3D", "PROPERTIES"):
            for region in area.regions:
                if region.type == ("UI" if area.type == "VIEW_3D" else "WINDOW"):
                    region.tag_redraw()

    def _read_rigs(self, scene: Scene, dirty: set[Any] | None) -> Steps[None]:
        file, marks = self.file, dirty or set()
        edited = {file.ids.objects.ids.get(it[1]) or "" for it in marks if not isinstance(it, Wide) and it[0] == "edit"}
        yield from file.timing.remember_all() if dirty is None else ()
        if dirty is None or edited or marks & {Wide.OUTLINE, Wide.NODES, Wide.RIGS}:
            yield from file.rigs.survey(scene)
        file.rigs.note_edits(None if dirty is None or Wide.RIGS in marks else edited)
        # Sent without its rigs, a character that was saved before would lose its bones for a moment.
        while dirty is None and not file.rigs.is_whole:
            file.rigs.poll(0.001)
            self.is_waiting = True
            yield
        self.is_waiting = False
        scene.rigs = {id: rig for id, (rig, _) in file.rigs.results.items() if rig is not None}
        for id in file.warned_rigs | file.rigs.results.keys():
            self.link.warn(f"rig {id}", file.rigs.results.get(id, (None, None))[1])
        file.warned_rigs = set(file.rigs.results)

    def _read_world(self, scene: Scene) -> None:
        world = self.source.now.scene.world
        scene.ambient, is_whole = (None, True) if world is None else world_color(world)
        self.link.warn("world", None if is_whole else f"{world.name}: the engine gets one colour, and no sky or image")

    def _baked(self, id: str, material: Material, reader: MaterialReader) -> tuple[Material, list[str]]:
        """The material with its newest bake, and what is lost all the same."""
        baker, size = self.file.baker, self.source.now.scene.butai.bake_size
        nodes = ", ".join(sorted(set().union(*reader.skipped.values())))
        sockets = reader.skipped_inputs() if nodes else []
        users = self._users(id) if size and shading.needs_mesh(sockets) else None
        if not nodes or not size or users == []:
            baker.want(id, None)
            hint = "give its mesh a UV map" if size else "set a Bake Size"
            return material, [f"the engine does not get {nodes}; {hint} to have it baked"] if nodes else []
        baked = baker.want(id, baker.order(set(reader.skipped), sockets, size, users[0] if users else None))
        losses = flaws(sockets, set(reader.skipped))
        if users and len(users) > 1:
            losses.append(f"it is baked for {users[0][1].name}, and may not fit {users[1][1].name}; give that a copy")
        if baked is not None and baked.error:
            losses.append(f"the engine does not get {nodes}, since baking failed: {baked.error}")
        return material if baked is None else baked.applied(id, material), losses

    def _users(self, material: str) -> list[tuple[str, Any]]:
        """For each mesh that has UVs and the material, one object with its id."""
        file = self.file
        users: dict[int, tuple[str, Any]] = {}
        block = file.ids.materials.find(material)
        for mesh in sorted(it for it, materials in file.contents.mesh_materials.items() if material in materials):
            for id in sorted(file.contents.mesh_users.get(mesh, ())):
                item = file.ids.objects.find(id)
                is_fit = item is not None and item.type == "MESH" and item.data.uv_layers
                if is_fit and any(slot.material == block for slot in item.material_slots):
                    users.setdefault(key_of(item.data), (id, item))
                    break
        return list(users.values())

    def _spread(self, kind: str, key: int) -> list[int]:
        """Marks what depends on a block. Returns the keys of the objects to read again."""
        file, link = self.file, self.link
        objects = file.ids.objects.ids
        if kind == "optics":
            return [objects.key(user) for user in file.contents.data_users.get(key, ())]
        if kind == "shape":
            for mesh in file.contents.object_meshes.get(objects.get(key) or "", ()):
                link.mark_mesh(mesh)
        elif kind == "mesh":
            link.mark_mesh(f"mesh {file.ids.meshes.ids.get(key)}")
            for material in file.baker.materials(on_meshes=True):
                link.mark_material(material)
        elif kind == "material":
            link.mark_material(file.ids.materials.ids.get(key) or "")
        elif kind == "image":
            for material in file.baker.note_image(key):
                link.mark_material(material)
            image = file.ids.images.ids.get(key)
            for id, use in file.textures.items():
                if use.image == image:
                    link.mark_texture(id)
        return [key] if kind in ("object", "shape") else []

    def _mesh(self, id: str, mesh: Any, name: str, slots: int, may_change: bool) -> Mesh | None:
        file = self.file
        triangles = 0 if mesh is None else triangle_count(mesh)
        if self.source.now.filter.is_too_heavy(triangles):
            self.link.warn(f"mesh {id}", f"{name} is left out: its {triangles:,} triangles are over the filter's limit")
            return None
        if not triangles:
            return None
        materials, uv_maps = file.contents.mesh_materials[id], uv_names(mesh)
        if file.mesh_uvs.get(id, uv_maps) != uv_maps:
            for material in materials:
                self.link.mark_material(material)
        file.mesh_uvs[id] = uv_maps
        uv_sets = (uv_set for material in materials if (uv_set := file.normal_maps.get(material)) is not None)
        return file.mesh_reader.read(mesh, name, max(slots, 1), min(uv_sets, default=None), may_change)


def _local_view() -> Any:
    """The first 3D view that is in local view, if any."""
    spaces = (area.spaces.active for area in areas("VIEW_3D"))
    return next((space for space in spaces if space.local_view is not None), None)


def _read_settings(source: Any, scene: Scene) -> None:
    rate, frame = source.render.fps / source.render.fps_base, source.frame_current_final
    scene.space = Space("z", "-y", source.unit_settings.scale_length)
    scene.document = bpy.path.basename(bpy.data.filepath) or "Untitled"
    scene.time = Time(frame / rate, frame, rate, is_playing())
    scene.settings = settings.values(source)


def is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def situation() -> object:
    """What can change without a word from Blender."""
    scene, view_layer = current_layer()
    return key_of(scene), view_layer.name
