"""Commands for files, plug-ins and preferences."""

import copy
import os
import runpy
from pathlib import Path

from simulation.program import program

from ..api import OpenMaya as om


def file(
    *names,
    newFile=False,
    open=False,
    force=False,
    rename=None,
    save=False,
    type=None,
    reference=False,
    namespace=None,
    query=False,
    sceneName=False,
    shortName=False,
):
    if query:
        return os.path.basename(program.file_name)
    if rename:
        program.file_name = rename
    elif save:
        program.files[program.file_name] = copy.deepcopy([program.graph.world, *program.graph.nodes])
        program.send("kAfterSave", None)
    else:
        _load("New" if newFile else "Open" if open else "CreateReference", "".join(names), namespace)


def _load(what, name, namespace):
    program.send(f"kBefore{what}", None)
    if name and name not in program.files:
        # There is no `after` for this one.
        raise RuntimeError(f"File not found: {name}")
    if not namespace:
        program.empty_scene()
        program.file_name = name or ""
    if name:
        with program.edit(undoable=False):
            program.read_file(name, namespace)
            # A progress window lets timers run.
            program.reading_file = True
            program.idle()
            program.reading_file = False
    program.send(f"kAfter{what}", None)


def workspace(expandName):
    return os.path.join(program.project, expandName)


def loadPlugin(path, quiet=False):
    if path in program.plugins:
        return
    plugin = program.plugins[Path(path).stem] = runpy.run_path(path)
    assert "maya_useNewAPI" in plugin, "Maya would pass objects of the old API"
    plugin["initializePlugin"](om.MObject())


def unloadPlugin(name, force=False):
    program.plugins.pop(name)["uninitializePlugin"](om.MObject())


def optionVar(query=None, stringValue=None, intValue=None):
    program.option_vars.update(filter(None, (stringValue, intValue)))
    return program.option_vars.get(query, 0)


def about(version):
    return om.MGlobal.mayaVersion()


def currentUnit(linear, angle, time):
    assert (linear, angle, time) == ("cm", "deg", "film"), "only these are simulated"


def upAxis(axis):
    program.up = axis
