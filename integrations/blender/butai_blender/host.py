"""Answers the core from Blender's dependency graph."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

import bpy

from . import images, settings
from .contents import Contents, uv_names
from .core import Filter, Host, Link, Material, Mesh, Scene, Space, Texture, Time
from .hierarchy import Hierarchy, Source
from .identities import FileIds, has_saved_ids, key_of
from .instances import instances
from .materials import MaterialReader, Sampled
from .meshes import MeshReader, triangle_count


class Wide(Enum):
    """Marks that name no data-block."""

    #: Time, units and the engine's parameters. Every read takes those in.
    SETTINGS = 1
    #: Objects may have come, gone or been hidden.
    OUTLINE = 2
    #: Any node may differ.
    NODES = 3
    #: Any material may differ.
    MATERIALS = 4


class Changed(NamedTuple):
    """A mark for a block. `kind` is `object`, `shape` (of an object), `optics`, `mesh`, `material` or `image`."""

    kind: str
    key: int


def current_layer() -> tuple[Any, Any]:
    """The scene and the view layer to send. A timer has no window of its own."""
    window = bpy.context.window or next(iter(bpy.context.window_manager.windows), None)
    shown = bpy.context if window is None else window
    return shown.scene, shown.view_layer


def areas(*types: str) -> Iterator[Any]:
    for window in bpy.context.window_manager.windows:
        yield from (area for area in window.screen.areas if area.type in types)


class _File:
    """All that is known about the open file."""

    def __init__(self, link: Link) -> None:
        self.ids = FileIds()
        self.contents = Contents(self.ids, link.mark_mesh)
        self.hierarchy = Hierarchy(self.ids, self.contents)
        self.mesh_reader = MeshReader()
        self.textures: dict[str, Sampled] = {}
        #: For each material that was read, the UV set of its normal map, if it has one.
        self.normal_maps: dict[str, int | None] = {}
        self.mesh_uvs: dict[str, tuple[str, ...]] = {}


class Blender(Host):
    """The host, and the link that serves it."""

    def __init__(self) -> None:
        self.link = Link(self, f"Blender {bpy.app.version_string}")
        self._file: _File | None = None
        self._generated: dict[str, tuple[Any, str, int]] | None = None

    @property
    def file(self) -> _File:
        if self._file is None:
            self._file = _File(self.link)
        return self._file

    def close_file(self) -> None:
        self._file = None

    def change_file(self) -> None:
        # Saved ids go by name, so they must find their blocks before anything is renamed.
        self._file = _File(self.link) if has_saved_ids() else None
        self.link.mark_all()

    def save_ids(self) -> None:
        if self._file is not None:
            self._file.ids.save()

    def drop_references(self) -> None:
        """Must follow every tick, since the next evaluation frees what they point to."""
        self._generated = None

    def read(self, scene: Scene, dirty: set[Any] | None) -> None:
        self.drop_references()
        source, file = _source(), self.file
        settings.declare(self.link.parameters)
        _read_settings(source.scene, scene)
        marks = dirty or set()
        objects = set()
        for mark in marks:
            if isinstance(mark, Changed):
                objects.update(self._spread(mark))
        if Wide.MATERIALS in marks:
            for material in file.normal_maps:
                self.link.mark_material(material)
        if dirty is None or Wide.NODES in marks or (Wide.OUTLINE in marks and file.hierarchy.has_new_outline(source)):
            file.hierarchy.scan(source, scene)
        elif objects:
            file.hierarchy.update(source, scene, objects)
        if dirty is None or marks & {Wide.NODES, Wide.OUTLINE}:
            scene.isolate = self._local_view(source)

    def read_mesh(self, id: str) -> Mesh | None:
        source, file = _source(), self.file
        if id.startswith("part "):
            found = self._generated_meshes(source).get(id)
            return None if found is None else self._mesh(source, id, *found, may_change=False)
        for user in file.contents.mesh_users.get(id, ()):
            item = file.ids.objects.find(user)
            if item is not None and item.type == "MESH" and file.contents.mesh_id(item) == id:
                evaluated = item.evaluated_get(source.depsgraph)
                slots = len(evaluated.material_slots)
                try:
                    # In edit mode, only this copy has the edits.
                    return self._mesh(source, id, evaluated.to_mesh(), item.data.name, slots, may_change=True)
                finally:
                    evaluated.to_mesh_clear()
        return None

    def read_material(self, id: str) -> Material | None:
        file = self.file
        block = file.ids.materials.find(id)
        if block is None:
            return None
        reader = MaterialReader(file.contents.material_uvs.get(id, ()), file.ids.images.of)
        material = reader.read(block)
        file.textures.update((use.id, use) for use in reader.textures)
        if reader.skipped:
            nodes = ", ".join(sorted(set(reader.skipped)))
            self.link.warn(f"material {id}", f"{block.name}: the engine does not get {nodes}; bake to an image")
        normal_map = (material.maps or {}).get("normal")
        uv_set = None if normal_map is None else normal_map.uv_set
        if file.normal_maps.get(id, uv_set) != uv_set:
            for mesh, materials in file.contents.mesh_materials.items():
                if id in materials:
                    self.link.mark_mesh(mesh)
        file.normal_maps[id] = uv_set
        return material

    def read_texture(self, id: str) -> Texture | None:
        use = self.file.textures.get(id)
        image = use and self.file.ids.images.find(use.image)
        return images.texture(image, use) if use and image else None

    def redraw(self) -> None:
        for area in areas("VIEW_3D"):
            area.tag_redraw()

    def status_changed(self) -> None:
        settings.declare(self.link.parameters)
        for area in areas("VIEW_3D", "PROPERTIES"):
            for region in area.regions:
                if region.type == ("UI" if area.type == "VIEW_3D" else "WINDOW"):
                    region.tag_redraw()

    def _spread(self, mark: Changed) -> list[int]:
        """Marks what depends on a block. Returns the keys of the objects to read again."""
        file, link = self.file, self.link
        objects = file.ids.objects.ids
        if mark.kind == "optics":
            return [objects.key(user) for user in file.contents.data_users.get(mark.key, ())]
        if mark.kind == "shape":
            for mesh in file.contents.object_meshes.get(objects.get(mark.key) or "", ()):
                link.mark_mesh(mesh)
        elif mark.kind == "mesh":
            link.mark_mesh(f"mesh {file.ids.meshes.ids.get(mark.key)}")
        elif mark.kind == "material":
            link.mark_material(file.ids.materials.ids.get(mark.key) or "")
        elif mark.kind == "image":
            image = file.ids.images.ids.get(mark.key)
            for id, use in file.textures.items():
                if use.image == image:
                    link.mark_texture(id)
        return [mark.key] if mark.kind in ("object", "shape") else []

    def _local_view(self, source: Source) -> tuple[str, ...] | None:
        spaces = (area.spaces.active for area in areas("VIEW_3D"))
        space = next((space for space in spaces if space.local_view is not None), None)
        if space is None:
            return None
        shown = (it for it in source.view_layer.objects if it.visible_get(view_layer=source.view_layer, viewport=space))
        return tuple(sorted(map(self.file.ids.objects.of, shown)))

    def _generated_meshes(self, source: Source) -> dict[str, tuple[Any, str, int]]:
        """Only walking all instances reaches them, so one walk serves a whole tick."""
        if self._generated is None:
            self._generated = {}
            for instance in instances(source.depsgraph, self.file.ids.objects, None):
                if instance.generated is not None and instance.generated.id not in self._generated:
                    item = instance.evaluated
                    self._generated[instance.generated.id] = (item.data, item.original.name, len(item.material_slots))
        return self._generated

    def _mesh(self, source: Source, id: str, mesh: Any, name: str, slots: int, may_change: bool) -> Mesh | None:
        file = self.file
        triangles = 0 if mesh is None else triangle_count(mesh)
        if source.filter.is_too_heavy(triangles):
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


def _source() -> Source:
    scene, view_layer = current_layer()
    view_layer.update()
    chosen = scene.butai
    return Source(scene, view_layer, view_layer.depsgraph, Filter(chosen.exclude, chosen.max_triangles), chosen.only)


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
