"""What is loaded and unloaded, and the functions that the menu and scripts call."""

from __future__ import annotations

import os
from typing import Any

from maya import cmds, mel
from maya.api import OpenMaya as om
from maya.api import OpenMayaRender as omr

from . import settings, viewport
from .core import DEFAULT_PORT, Status
from .session import Session
from .window import Window, describe

_MENU = "butaiMenu"
_ADDRESS, _PORT = "butaiLinkAddress", "butaiLinkPort"


class _Plugin:
    def __init__(self) -> None:
        self.window = Window(connect, disconnect)
        self.session = Session(self.follow, self.window.close)
        self.override: viewport.Override | None = None
        #: The last token, and whom it is for. It is never saved.
        self.tokens: dict[tuple[str, int], str] = {}

    def follow(self) -> None:
        self.window.update(self.session.status, self.session.link.parameters)
        if self.override is not None:
            self.override.tend_panels()


_loaded: _Plugin | None = None


def load() -> None:
    global _loaded
    _loaded = plugin = _Plugin()
    if om.MGlobal.mayaState() != om.MGlobal.kInteractive:
        return
    plugin.override = viewport.Override(plugin.session)
    omr.MRenderer.registerOverride(plugin.override)
    # Where this procedure exists, the viewport's Renderer menu shows an option box.
    mel.eval(f'global proc {viewport.NAME}OptionBox() {{ python("import butai_maya; butai_maya.show_settings()"); }}')
    cmds.menu(_MENU, label="Butai", parent="MayaWindow")
    for label, action in (
        ("Connect", connect),
        ("Disconnect", disconnect),
        ("Resynchronise", resync),
        ("Status", lambda: cmds.confirmDialog(title="Butai", message=describe(status()), button=["OK"])),
        ("Settings...", show_settings),
    ):
        cmds.menuItem(label=label, parent=_MENU, command=lambda *_, action=action: action())


def unload() -> None:
    global _loaded
    plugin, _loaded = _loaded, None
    if plugin is None:
        return
    plugin.session.disconnect()
    plugin.session.link.close()
    plugin.window.close()
    if plugin.override is not None:
        plugin.override.release()
        omr.MRenderer.deregisterOverride(plugin.override)
        if cmds.menu(_MENU, exists=True):
            cmds.deleteUI(_MENU)


def connect(address: str | None = None, port: int | None = None, token: str = "") -> None:
    """Starts the link, and returns at once. It waits for the engine, and reconnects if that restarts.

    The address and the port default to the last ones. The token defaults to the last one for that engine, and then to
    the environment variable `BUTAI_LINK_TOKEN`.
    """
    plugin, (last_address, last_port) = _plugin(), _last_engine()
    engine = (address or last_address, last_port if port is None else port)
    cmds.optionVar(stringValue=(_ADDRESS, engine[0]), intValue=(_PORT, engine[1]))
    plugin.tokens = {engine: token or plugin.tokens.get(engine, "")}
    plugin.session.connect(*engine, plugin.tokens[engine] or os.environ.get("BUTAI_LINK_TOKEN", ""))


def disconnect() -> None:
    """Ends the link and removes its callbacks. The engine keeps what it has."""
    _plugin().session.disconnect()


def status() -> Status:
    """The link's `state`, a line of `text`, its `warnings`, and the numbers of `nodes` and `bytes_sent`."""
    return _plugin().session.status


def sync(timeout: float = 30.0) -> bool:
    """Waits until the engine has every edit so far, or else returns False. `mayapy` has no timer, and needs this."""
    return _plugin().session.sync(timeout)


def resync() -> None:
    """Has the whole scene read again. Only differences are sent."""
    _plugin().session.resync()


def set_filter(exclude: str = "", max_triangles: int = 0) -> None:
    """Leaves out nodes by name, with all below them, and meshes with more triangles than a limit other than 0.

    `exclude` has commas between names, in which `*` and `?` are wild. The filter is saved with the scene.
    """
    node = settings.create(())
    cmds.setAttr(f"{node}.{settings.EXCLUDE}", exclude, type="string")
    cmds.setAttr(f"{node}.{settings.MAX_TRIANGLES}", max_triangles)


def set_parameter(name: str, value: Any) -> None:
    """Sets one of the engine's parameters. Until an engine has answered, only `fxaa` and `exposure` are known."""
    known = {parameter.name: parameter for parameter in _plugin().session.link.parameters}
    if name not in known:
        raise ValueError(f"the engine has no parameter {name!r}; it has {', '.join(known)}")
    settings.set_value(settings.create([known[name]]), known[name], value)


def show_settings() -> None:
    """Opens the option box."""
    plugin = _plugin()
    plugin.window.show(*_last_engine(), plugin.session.link.parameters)
    plugin.follow()


def _plugin() -> _Plugin:
    if _loaded is None:
        raise RuntimeError('the Butai plug-in is not loaded: call cmds.loadPlugin("butai_live_link") first')
    return _loaded


def _last_engine() -> tuple[str, int]:
    # Maya answers 0 for a preference that does not exist.
    return cmds.optionVar(query=_ADDRESS) or "127.0.0.1", cmds.optionVar(query=_PORT) or DEFAULT_PORT
