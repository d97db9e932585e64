"""Commands for windows and panels. `program.controls` has each control's flags, by its full name."""

from simulation.program import Crash, program

from ._editing import objExists as _exists

_LAYOUTS = ("window", "columnLayout", "frameLayout", "menu")


def _control(kind):
    def command(name=None, query=False, edit=False, exists=False, **flags):
        controls = program.controls
        if program.batch:
            raise Crash(f"there is no {kind} in batch mode")
        if exists:
            return name in controls
        if query and "childArray" in flags:
            return [it.rpartition("|")[2] for it in controls if it.rpartition("|")[0] == name]
        if query:
            return controls[name].get(*flags, "")
        if edit:
            return controls[name].update(flags)
        if name in controls or not _exists(flags.get("attribute", "time1")):
            raise RuntimeError(f"{kind}: the name is taken, or the attribute is not there")
        name = name or f"{flags.get('parent') or program.layout}|{kind}{next(program.callback_ids)}"
        controls[name] = {"kind": kind, **flags}
        if kind in _LAYOUTS:
            program.layout = name
        return name

    return command


window, columnLayout, frameLayout, menu = map(_control, _LAYOUTS)
menuItem, button, text = map(_control, ("menuItem", "button", "text"))
textFieldGrp, intFieldGrp, attrControlGrp = map(_control, ("textFieldGrp", "intFieldGrp", "attrControlGrp"))


def showWindow(name):
    program.controls[name]["visible"] = True


def confirmDialog(title, message, button):
    program.messages.append(("dialog", message))


def deleteUI(name):
    del program.controls[name]
    for child in [it for it in program.controls if it.startswith(name + "|")]:
        del program.controls[child]


def getPanel(type=None, withFocus=False):
    return program.focus if withFocus else list(program.panels)


def modelEditor(panel, exists=False, query=False, edit=False, **flags):
    if exists:
        return panel in program.panels
    if edit and program.frame_context is not None:
        raise Crash("a panel was changed in a draw")
    return program.panels[panel].get(*flags) if query else program.panels[panel].update(flags)


def isolateSelect(panel, query=False, state=None, viewObjects=False, addDagObject=None):
    group = f"{panel}ViewSelectedSet"
    if query:
        return group if viewObjects else group in program.isolated
    if addDagObject:
        name, dot, faces = addDagObject.partition(".")
        program.isolated[group].append((program.path(name), dot + faces))
    elif state:
        program.isolated[group] = []
    else:
        del program.isolated[group]
