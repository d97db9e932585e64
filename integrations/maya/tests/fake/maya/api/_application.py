"""Maya itself, and a plug-in's hold on it."""

from simulation.program import program


class MFnPlugin:
    def __init__(self, plugin, vendor, version, apiVersion):
        pass


class MGlobal:
    kInteractive, kLibraryApp = 0, 2

    @staticmethod
    def mayaState():
        return MGlobal.kLibraryApp if program.batch else MGlobal.kInteractive

    @staticmethod
    def mayaVersion():
        return "2025"

    @staticmethod
    def isZAxisUp():
        return program.up == "z"

    @staticmethod
    def displayInfo(text):
        program.messages.append(("info", text))

    @staticmethod
    def displayWarning(text):
        program.messages.append(("warning", text))

    @staticmethod
    def displayError(text):
        program.messages.append(("error", text))
