"""The option box: the connection, its status, the filter and the engine's parameters."""

from __future__ import annotations

from typing import Callable

from maya import cmds

from . import settings
from .core import Parameter, Status

_NAME = "butaiSettingsWindow"
_MOST_WARNINGS = 8


def describe(status: Status) -> str:
    lines = [status.text]
    if status.bytes_sent:
        lines.append(f"Nodes: {status.nodes:,}. Sent: {status.bytes_sent / 1e6:,.1f} MB.")
    lines += status.warnings[:_MOST_WARNINGS]
    if len(status.warnings) > _MOST_WARNINGS:
        lines.append(f"{len(status.warnings) - _MOST_WARNINGS} more warnings are in the Script Editor.")
    return "\n".join(lines)


class Window:
    """Opening it makes the settings node. Nothing else here changes the scene unasked."""

    def __init__(self, connect: Callable[[str, int, str], None], disconnect: Callable[[], None]) -> None:
        self._connect, self._disconnect = connect, disconnect
        self._parameters: tuple[Parameter, ...] = ()
        self._status = self._engine = self._text = self._node = ""

    def show(self, address: str, port: int, parameters: tuple[Parameter, ...]) -> None:
        self.close()
        self._node = settings.create(parameters)
        cmds.window(_NAME, title="Butai Live Link")
        column = cmds.columnLayout(adjustableColumn=True, rowSpacing=4)

        cmds.frameLayout(label="Connection", parent=column)
        address_field = cmds.textFieldGrp(label="Address", text=address)
        port_field = cmds.intFieldGrp(label="Port", value1=port)
        token_field = cmds.textFieldGrp(label="Token", annotation="Needed only if the engine has one. It is not saved.")

        def connect(*_: object) -> None:
            self._connect(
                cmds.textFieldGrp(address_field, query=True, text=True).strip(),
                cmds.intFieldGrp(port_field, query=True, value1=True),
                cmds.textFieldGrp(token_field, query=True, text=True),
            )

        cmds.button(label="Connect", command=connect)
        cmds.button(label="Disconnect", command=lambda *_: self._disconnect())
        self._status, self._text = cmds.text(label="", align="left", wordWrap=True), ""

        cmds.frameLayout(label="Filter", parent=column)
        cmds.attrControlGrp(attribute=f"{self._node}.{settings.EXCLUDE}", annotation="Names, such as: *_high, set:*")
        cmds.attrControlGrp(
            attribute=f"{self._node}.{settings.MAX_TRIANGLES}", annotation="For one mesh. 0 is no limit."
        )

        self._engine = cmds.frameLayout(label="Engine", parent=column)
        self._add_parameters(parameters)
        cmds.showWindow(_NAME)

    def update(self, status: Status, parameters: tuple[Parameter, ...]) -> None:
        if self._status and not cmds.window(_NAME, exists=True):
            self._status = ""
        if not self._status:
            return
        if describe(status) != self._text:
            self._text = describe(status)
            cmds.text(self._status, edit=True, label=self._text)
        if parameters != self._parameters:
            self._node = settings.create(parameters)
            for child in cmds.frameLayout(self._engine, query=True, childArray=True) or ():
                cmds.deleteUI(f"{self._engine}|{child}")
            self._add_parameters(parameters)

    def close(self) -> None:
        if self._status and cmds.window(_NAME, exists=True):
            cmds.deleteUI(_NAME)
        self._status = ""

    def _add_parameters(self, parameters: tuple[Parameter, ...]) -> None:
        self._parameters = parameters
        cmds.columnLayout(adjustableColumn=True, parent=self._engine)
        for parameter in parameters:
            cmds.attrControlGrp(attribute=f"{self._node}.{settings.attribute_of(parameter)}", label=parameter.label)
