"""The file that Maya's Plug-in Manager loads. The plug-in itself is the package `butai_maya`."""

from butai_maya.plugin import load, unload
from maya.api import OpenMaya as om

maya_useNewAPI = True


def initializePlugin(plugin: om.MObject) -> None:
    om.MFnPlugin(plugin, "Butai", "1", "Any")
    load()


def uninitializePlugin(_plugin: om.MObject) -> None:
    unload()
