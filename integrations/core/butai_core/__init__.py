"""The client's end of the live link, shared by the plug-ins for Blender and Maya.

A host's callbacks only *mark* what may have changed. On a timer, `Link.tick` asks the adapter for the present state of
those things, compares it with what the engine has, and sends the difference. Undo, opening a file and reconnecting
are the same comparison over everything, so nothing rests on understanding an event.

| File | Job |
|---|---|
| `records`, `rigs`, `host` | What an adapter says, and what it implements |
| `link` | Marks, pace and status: what an adapter calls |
| `scene`, `update` | The hierarchy as last said; what it uses, and how that differs from what was sent |
| `packing`, `arrays`, `texture_files` | Raw data by hash; images that the engine cannot read itself |
| `steps` | Work that pauses, so that no tick takes long |
| `frames` | Pictures for viewports |
| `wire`, `connection` | Bytes, and the threads that move them |
| `ids`, `filter`, `components` | Aids for adapters |

It needs only the standard library of Python 3.7.
"""

from . import components
from .components import Components, UnfitError
from .filter import Filter
from .frames import Frame, View
from .host import Host
from .ids import Ids
from .link import DEFAULT_PORT, Link
from .records import IDENTITY, Attribute, Buffer, Camera, Light, Map, Material, Matrix, Mesh, Node, Space, Texture, Time
from .rigs import Clip, Joint, Rig, Skin, Target, misfit, packed_influences, sampled_points
from .scene import Scene
from .status import Parameter, State, Status
from .steps import Steps, advance, at_once

__all__ = [
    "DEFAULT_PORT",
    "IDENTITY",
    "Attribute",
    "Buffer",
    "Camera",
    "Clip",
    "Components",
    "Filter",
    "Frame",
    "Host",
    "Ids",
    "Joint",
    "Light",
    "Link",
    "Map",
    "Material",
    "Matrix",
    "Mesh",
    "Node",
    "Parameter",
    "Rig",
    "Scene",
    "Skin",
    "Space",
    "State",
    "Status",
    "Steps",
    "Target",
    "Texture",
    "Time",
    "UnfitError",
    "View",
    "advance",
    "at_once",
    "components",
    "misfit",
    "packed_influences",
    "sampled_points",
]
