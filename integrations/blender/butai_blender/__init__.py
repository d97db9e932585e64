"""Butai's live link for Blender.

| File | Job |
|---|---|
| `session` | Handlers that mark, and the timer that ticks the core |
| `host` | Answers the core's questions |
| `source`, `blocks` | What a tick looks at, and finding it again in the next |
| `outline`, `hierarchy`, `instances`, `placement` | Objects and instances as nodes, with their matrices |
| `identities`, `contents` | Ids for data-blocks, and which node shows which |
| `meshes`, `materials`, `images`, `optics` | What nodes show; lights and cameras |
| `shading`, `baking`, `bake_worker` | Images for the nodes that the engine lacks |
| `properties` | Custom properties as components |
| `rigs`, `rig_worker`, `actions`, `skins`, `timing` | For a save: characters, and what only time has changed |
| `worker` | The second Blender, which bakes and reads rigs |
| `settings`, `operators`, `panels`, `viewport` | What the artist sees |

Undo frees every data-block, so no reference to one is kept from one tick to the next.

A module that names its own classes in `Steps[…]` postpones its annotations. The cache of `typing` would otherwise keep
`bpy` alive, and Blender as a Python module would never exit.
"""

import atexit

import bpy

from . import operators, panels, session, settings, viewport

bl_info = {
    "name": "Butai Live Link",
    "description": "See each edit in the game at once, and its picture here",
    "author": "The Butai project",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Butai",
    "category": "Import-Export",
}

_CLASSES = (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES, viewport.Engine)


def register() -> None:
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    settings.attach(session.refilter, session.resend_settings, session.link.parameters)
    panels.share_stock_panels()
    session.start()
    # As a Python module, Blender hangs at exit if a handler is left, and it disables only what it enabled itself.
    if not bpy.app.binary_path:
        atexit.register(unregister)


def unregister() -> None:
    if not viewport.Engine.is_registered:
        return
    atexit.unregister(unregister)
    session.stop()
    panels.unshare_stock_panels()
    settings.detach()
    for kind in reversed(_CLASSES):
        bpy.utils.unregister_class(kind)
