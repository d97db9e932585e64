"""Times an edit in Blender until the engine has applied it, or until Blender has exported the scene as glTF.

The arguments are the job, the engine's port and the file to export to. Each line of input is `link` or `export`, and
gets a line of JSON: the seconds, and the scene's triangles and greatest height, by which the caller checks the engine.
"""

import json
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy

OBJECTS = 1000
#: Squares along each side of a grid of a million triangles.
SIDE = 708

#: Does what is not timed, for a new greatest height. Returns the edit itself.
Job = Callable[[float], Callable[[], None]]


def moving() -> Job:
    bpy.ops.mesh.primitive_cube_add()
    first = bpy.context.object
    for number in range(1, OBJECTS):
        item = bpy.data.objects.new(f"Crate{number}", first.data.copy())
        item.location = (number % 32 * 3, number // 32 * 3, 0)
        bpy.context.collection.objects.link(item)
    return lambda top: lambda: setattr(item.location, "z", top - 1)


def grid() -> Any:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=SIDE, y_subdivisions=SIDE, size=100)
    bpy.context.object.data.shade_smooth()
    return bpy.context.object


def ripple(mesh: Any, top: float) -> None:
    """Moves every point."""
    points = numpy.empty((len(mesh.vertices), 3), numpy.float32)
    mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    points[:, 2] = numpy.sin(points[:, 0] + top) * numpy.cos(points[:, 1] / math.e)
    points[:, 2] += top - points[:, 2].max()
    mesh.attributes["position"].data.foreach_set("vector", points.ravel())


def deforming() -> Job:
    mesh = grid().data

    def prepare(top: float) -> Callable[[], None]:
        ripple(mesh, top)
        return lambda: mesh.update()

    return prepare


def adding() -> Job:
    item = grid()
    objects = bpy.context.collection.objects

    def prepare(top: float) -> Callable[[], None]:
        # Once the mesh has left the scene, both ends forget its arrays.
        objects.unlink(item)
        ripple(item.data, top)
        item.data.update()
        bpy.ops.butai.sync()
        return lambda: objects.link(item)

    return prepare


def main() -> None:
    job, port, file = sys.argv[1:]
    # Blender and its exporter chat on standard output.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path.append(str(Path(__file__).resolve().parents[2] / "integrations/blender"))
    bpy.ops.wm.read_homefile(use_empty=True)
    __import__("addon_utils").enable("butai_blender")
    prepare = {"move": moving, "deform": deforming, "add": adding}[job]()
    bpy.ops.butai.connect(port=int(port))
    for top, line in enumerate(sys.stdin, 2):
        edit = prepare(top)
        start = time.perf_counter()
        edit()
        result = bpy.ops.butai.sync() if line.strip() == "link" else bpy.ops.export_scene.gltf(filepath=file)
        seconds = time.perf_counter() - start
        assert result == {"FINISHED"}
        # What the exporter stirred up must not count towards the link's next turn.
        bpy.ops.butai.sync()
        triangles = sum(len(item.data.loop_triangles) for item in bpy.context.scene.objects)
        print(json.dumps({"seconds": seconds, "top": top, "triangles": triangles}), file=answers, flush=True)


if __name__ == "__main__":
    main()
