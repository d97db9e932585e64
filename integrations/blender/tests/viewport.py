"""Run inside Blender's window: the add-on, as `butai link install` writes it, shows `butai link`'s frames.

A flat magenta cube must cover just the pixels where Blender projects it, in each kind of view, and keep its colour.
"""

import json
import math
import os
import subprocess
import sys
import time
import traceback

import addon_utils
import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from harness import TARGET
from mathutils import Euler, Vector

BUTAI = os.environ.get("BUTAI") or TARGET / "debug/butai"
OUT = TARGET / "blender-viewport"
MAGENTA = (200, 40, 160)
#: Pixels. Blender's outline and the smoothing of edges take about this much.
SLACK = 3
#: Seconds for all steps.
PATIENCE = 120


def paint(item, color):
    material = bpy.data.materials.new(item.name)
    material.use_nodes = True
    item.data.materials.clear()
    item.data.materials.append(material)
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    return material.node_tree, shader


def build():
    cube = bpy.data.objects["Cube"]
    cube.location, cube.rotation_euler, cube.scale = (-1.5, -2, 0.7), (0, 0, 0.4), (0.7, 0.7, 0.7)
    tree, _ = paint(cube, (1, 1, 1))
    flat = tree.nodes.new("ShaderNodeEmission")
    flat.inputs["Color"].default_value = (*(((it / 255 + 0.055) / 1.055) ** 2.4 for it in MAGENTA), 1)
    tree.links.new(flat.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    bpy.ops.mesh.primitive_torus_add(location=(2, 1.5, 0.3))
    tree, shader = paint(bpy.context.object, (1, 1, 1))
    image = tree.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.new("Grid", 128, 128)
    image.image.generated_type = "COLOR_GRID"
    tree.links.new(image.outputs["Color"], shader.inputs["Base Color"])
    bpy.ops.mesh.primitive_monkey_add(location=(0.3, 0.5, 1.2), rotation=(0, 0, 0.5))
    head = bpy.context.object
    head.scale.x, head.show_wire = -1, True
    paint(head, (0.9, 0.45, 0.1))
    return cube


def screenshot(name):
    file = OUT / f"{name}.png"
    subprocess.run(["import", "-window", "root", file], check=True)
    return subprocess.run(["convert", file, "-depth", "8", "rgb:-"], check=True, capture_output=True).stdout


def magenta_box(pixels, window):
    """Left, bottom, right and top, from the window's lower left corner."""
    near = [bytes(abs(level - it) <= 2 for level in range(256)) for it in MAGENTA]
    red, green, blue = (int.from_bytes(pixels[at::3].translate(near[at]), "big") for at in range(3))
    mask = (red & green & blue).to_bytes(len(pixels) // 3, "big")
    rows = [mask[at : at + window.width] for at in reversed(range(0, len(mask), window.width))]
    rows = {y: row for y, row in enumerate(rows) if 1 in row}
    if not rows:
        return [math.inf] * 4
    return [
        min(it.find(1) for it in rows.values()),
        min(rows),
        max(it.rfind(1) for it in rows.values()) + 1,
        max(rows) + 1,
    ]


def lined_up(name, cube, window, area):
    region, camera = next(it for it in area.regions if it.type == "WINDOW"), area.spaces.active.region_3d
    area.tag_redraw()
    while True:
        yield 1.5
        corners = [location_3d_to_region_2d(region, camera, cube.matrix_world @ Vector(it)) for it in cube.bound_box]
        xs, ys = [region.x + it.x for it in corners], [region.y + it.y for it in corners]
        found, expected = magenta_box(screenshot(name), window), [min(xs), min(ys), max(xs), max(ys)]
        print(f"{name}: the cube is at {found}, and Blender has it at {[round(it, 1) for it in expected]}", flush=True)
        if all(abs(one - other) <= SLACK for one, other in zip(found, expected, strict=True)):
            return


def steps(port):
    """Yields the seconds for which Blender is to run."""
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    space = area.spaces.active
    camera = space.region_3d
    with bpy.context.temp_override(window=window, area=area):
        cube = build()
        bpy.ops.butai.show_frames()
    space.show_region_ui, camera.view_distance = True, 11
    next(it for it in window.screen.areas if it.type == "PROPERTIES").spaces.active.context = "RENDER"
    yield 3
    # No script can choose the sidebar's tab.
    sidebar = next(it for it in area.regions if it.type == "UI")
    tab = (sidebar.x + sidebar.width - 10, window.height - sidebar.y - sidebar.height + 160)
    subprocess.run(["xdotool", "mousemove", *map(str, tab), "sleep", "0.2", "click", "1"], check=True)
    yield 2
    screenshot("unconnected")
    bpy.ops.butai.connect(port=port)
    yield from lined_up("perspective", cube, window, area)
    cube.location.z = 2
    window.scene.butai.max_triangles = 1000
    yield from lined_up("moved", cube, window, area)
    window.scene.butai.max_triangles = 0
    camera.view_perspective, camera.view_rotation = "ORTHO", Euler((1.2, 0, -0.5)).to_quaternion()
    yield from lined_up("orthographic", cube, window, area)
    cube.location.z, bpy.context.scene.camera.data.shift_x = 0.7, 0.1
    bpy.context.scene.camera.data.show_passepartout = False
    camera.view_perspective, camera.view_camera_offset = "CAMERA", (0.05, 0.02)
    yield from lined_up("camera", cube, window, area)
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.view3d.localview(frame_selected=False)
    while magenta_box(screenshot("local-view"), window)[0] != math.inf:
        yield 1.5
    addon_utils.disable("butai_blender", default_set=True)
    yield 1
    screenshot("unloaded")


def main():
    OUT.mkdir(exist_ok=True)
    subprocess.run([BUTAI, "link", "install", "blender", "--to", OUT], check=True)
    sys.path.insert(0, str(OUT))
    bpy.context.preferences.view.show_splash = False
    # Quitting would otherwise replace the user's own file for recovering the last session.
    bpy.context.preferences.filepaths.temporary_directory = str(OUT)
    addon_utils.enable("butai_blender", default_set=True)
    engine = subprocess.Popen([BUTAI, "link", "--port", "0", "--json"], cwd=OUT, stdout=subprocess.PIPE)
    script = steps(json.loads(engine.stdout.readline())["port"])

    deadline = time.monotonic() + PATIENCE

    def step():
        try:
            assert time.monotonic() < deadline, f"the picture did not become right; see {OUT}"
            return next(script)
        except Exception as error:
            engine.kill()
            if not isinstance(error, StopIteration):
                traceback.print_exc()
                os._exit(1)
        bpy.ops.wm.quit_blender()

    bpy.app.timers.register(step, first_interval=1)


main()
