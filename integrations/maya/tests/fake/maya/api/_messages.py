"""Callbacks."""

from simulation.program import program

from ._nodes import MDagPath, MObject, MPlug
from ._values import MTime

_SCENE_MESSAGES = "kAfterSave kMayaExiting " + " ".join(
    f"k{when}{what}"
    for when in ("Before", "After")
    for what in [
        "New",
        "Open",
        "Import",
        "CreateReference",
        "LoadReference",
        "UnloadReference",
        "RemoveReference",
        "ImportReference",
    ]
)


class MMessage:
    @staticmethod
    def removeCallback(id):
        program.forget(id)

    @staticmethod
    def nodeCallbacks(node):
        return [id for id, callback in program.callbacks.items() if callback.node is node._node]


class MDGMessage(MMessage):
    @staticmethod
    def addNodeAddedCallback(function, nodeType, clientData=None):
        return program.listen("added", None, function, clientData, lambda node: [MObject(node)])

    @staticmethod
    def addNodeRemovedCallback(function, nodeType, clientData=None):
        return program.listen("removed", None, function, clientData, lambda node: [MObject(node)])

    @staticmethod
    def addConnectionCallback(function, clientData=None):
        return program.listen(
            "connection", None, function, clientData, lambda source, to, made: [MPlug(*source), MPlug(*to), made]
        )

    @staticmethod
    def addForceUpdateCallback(function, clientData=None):
        return program.listen("time", None, function, clientData, lambda: [MTime(program.graph.frame, MTime.kFilm)])


class MDagMessage(MMessage):
    @staticmethod
    def addAllDagChangesCallback(function, clientData=None):
        return program.listen("dag", None, function, clientData, lambda path: [0, MDagPath(), MDagPath(path)])


class MNodeMessage(MMessage):
    kAttributeEval, kAttributeSet, kAttributeAdded, kAttributeRemoved = 4, 8, 64, 128
    kAttributeRenamed, kAttributeArrayAdded, kAttributeArrayRemoved = 256, 4096, 8192

    @staticmethod
    def addNameChangedCallback(node, function, clientData=None):
        assert node.isNull(), "only every node at once is simulated"
        return program.listen("name", None, function, clientData, lambda node, old: [MObject(node), old])

    @staticmethod
    def addAttributeChangedCallback(node, function, clientData=None):
        def arguments(flag, attribute):
            return getattr(MNodeMessage, flag), MPlug(node._node, attribute), MPlug()

        return program.listen("attribute", node._node, function, clientData, arguments)

    @staticmethod
    def addNodeDirtyPlugCallback(node, function, clientData=None):
        return program.listen("dirty", node._node, function, clientData, lambda at: [node, MPlug(node._node, at)])


class MSceneMessage(MMessage):
    vars().update((name, name) for name in _SCENE_MESSAGES.split())

    @staticmethod
    def addCallback(message, function, clientData=None):
        return program.listen(message, None, function, clientData, list)


class MEventMessage(MMessage):
    @staticmethod
    def addEventCallback(eventName, function, clientData=None):
        return program.listen(eventName, None, function, clientData, list)


class MTimerMessage(MMessage):
    @staticmethod
    def addTimerCallback(period, function, clientData=None):
        return program.listen("timer", None, function, clientData, lambda: [period, 0.0])


class MConditionMessage(MMessage):
    @staticmethod
    def getConditionNames():
        return ("readingFile", "playingBack")

    @staticmethod
    def getConditionState(name):
        return {"readingFile": program.reading_file, "playingBack": program.playing}[name]
