"""The running program: its scene, its messages, its undo queue and its windows."""

import collections
import contextlib
import copy
import itertools
import re
import threading

from .graph import Graph, Node, serials

#: What undo restores of a node.
STATE = ("name", "values", "parents", "children", "inputs", "dynamic")
State = collections.namedtuple("State", STATE)
Callback = collections.namedtuple("Callback", "topic node")


class Crash(BaseException):
    """Maya would have crashed or misbehaved. No `except Exception` hides it."""


class Program:
    def __init__(self):
        self.graph = Graph()
        self.start()

    def start(self, batch=False):
        self.batch = batch
        self.callbacks, self.callback_ids = {}, itertools.count(1)
        self.listeners = collections.defaultdict(dict)
        self.announcing = self.editing = self.reading_file = self.playing = False
        self.messages, self.option_vars, self.files, self.plugins, self.procedures = [], {}, {}, {}, {}
        self.controls, self.overrides, self.resources = {}, {}, set()
        self.panels = {name: {"cmEnabled": True, "rendererOverrideName": ""} for name in ("modelPanel1", "modelPanel4")}
        self.focus, self.project = "modelPanel4", "/project"
        self.refreshes, self.frame_context = 0, None
        #: How often each method of MFnMesh was called.
        self.mesh_calls = collections.Counter()
        self.undoable = True
        self.empty_scene()

    def empty_scene(self):
        for node in self.graph.nodes:
            node.alive = node.valid = False
        self.graph = Graph()
        self.undo_queue, self.redo_queue, self.selection, self.isolated = [], [], [], {}
        self.range = (1.0, 48.0)
        self.file_name, self.up, self.elements_taken = "", "y", 0
        self.create("time", "time1").default = True
        shader, group = self.create("lambert", "lambert1"), self.create("shadingEngine", "initialShadingGroup")
        shader.default = group.default = True
        group.inputs["surfaceShader"] = (shader, "outColor")
        for kind, name in (
            ("groundPlane", "groundPlane_transform"),
            ("camera", "defaultUfeProxyCameraTransformParent"),
            ("directionalLight", "MayaMtlView_FillLight1"),
        ):
            top = self.create("transform", name)
            top.internal = self.create(kind, f"{name}Shape", top).internal = True
        self.create("manipulator", "UniversalManip").internal = True
        for name in ("persp", "top"):
            camera = self.create("transform", name)
            camera.values["visibility"] = False
            camera.shared = self.create("camera", name + "Shape", camera).shared = True

    def check_thread(self):
        if threading.current_thread() is not threading.main_thread():
            raise Crash("the API was called from another thread")

    def readable(self):
        self.check_thread()
        if self.announcing or self.reading_file:
            raise Crash("the scene was read in the middle of an edit")
        return self.graph

    # Names

    def free_name(self, name, parent=None):
        """Nodes of the DAG need differ only from their siblings."""
        taken = {node.name for node in (parent.children if parent else self.graph.nodes)}
        stem, numbers = re.sub(r"#|\d+#?$", "", name), itertools.count(1)
        while name in taken or "#" in name:
            name = f"{stem}{next(numbers)}"
        return name

    def matches(self, name):
        if name.startswith("|"):
            path = (self.graph.world,)
            for step in name.split("|")[1:]:
                path = (*path, next((child for child in path[-1].children if child.name == step), None))
                if path[-1] is None:
                    return []
            return [path[1:]]
        nodes = [node for node in self.graph.nodes if node.name == name.split("|")[-1]]
        paths = [path for node in nodes for path in node.paths() or [(node,)]]
        return [path for path in paths if full_name(path).endswith("|" + name)]

    def path(self, name):
        found = self.matches(name)
        if len({path[-1] for path in found}) != 1:
            raise ValueError(f"{'More than one' if found else 'No'} object matches name: {name}")
        return found[0]

    def node(self, name):
        return self.path(name)[-1]

    def short_name(self, path):
        return path[-1].name if len(self.matches(path[-1].name)) == 1 else full_name(path)

    # Edits

    def create(self, kind, name=None, parent=None):
        node = Node(kind, "")
        parent = (parent or self.graph.world) if node.has("kDagNode") else None
        node.name = self.free_name(name, None if "#" in name else parent) if name else self.free_name(kind + "#")
        self.graph.nodes.append(node)
        if parent:
            attach(node, parent)
        return node

    def remove(self, node):
        for _, other, to in self.graph.outputs(node):
            self.disconnect(other, to)
        for parent in node.parents:
            detach(node, parent)
        self.graph.nodes.remove(node)
        for child in node.children:
            detach(child, node)
            if not child.parents:
                self.remove(child)

    def disconnect(self, node, attribute):
        """Geometry keeps the value that it had."""
        if attribute in ("inMesh", "input"):
            with contextlib.suppress(IndexError, AttributeError):
                node.values[attribute] = self.graph.value(node, attribute)
        del node.inputs[attribute]

    def snapshot(self):
        nodes = (self.graph.world, *self.graph.nodes)
        return {node: State(*(copy.copy(getattr(node, field)) for field in STATE)) for node in nodes}

    @contextlib.contextmanager
    def edit(self, undoable=True):
        """One command. Its messages follow from what it changed."""
        if self.editing:
            yield
            return
        self.readable()
        before, self.editing = self.snapshot(), True
        try:
            yield
        finally:
            self.editing = False
        if undoable and self.undoable:
            self.undo_queue.append(before)
            self.redo_queue.clear()
        self.announce(before)

    def travel(self, source, destination, event):
        if not source:
            return
        destination.append(self.snapshot())
        with self.edit(undoable=False):
            states = source.pop()
            self.graph.nodes = list(states)[1:]
            for node, state in states.items():
                vars(node).update(state._asdict())
        self.send(event, None)

    def read_file(self, name, namespace=None):
        saved = copy.deepcopy(self.files[name])
        for node in saved[1:]:
            node.serial, node.alive = next(serials), True
            if node.default or node.shared or node.internal:
                continue
            if namespace:
                node.name, node.referenced = f"{namespace}:{node.name}", True
            self.graph.nodes.append(node)
            for to, (source, at) in node.inputs.items():
                node.inputs[to] = (self.node(source.name) if source.default else source, at)
            if saved[0] in node.parents:
                node.parents = tuple(self.graph.world if parent is saved[0] else parent for parent in node.parents)
                self.graph.world.children += (node,)
        # The file's members of the default shading group join this scene's.
        old, new = next(it for it in saved if it.name == "initialShadingGroup"), self.node("initialShadingGroup")
        for shape, output in (source for source in old.inputs.values() if source[0].has("kMesh")):
            new.inputs[f"dagSetMembers[{shape.serial}]"] = (shape, output)
            shape.values["objectGrpCompList"] = tuple(
                (parent, tuple(new.uuid if group == old.uuid else group for group in faces))
                for parent, faces in shape.values["objectGrpCompList"]
            )

    # Messages

    def listen(self, topic, node, function, client_data, convert):
        """`convert` turns what is sent into the arguments that Maya passes before the client data."""
        self.check_thread()
        number = next(self.callback_ids)
        self.callbacks[number] = Callback(topic, node)
        self.listeners[topic, node][number] = lambda *sent: function(*convert(*sent), client_data)
        return number

    def forget(self, number):
        if number not in self.callbacks:
            raise RuntimeError("(kInvalidParameter): no such callback")
        topic, node = self.callbacks.pop(number)
        del self.listeners[topic, node][number]

    def send(self, topic, node, *arguments):
        for function in list(self.listeners[topic, node].values()):
            function(*arguments)

    def announce(self, before):
        now, self.announcing = {self.graph.world, *self.graph.nodes}, True
        try:
            for node in [node for node in before if node not in now]:
                self.send("removed", None, node)
                node.valid = False
                for to, source in before[node].inputs.items():
                    self.send("connection", None, source, (node, to), False)
            for node in now:
                node.valid = True
            for node in (self.graph.world, *self.graph.nodes):
                self.announce_node(node, before.get(node))
        finally:
            self.announcing = False

    def announce_node(self, node, old):
        children = old.children if old else ()
        if node.children != children:
            child = next((child for child in node.children if child not in children), None)
            self.send("dag", None, child and child.paths()[0])
        if old is None:
            self.send("added", None, node)
        elif old.name != node.name:
            self.send("name", None, node, old.name)
        inputs = old.inputs if old else {}
        for made, these, those in ((False, inputs, node.inputs), (True, node.inputs, inputs)):
            for to, source in these.items():
                if those.get(to) != source:
                    self.send("connection", None, source, (node, to), made)
                    self.propagate(node, to)
        for name in node.values.keys() | old.values.keys() if old else ():
            if old.values.get(name) is not node.values.get(name):
                kind = "Set" if name in old.values and name in node.values else "Added"
                self.send("attribute", node, "kAttribute" + kind, name)
                if node.has("kAnimCurve"):
                    self.send("curve", None, node)
                self.propagate(node, name)

    def propagate(self, node, attribute):
        graph = self.graph
        curves = [curve for curve in graph.nodes if curve.has("kAnimCurve")]
        if any(node is keyed for curve in curves for keyed, _ in graph.downstream(curve, "output")):
            return
        for plug in graph.downstream(node, attribute)[1:]:
            if plug not in graph.dirty:
                graph.dirty.add(plug)
                self.send("dirty", *plug)

    def set_time(self, frame):
        self.graph.frame = float(frame)
        self.send("time", None)

    def idle(self):
        if not self.batch and not self.playing:
            self.send("timer", None)

    def refresh(self, panel, context):
        """Draws a panel through its override. Returns the operations, each with what Maya asked of it."""
        override = self.overrides[self.panels[panel]["rendererOverrideName"]]
        self.frame_context, drawn = context, []
        override.setup(panel)
        more = override.startOperationIterator()
        while more:
            operation = override.renderOperation()
            asked = ("shader", "clearOperation", "renderFilterOverride", "depthStencilStateOverride")
            drawn.append((operation, {name: getattr(operation, name)() for name in asked if hasattr(operation, name)}))
            more = override.nextRenderOperation()
        override.cleanup()
        self.frame_context = None
        return drawn


def full_name(path):
    return "".join("|" + node.name for node in path)


def attach(node, parent):
    node.parents += (parent,)
    parent.children += (node,)


def detach(node, parent):
    node.parents = tuple(other for other in node.parents if other is not parent)
    parent.children = tuple(other for other in parent.children if other is not node)


program = Program()
