"""The self-test's cases. Each starts in an empty scene that is linked to an engine.

The project's own tests run these same cases, with a fake of Maya and the real engine.
"""

from __future__ import annotations

import struct
import zlib
from pathlib import Path
from typing import Callable

from maya import cmds
from maya.api import OpenMaya as om

from . import arrays, plugin
from .selftest_trial import Seen, Trial, expect

CASES: list[Callable[[Trial], None]] = []


def _case(function: Callable[[Trial], None]) -> Callable[[Trial], None]:
    CASES.append(function)
    return function


def cube(name: str, x: float = 0.0) -> str:
    """Returns its full path."""
    path = "|" + str(cmds.polyCube(name=name)[0]).lstrip("|")
    cmds.setAttr(f"{path}.translateX", x)
    return path


def material(name: str, kind: str = "lambert") -> str:
    """Returns the shading group."""
    shader = cmds.shadingNode(kind, asShader=True, name=name)
    group: str = cmds.sets(renderable=True, noSurfaceShader=True, empty=True, name=f"{name}SG")
    cmds.connectAttr(f"{shader}.outColor", f"{group}.surfaceShader")
    return group


def file_texture(name: str, path: Path) -> str:
    """Writes an image of one pixel. The node's placement is called `<name>Place`."""
    header, pixels = struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0), zlib.compress(b"\0\x80\x80\xff")
    chunks = (b"IHDR" + header, b"IDAT" + pixels, b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    file = cmds.shadingNode("file", asTexture=True, name=name)
    placement = cmds.shadingNode("place2dTexture", asUtility=True, name=f"{name}Place")
    cmds.connectAttr(f"{placement}.outUV", f"{file}.uvCoord")
    cmds.setAttr(f"{file}.fileTextureName", path.as_posix(), type="string")
    return str(file)


def save(path: Path) -> str:
    cmds.file(rename=path.as_posix())
    cmds.file(save=True, type="mayaAscii")
    return path.as_posix()


def _child(node: str) -> str:
    return (cmds.listRelatives(node, children=True) or [""])[0]


def _ids(nodes: dict[str, Seen]) -> dict[str, str]:
    return {path: node.id for path, node in nodes.items()}


def _parts(node: Seen) -> list[tuple[str, int]]:
    return sorted((surface["name"], triangles) for surface, triangles in node.parts)


@_case
def combine_and_delete_history(trial: Trial) -> None:
    parts = cube("left", -2), cube("right", 2)
    trial.check()
    combined = cmds.polyUnite(*parts, name="both")[0]
    trial.check()
    cmds.delete(combined, constructionHistory=True)
    expect(list(trial.check()), ["|both"], "what is left")


@_case
def undo_and_redo_a_delete(trial: Trial) -> None:
    cmds.group(cube("box", 1), name="crate")
    before = _ids(trial.check())
    cmds.delete("crate")
    expect(trial.check(), {}, "what is left")
    cmds.undo()
    expect(_ids(trial.check()), before, "the ids after undo")
    cmds.redo()
    expect(trial.check(), {}, "what is left after redo")
    cmds.undo()
    cmds.setAttr("box.translateY", 3)
    trial.check()


@_case
def move_a_pivot_shear_and_mirror(trial: Trial) -> None:
    box = cube("box", 1)
    cmds.setAttr(f"{box}.rotate", 10, 20, 30)
    trial.check()
    for attribute, value in (("rotatePivot", (3, 0, 1)), ("scale", (-1, 2, 1)), ("scalePivot", (0, 2, 0))):
        cmds.setAttr(f"{box}.{attribute}", *value)
        trial.check()
    cmds.setAttr(f"{box}.shear", 0.5, 0, 0)
    trial.check()


@_case
def offset_or_ignore_the_parent(trial: Trial) -> None:
    cmds.group(cube("box", 1), name="crate")
    cmds.setAttr("box.offsetParentMatrix", *(0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1), type="matrix")
    trial.check()
    cmds.setAttr("box.inheritsTransform", False)
    trial.check()
    cmds.setAttr("crate.translateZ", 9)
    trial.check()


@_case
def instance_a_group(trial: Trial) -> None:
    cmds.group(cube("a", 1), cube("b", 3), name="first")
    before = _ids(trial.check())
    cmds.instance("first", name="second")
    cmds.setAttr("second.translateY", 5)
    nodes = trial.check()
    expect(nodes["|second|a"].mesh, nodes["|first|a"].mesh, "the instance's mesh")
    expect({path: nodes[path].id for path in before}, before, "the original's ids")
    cmds.setAttr("|first|a.translateZ", 2)
    trial.check()
    cmds.delete("first")
    expect(trial.check()["|second|a"].id, nodes["|second|a"].id, "the remaining instance's id")


@_case
def edit_vertices_and_history(trial: Trial) -> None:
    box, maker = cmds.polyCube(name="box")
    trial.check()
    for width in (2, 3):
        cmds.setAttr(f"{maker}.width", width)
        trial.check()
        cmds.move(0, 1, 0, f"{box}.vtx[3]", relative=True)
        trial.check()


@_case
def one_name_twice_renamed_and_reparented(trial: Trial) -> None:
    for x, group in enumerate(("one", "two")):
        cmds.group(cube("part", 3 * x), name=group)
        cmds.rename(f"|{group}|{_child(group)}", "box")
    before = _ids(trial.check())
    cmds.rename("|one|box", "lid")
    cmds.parent("|one|lid", "|two|box")
    expect(trial.check()["|two|box|lid"].id, before["|one|box"], "the id after renaming and reparenting")


@_case
def shade_faces_and_instances(trial: Trial) -> None:
    box, red, blue = cube("box"), material("red"), material("blue")
    cmds.sets(box, edit=True, forceElement=red)
    cmds.instance(box, name="twin")
    cmds.sets("|twin", edit=True, forceElement=blue)
    nodes = trial.check()
    expect([_parts(nodes["|box"]), _parts(nodes["|twin"])], [[("red", 12)], [("blue", 12)]], "the materials")
    expect(nodes["|twin"].mesh, nodes["|box"].mesh, "the instance's mesh")
    for faces, triangles in (("0:1", 4), ("2", 6)):
        cmds.sets(f"{box}.f[{faces}]", edit=True, forceElement=blue)
        nodes = trial.check()
        expect(_parts(nodes["|box"]), [("blue", triangles), ("red", 12 - triangles)], "the materials by face")
        expect(_parts(nodes["|twin"]), [("blue", 12)], "the other instance's materials")


@_case
def connect_and_disconnect_a_texture(trial: Trial) -> None:
    cmds.sets(cube("box"), edit=True, forceElement=material("paint"))
    cmds.setAttr("paint.color", 1, 0.5, 0)
    cmds.setAttr("paint.diffuse", 0.5)
    expect(trial.check()["|box"].parts[0][0]["base_color"], [0.5, 0.25, 0.0, 1.0], "the colour")
    image = trial.folder / "wood.png"
    cmds.connectAttr(f"{file_texture('wood', image)}.outColor", "paint.color")
    trial.check()
    cmds.setAttr("woodPlace.repeatUV", 2, 3)
    cmds.setAttr("woodPlace.mirrorV", True)
    base = trial.check()["|box"].parts[0][0]["maps"]["base"]
    expect(base["transform"], [[2.0, 0.0], [0.0, 3.0], [0.0, 0.0]], "the placement")
    texture = trial.mirror().textures[base["texture"]]
    expect([Path(texture["path"]).name, texture["wrap"]], [image.name, ["repeat", "mirror"]], "the texture")
    cmds.disconnectAttr("wood.outColor", "paint.color")
    expect(trial.mirror().textures, {}, "the textures")


@_case
def a_normal_map_has_mayas_tangents(trial: Trial) -> None:
    plane = cmds.polyPlane(name="floor", subdivisionsX=1, subdivisionsY=1, constructionHistory=False)[0]
    cmds.sets(plane, edit=True, forceElement=material("stone"))
    expect(trial.check()["|floor"].frames, [], "the tangents without a normal map")
    bump = cmds.shadingNode("bump2d", asUtility=True)
    cmds.setAttr(f"{bump}.bumpInterp", 1)
    cmds.connectAttr(f"{file_texture('bumps', trial.folder / 'bumps.png')}.outAlpha", f"{bump}.bumpValue")
    cmds.connectAttr(f"{bump}.outNormal", "stone.normalCamera")
    expect(trial.check()["|floor"].frames, [((0.0, 1.0, 0.0), (1.0, 0.0, 0.0, 1.0))] * 4, "the normals and tangents")
    expect([it["srgb"] for it in trial.mirror().textures.values()], [False], "whether the normal map is a colour")
    cmds.polyEditUV(f"{plane}.map[*]", scaleU=-1, scaleV=1)
    expect(trial.check()["|floor"].frames, [((0.0, 1.0, 0.0), (-1.0, 0.0, 0.0, -1.0))] * 4, "those of mirrored UVs")


@_case
def play_and_pose_a_rig(trial: Trial) -> None:
    box, skin = cube("box"), cube("skin", 4)
    handle = cmds.cluster(skin)[1]
    for node in (box, handle):
        for frame, height in ((1, 0), (11, 5)):
            cmds.setKeyframe(node, attribute="translateY", time=frame, value=height)
    for frame in (1, 4, 11):
        cmds.currentTime(frame)
        trial.check()
        expect(trial.mirror().frame, float(frame), "the frame")
    cmds.setAttr(f"{handle}.translateZ", 2)
    trial.check()


@_case
def hide_by_attribute_and_by_layer(trial: Trial) -> None:
    cmds.group(cube("box"), name="crate")
    layer = cmds.createDisplayLayer(empty=True)
    cmds.editDisplayLayerMembers(layer, "box")
    for node in ("crate", _child("box"), layer):
        for shown in (False, True):
            cmds.setAttr(f"{node}.visibility", shown)
            expect(trial.check()["|crate|box"].shown, shown, f"whether the box is shown, by {node}")


@_case
def reopen_the_scene(trial: Trial) -> None:
    cmds.instance(cmds.group(cube("box", 1), name="crate"), name="twin")
    plugin.set_parameter("exposure", 1.5)
    before = _ids(trial.check())
    materials = list(trial.mirror().materials)
    file = save(trial.folder / "scene.ma")
    cmds.file(newFile=True, force=True)
    expect(trial.check(), {}, "a new scene")
    cmds.file(file, open=True, force=True)
    expect(_ids(trial.check()), before, "the ids after reopening")
    expect(list(trial.mirror().materials), materials, "the id of the default material")
    expect(trial.mirror().settings["exposure"], 1.5, "the saved exposure")
    cmds.setAttr("twin.translateY", 2)
    trial.check()


@_case
def reference_a_file_twice(trial: Trial) -> None:
    cube("box")
    file = save(trial.folder / "prop.ma")
    cmds.file(newFile=True, force=True)
    for namespace in ("one", "two"):
        cmds.file(file, reference=True, namespace=namespace)
        trial.check()
    cmds.setAttr("two:box.translateX", 4)
    expect(len({node.id for node in trial.check().values()}), 2, "the number of ids")


@_case
def read_as_for_a_large_mesh(trial: Trial) -> None:
    """In slices, and with points and normals straight from Maya's memory."""
    usual, arrays.SLICE = arrays.SLICE, 16
    try:
        cmds.polyPlane(name="terrain", subdivisionsX=4, subdivisionsY=4)
        trial.check()
        cmds.move(0, 1, 0, "terrain.vtx[7]", relative=True)
        trial.check()
        arrays.SLICE = 3
        a_normal_map_has_mayas_tangents(trial)
    finally:
        arrays.SLICE = usual


@_case
def filter_a_heavy_scene(trial: Trial) -> None:
    cube("box")
    cmds.group(cube("statue"), name="props_high")
    cmds.polyPlane(name="terrain", subdivisionsX=4, subdivisionsY=4)
    plugin.set_filter(exclude="*_high", max_triangles=20)
    meshes = {path: node.mesh is not None for path, node in trial.mirror().nodes.items()}
    expect(meshes, {"|box": True, "|terrain": False}, "what has a mesh")
    expect(len(plugin.status().warnings), 1, "the number of warnings")
    plugin.set_filter()
    trial.check()


@_case
def leave_no_callbacks(trial: Trial) -> None:
    node = om.MSelectionList().add(cube("box")).getDependNode(0)
    before = len(om.MMessage.nodeCallbacks(node))
    trial.check()
    expect(len(om.MMessage.nodeCallbacks(node)) > before, True, "whether the node is watched")
    plugin.disconnect()
    expect(len(om.MMessage.nodeCallbacks(node)), before, "the node's callbacks after disconnecting")
    plugin.connect()
