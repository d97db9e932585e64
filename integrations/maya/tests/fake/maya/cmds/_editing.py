"""Commands that read or change the scene."""

import functools
import re

from simulation import matrices, polygons
from simulation.graph import child_of, root_of
from simulation.program import attach, detach, full_name, program


def _edit(command):
    @functools.wraps(command)
    def run(*arguments, **flags):
        with program.edit():
            return command(*arguments, **flags)

    return run


def _plug(name):
    node, _, attribute = name.partition(".")
    node = program.node(node)
    if root_of(attribute) not in node.values and not child_of(node, attribute):
        raise ValueError(f"No object matches name: {name}")
    return node, attribute


def _name(node):
    return program.short_name(node.paths()[0]) if node.has("kDagNode") else node.name


def _mesh(name):
    """The path of the mesh that a name means, and its components if it names any."""
    name, _, components = name.partition(".")
    path = program.path(name)
    if not path[-1].has("kMesh"):
        path += (next(it for it in path[-1].children if it.has("kMesh") and not it.values["intermediateObject"]),)
    numbers = [int(number) for number in re.findall(r"\d+", components)]
    return path, range(numbers[0], numbers[-1] + 1) if numbers else None


def _assign(shape, parent, group, faces=None):
    lists = dict(shape.values["objectGrpCompList"])
    count = len(program.graph.value(shape, "outMesh").faces)
    old = (*lists.get(parent.uuid, ()), *[None] * count)
    lists[parent.uuid] = tuple(group.uuid if faces is None or face in faces else old[face] for face in range(count))
    shape.values["objectGrpCompList"] = tuple(lists.items())
    used = {it for faces in lists.values() for it in faces}
    for _, other, to in program.graph.outputs(shape):
        if other.has("kShadingEngine") and other.uuid not in used:
            del other.inputs[to]
    group.inputs[f"dagSetMembers[{shape.serial}]"] = (shape, "instObjGroups")


def _new_mesh(name, maker=None, data=None):
    transform = program.create("transform", name)
    shape = program.create("mesh", transform.name + "Shape", transform)
    if maker:
        shape.inputs["inMesh"] = (maker, "output")
    else:
        shape.values["inMesh"] = data
    _assign(shape, transform, program.node("initialShadingGroup"))
    return [_name(transform), maker and maker.name]


@_edit
def createNode(kind, name=None, parent=None, skipSelect=False):
    above = parent and program.node(parent)
    node = program.create(kind, name, above)
    if node.has("kShape") and not above:
        detach(node, program.graph.world)
        attach(node, program.create("transform"))
    return _name(node)


def shadingNode(kind, name=None, asShader=False, asTexture=False, asUtility=False):
    return createNode(kind, name)


@_edit
def polyCube(name="pCube#"):
    return _new_mesh(name, program.create("polyCube"))


@_edit
def polyPlane(name="pPlane#", subdivisionsX=10, subdivisionsY=10, constructionHistory=False):
    return _new_mesh(name, data=polygons.plane(subdivisionsX, subdivisionsY))


@_edit
def polyUnite(*names, name="polySurface#"):
    """As in Maya, each part's shape lingers as an intermediate object below a new transform."""
    maker = program.create("polyUnite")
    for index, ((*_, transform, shape), _) in enumerate(map(_mesh, names)):
        maker.inputs[f"inputPoly[{index}]"] = (shape, "worldMesh")
        detach(shape, transform)
        attach(shape, program.create("transform", "transform#", transform))
        shape.values["intermediateObject"] = True
    return _new_mesh(name, maker)


@_edit
def polyEditUV(name, scaleU, scaleV):
    shape = _mesh(name)[0][-1]
    data = shape.values["inMesh"]
    faces = tuple(tuple((u * scaleU, v * scaleV) for u, v in face) for face in data.uvs(""))
    shape.values["inMesh"] = data._replace(uv_sets=(("map1", faces),))


@_edit
def cluster(name):
    deformer, handle = _deform(name, "cluster"), program.create("transform", "clusterHandle#")
    deformer.inputs["matrix"] = (handle, "worldMatrix")
    return [deformer.name, _name(handle)]


@_edit
def skinCluster(*names, toSelectedBones=False):
    """Each point is shared among the joints by its nearness."""
    graph, joints, path = program.graph, list(map(program.node, names[:-1])), _mesh(names[-1])[0]
    worlds, bound = [graph.value(joint, "worldMatrix") for joint in joints], graph.world_matrix(path)
    points = graph.value(path[-1], "outMesh").transformed(bound).points
    rows = [[1 / (0.01 + sum(x * x for x in polygons.between(p, at[12:15]))) for at in worlds] for p in points]
    deformer = _deform(names[-1], "skinCluster")
    deformer.values.update(geomMatrix=bound, weightList=tuple(tuple(it / sum(row) for it in row) for row in rows))
    for number, (joint, world) in enumerate(zip(joints, worlds)):
        deformer.inputs[f"matrix[{2 * number}]"] = (joint, "worldMatrix")
        deformer.values[f"bindPreMatrix[{2 * number}]"] = matrices.inverse(world)
        addAttr(_name(joint), longName="lockInfluenceWeights", attributeType="bool")
    return [deformer.name]


def _deform(name, kind):
    *_, transform, shape = _mesh(name)[0]
    source = shape.inputs.get("inMesh")
    if source is None or not source[0].has("kGeometryFilt"):
        original = program.create("mesh", shape.name + "Orig", transform)
        original.values.update(intermediateObject=True, inMesh=shape.values["inMesh"])
        original.inputs = {to: source for to, source in shape.inputs.items() if to == "inMesh"}
        source = (original, "outMesh")
    deformer = program.create(kind)
    deformer.inputs["input"], shape.inputs["inMesh"] = source, (deformer, "outputGeometry")
    return deformer


def listHistory(name, pruneDagObjects):
    program.readable()
    found = [program.node(name)]
    for node in found:
        found += [source for source, _ in node.inputs.values() if not source.has("kDagNode") and source not in found]
    return [node.name for node in found[1:]] or None


@_edit
def move(x, y, z, name, relative):
    path, points = _mesh(name)
    path[-1].values["pnts"] += tuple((point, (x, y, z)) for point in points)


@_edit
def group(*names, name="group#"):
    paths = [program.path(it) for it in names]
    node = program.create("transform", name)
    for path in paths:
        _reparent(path, node)
    return _name(node)


def _reparent(path, new):
    node = path[-1]
    if new in node.below() or new in node.parents:
        raise RuntimeError(f"Cannot parent {node.name} to {new.name}")
    detach(node, path[-2] if len(path) > 1 else program.graph.world)
    while any(node.name == it.name for above in (new, *node.parents) for it in above.children if it is not node):
        node.name = program.free_name(node.name + "#")
    attach(node, new)


@_edit
def parent(*names, world=False):
    _reparent(program.path(names[0]), program.graph.world if world else program.node(names[1]))


@_edit
def instance(original, name=None):
    path = program.path(original)
    source = path[-1]
    node = program.create("transform", name or source.name + "#", path[-2] if len(path) > 1 else None)
    node.values.update((key, value) for key, value in source.values.items() if key in node.values)
    for child in source.children:
        attach(child, node)
        if child.has("kMesh"):
            lists = dict(child.values["objectGrpCompList"])
            child.values["objectGrpCompList"] += ((node.uuid, lists.get(source.uuid, ())),)
    return [_name(node)]


@_edit
def delete(name, constructionHistory=False):
    if not constructionHistory:
        return program.remove(program.node(name))
    shape = _mesh(name)[0][-1]
    if "inMesh" in shape.inputs:
        maker = shape.inputs["inMesh"][0]
        parts = [source for source, _ in maker.inputs.values()] if maker.kind == "polyUnite" else []
        program.remove(maker)
        for node in parts:
            while node.valid and node.parents and not node.children and node.kind != "world":
                above = node.parents[0]
                program.remove(node)
                node = above


@_edit
def rename(name, new):
    node = program.node(name)
    siblings = [it for above in node.parents for it in above.children] or program.graph.nodes
    node.name = program.free_name(new + "#") if "#" in new or new in {it.name for it in siblings} else new
    return _name(node)


@_edit
def setAttr(name, *values, type=None):
    node, attribute = _plug(name)
    value, child = values[0] if len(values) == 1 else values, child_of(node, attribute)
    if isinstance(value, str) and type != "string":
        raise RuntimeError("setAttr: a string needs its type")
    flags = node.dynamic.get(attribute, {})
    if "minValue" in flags and value < flags["minValue"] or "maxValue" in flags and value > flags["maxValue"]:
        raise RuntimeError(f"setAttr: Cannot set the attribute '{name}' past its limits.")
    if child:
        attribute, old = child[0], node.values[child[0]]
        value = (*old[: child[1]], value, *old[child[1] + 1 :])
    node.values[attribute] = value


def getAttr(name, type=False, asString=False, time=None):
    graph, (node, _, attribute) = program.readable(), name.partition(".")
    if "matrix" in attribute.lower() and attribute not in program.node(node).dynamic:
        # Another time is evaluated apart, and cleans no plug.
        now, dirty, graph.frame = graph.frame, set(graph.dirty), graph.frame if time is None else time
        own = attribute if attribute.startswith("bindPre") else root_of(attribute)
        value, graph.frame, graph.dirty = graph.value(program.node(node), own), now, dirty
        return list(value)
    layer = program.node(node).inputs.get("drawOverride")
    if attribute in ("overrideEnabled", "overrideVisibility"):
        return bool(layer) if attribute == "overrideEnabled" else not layer or layer[0].values["visibility"]
    node, attribute = _plug(name)
    if type:
        flags = node.dynamic[attribute]
        return flags.get("attributeType", flags.get("dataType")).replace("compound", "TdataCompound")
    value = graph.value(node, attribute)
    if asString:
        return [*node.dynamic[attribute]["enumName"].split(":"), *[""] * value][value]
    return [value] if isinstance(value, tuple) else value


def addAttr(name, query=False, edit=False, **flags):
    if query:
        node, attribute = _plug(name)
        return node.dynamic[attribute].get(*flags)
    with program.edit():
        if edit:
            node, attribute = _plug(name)
            node.dynamic[attribute] = {**node.dynamic[attribute], **flags}
            return
        node, attribute = program.node(name), flags["longName"]
        if attribute in node.values or not re.fullmatch(r"[A-Za-z_]\w*", attribute, re.ASCII):
            raise RuntimeError(f"addAttr: {attribute} is taken, or is not a name")
        if "parent" in flags and node.dynamic[flags["parent"]]["attributeType"] != "compound":
            node.values[flags["parent"]] += (flags.get("defaultValue", 0.0),)
        else:
            node.dynamic[attribute] = flags
            blank = {"float3": (), "double3": (), "message": None, None: None}.get(flags.get("attributeType"), 0)
            node.values[attribute] = flags.get("defaultValue", blank)


def listAttr(name, userDefined):
    """As in Maya, with the parts of vectors and compounds."""
    node, names = program.readable() and program.node(name), []
    for attribute, flags in node.dynamic.items():
        is_vector = flags.get("attributeType") in ("float3", "double3")
        names += [attribute, *(attribute + part for part in ("RGB" if flags.get("usedAsColor") else "XYZ") * is_vector)]
    return names or None


def attributeQuery(
    name, node, listParent=False, listChildren=False, message=False, multi=False, hidden=False, usedAsColor=False
):
    owner = program.node(node)
    if name not in owner.dynamic:
        return [child_of(owner, name)[0]] if listParent else None
    flags = owner.dynamic[name]
    if listParent:
        return [flags["parent"]] if "parent" in flags else None
    if listChildren:
        return [child for child, own in owner.dynamic.items() if own.get("parent") == name] or None
    asked = "multi" if multi else "hidden" if hidden else "usedAsColor"
    return flags.get("attributeType") == "message" if message else bool(flags.get(asked))


@_edit
def deleteAttr(name):
    node, attribute = _plug(name)
    del node.values[attribute], node.dynamic[attribute]


@_edit
def connectAttr(source, destination, force=False):
    node, attribute = _plug(destination)
    if attribute in node.inputs and not force:
        raise RuntimeError(f"{destination} already has an incoming connection")
    node.inputs[attribute] = _plug(source)


@_edit
def disconnectAttr(source, destination):
    program.disconnect(*_plug(destination))


@_edit
def setKeyframe(name, attribute, time, value):
    node = program.node(name)
    if attribute not in node.inputs:
        node.inputs[attribute] = (program.create("animCurveTL"), "output")
    curve = node.inputs[attribute][0]
    curve.values["keyTimeValue"] = tuple({**dict(curve.values["keyTimeValue"]), time: value}.items())


def playbackOptions(animationStartTime, animationEndTime):
    program.range = (animationStartTime, animationEndTime)


def currentTime(frame):
    program.set_time(frame)


def sets(*names, query=False, edit=False, forceElement=None, name=None, **_kind):
    if query:
        return [program.short_name(path) + faces for path, faces in program.isolated[names[0]]] or None
    with program.edit():
        if not edit:
            return program.create("shadingEngine", name).name
        for path, faces in map(_mesh, names):
            _assign(path[-1], path[-2], program.node(forceElement), faces)


def createDisplayLayer(empty):
    return createNode("displayLayer")


@_edit
def editDisplayLayerMembers(layer, name):
    program.node(name).inputs["drawOverride"] = (program.node(layer), "drawInfo")


def undo():
    program.travel(program.undo_queue, program.redo_queue, "Undo")


def redo():
    program.travel(program.redo_queue, program.undo_queue, "Redo")


def undoInfo(state=True, openChunk=False, closeChunk=False, chunkName=""):
    if openChunk:
        program.chunk_start = len(program.undo_queue)
    elif closeChunk:
        del program.undo_queue[program.chunk_start + 1 :]


def ls(type=None, assemblies=False, long=False):
    graph = program.readable()
    if assemblies:
        return ["|" + it.name for it in graph.world.children if not it.internal and not it.has("kManipulator3D")]
    nodes = [node for node in graph.nodes if node.kind == type]
    return [full_name(path) for node in nodes for path in node.paths()] if long else [_name(node) for node in nodes]


def listRelatives(name, children):
    return [child.name for child in program.node(name).children] or None


def objectType(name, isAType):
    return program.node(name).has("k" + isAType.title())


def objExists(name):
    try:
        return bool(_plug(name) if "." in name else program.matches(name))
    except ValueError:
        return False


def referenceQuery(name, isNodeReferenced):
    return program.node(name).referenced


def xform(name, query, worldSpace, translation):
    path, graph = _mesh(name)[0], program.readable()
    # Asking must not clean any plug, or the tests would hide a link that never evaluates one.
    dirty = set(graph.dirty)
    points = graph.value(path[-1], "outMesh").transformed(graph.world_matrix(path)).points
    graph.dirty = dirty
    return [number for point in points for number in point]
