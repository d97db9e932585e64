from simulation.program import program

from . import OpenMaya as om


class MAnimControl:
    @staticmethod
    def currentTime():
        return om.MTime(program.graph.frame, om.MTime.kFilm)

    @staticmethod
    def animationStartTime():
        return om.MTime(program.range[0], om.MTime.kFilm)

    @staticmethod
    def animationEndTime():
        return om.MTime(program.range[1], om.MTime.kFilm)

    @staticmethod
    def isPlaying():
        return program.playing

    @staticmethod
    def isScrubbing():
        return False


class MFnSkinCluster(om.MFnDependencyNode):
    """Its influences have plugs with gaps between, as after one has been removed."""

    def _influences(self):
        return {int(to[7:-1]): source for to, (source, _) in self._node.inputs.items() if to.startswith("matrix[")}

    def influenceObjects(self):
        return [om.MDagPath(joint.paths()[0]) for joint in self._influences().values()]

    def indexForInfluenceObject(self, path):
        return next(index for index, joint in self._influences().items() if joint is path._nodes[-1])

    def indexForOutputShape(self, shape):
        return 0

    def inputShapeAtIndex(self, plugIndex):
        node = self._node
        while not node.has("kMesh"):
            node = node.inputs["input"][0]
        return om.MObject(node)

    def getWeights(self, shape, components):
        rows = self._node.values["weightList"]
        return [weight for point in components._held for weight in rows[point]], len(self._influences())


class MAnimMessage(om.MMessage):
    @staticmethod
    def addAnimCurveEditedCallback(function, clientData=None):
        return program.listen("curve", None, function, clientData, lambda curve: [[om.MObject(curve)]])
