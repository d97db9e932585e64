"""What the link tells the artist."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple


class State(Enum):
    """Where a link stands. Only `CONNECTING` ends by itself."""

    OFF = "off"
    CONNECTING = "connecting"
    CONNECTED = "connected"
    FAILED = "failed"


class Status(NamedTuple):
    """`text` is one line for people. `frames` is whether the engine draws."""

    state: State
    text: str
    warnings: tuple[str, ...] = ()
    nodes: int = 0
    bytes_sent: int = 0
    frames: bool = False


class Parameter(NamedTuple):
    """A setting that the engine declares. Its `kind` is `bool`, `int`, `float`, `color` or `choice`."""

    name: str
    label: str
    kind: str
    default: Any
    min: float | None = None
    max: float | None = None
    choices: tuple[str, ...] = ()


#: Every engine has these.
STANDARD_PARAMETERS: tuple[Parameter, ...] = (
    Parameter("fxaa", "FXAA", "bool", True),
    Parameter("exposure", "Exposure", "float", 0.0),
)


def declared_parameters(declarations: list[dict[str, Any]]) -> tuple[Parameter, ...]:
    """Those in a `welcome`, but for kinds that a later engine may add."""
    return tuple(
        Parameter(
            it["name"],
            it.get("label") or it["name"],
            it["kind"],
            tuple(it["default"]) if it["kind"] == "color" else it["default"],
            it.get("min"),
            it.get("max"),
            tuple(it.get("choices", ())),
        )
        for it in declarations
        if it["kind"] in ("bool", "int", "float", "color", "choice")
    )
