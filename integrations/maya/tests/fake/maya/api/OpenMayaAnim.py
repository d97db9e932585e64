from simulation.program import program

from . import OpenMaya as om


class MAnimControl:
    @staticmethod
    def currentTime():
        return om.MTime(program.graph.frame, om.MTime.kFilm)

    @staticmethod
    def isPlaying():
        return program.playing

    @staticmethod
    def isScrubbing():
        return False


class MAnimMessage(om.MMessage):
    @staticmethod
    def addAnimCurveEditedCallback(function, clientData=None):
        return program.listen("curve", None, function, clientData, lambda curve: [[om.MObject(curve)]])
