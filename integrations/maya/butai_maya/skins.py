"""A mesh as a skinCluster binds it."""

from __future__ import annotations

from array import array
from typing import Any, Iterator, NamedTuple

from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from . import arrays
from .core import Matrix, Rig, Skin, Steps, misfit, packed_influences, sampled_points
from .meshes import Meshes
from .outline import Outline, Place
from .plugs import Plugs, numbers_of
from .tracking import Tracked
from .watch import Watcher

#: The points whose weights are fetched between two pauses.
_POINTS_IN_A_SLICE = 256


class UnfitSkinError(Exception):
    """A skin cannot be saved as one. The text says why."""


class Binding(NamedTuple):
    """A skinned mesh in the outline."""

    place: Place
    shape: Tracked
    cluster: Tracked
    #: In the cluster's own order.
    influences: list[Place]
    #: The names of the mesh's other deformers.
    others: list[str]

    @property
    def top(self) -> Place:
        """The highest joint that all of its influences are at or below."""
        tops = set(map(_top, self.influences))
        if len(tops) != 1 or None in tops:
            raise UnfitSkinError("its influences are not all under one joint")
        return next(top for top in tops if top is not None)


def _top(place: Place) -> Place | None:
    above = None if place.parent is None else _top(place.parent)
    return above or (place if place.node.has(om.MFn.kJoint) else None)


def binding_of(shape: Tracked, outline: Outline, watcher: Watcher) -> Binding | None:
    """None for a mesh without a skin."""
    place, *twins = outline.of_node[shape]
    history = cmds.listHistory(place.shape_path.fullPathName(), pruneDagObjects=True) or ()
    nodes = (watcher.tracker.track(om.MSelectionList().add(name).getDependNode(0)) for name in history)
    deformers = [node for node in nodes if node.has(om.MFn.kGeometryFilt) and not node.has(om.MFn.kTweak)]
    cluster = next((node for node in deformers if node.has(om.MFn.kSkinClusterFilter)), None)
    if cluster is None:
        return None
    watcher.watch_edits(cluster)
    if twins:
        raise UnfitSkinError("it is instanced")
    paths: Any = oma.MFnSkinCluster(cluster.object).influenceObjects()
    influences = [outline.of_node.get(watcher.tracker.track(path.node()), []) for path in paths]
    if any(len(places) != 1 for places in influences):
        raise UnfitSkinError("one of its joints is instanced, or left out by the filter")
    others = [node.name for node in deformers if node is not cluster]
    return Binding(place, shape, cluster, [places[0] for places in influences], others)


def read(binding: Binding, joints: list[Place], meshes: Meshes, watcher: Watcher, frame: float) -> Steps[Skin]:
    """Give it up if the mesh, its cluster or the hierarchy is edited meanwhile."""
    place, shape, cluster = binding[:3]
    function: Any = oma.MFnSkinCluster(cluster.object)
    original = watcher.tracker.track(function.inputShapeAtIndex(function.indexForOutputShape(shape.object)))
    numbers = {joint: at for at, joint in enumerate(joints)}
    if not numbers.keys() >= set(binding.influences):
        raise UnfitSkinError(f"a joint of {shape.name} lies below a skinned mesh")
    at_binding = om.MMatrix(cmds.getAttr(f"{cluster.name}.geomMatrix"))
    binds = [numbers_of(at_binding)] * len(joints)
    for influence in binding.influences:
        plug = f"{cluster.name}.bindPreMatrix[{function.indexForInfluenceObject(influence.path)}]"
        binds[numbers[influence]] = numbers_of(at_binding * om.MMatrix(cmds.getAttr(plug)))

    # UVs and colours may have been edited after the binding.
    bound = yield from arrays.read(original, None, lambda: watcher.revision)
    shown = yield from arrays.read(shape, None, lambda: watcher.revision)
    if not shown.counts.faces or (bound.counts.points, bound.mesh.corners) != (shown.counts.points, shown.mesh.corners):
        raise UnfitSkinError(f"{shape.name} has other faces than it was bound with; delete its non-deformer history")
    slots, face_slots = meshes.slots_of(shape, place.id)
    uv_sets = shown.mesh.uv_sets
    mesh = bound.mesh._replace(slots=slots, face_slots=face_slots, uv_sets=uv_sets, colors=shown.mesh.colors)
    # Any material may get a normal map later.
    mesh = mesh._replace(tangent_uv_set=0 if uv_sets and len(uv_sets[0].values) else None)

    rows, own = [], [numbers[influence] for influence in binding.influences]
    for start in range(0, shown.counts.points, _POINTS_IN_A_SLICE):
        weights = _weights(binding, range(start, min(start + _POINTS_IN_A_SLICE, shown.counts.points)))
        rows += [
            [it for it in zip(own, weights[at : at + len(own)]) if it[1]] for at in range(0, len(weights), len(own))
        ]
        yield
    world = om.MMatrix(cmds.getAttr(f"{place.shape_path.fullPathName()}.worldMatrix[0]", time=frame))
    matrix = world * om.MMatrix(cmds.getAttr(f"{joints[0].path.fullPathName()}.parentInverseMatrix[0]", time=frame))
    packed = array("f", (part for bind in binds for part in bind))
    return Skin(place.id, mesh, numbers_of(matrix), packed, *packed_influences(rows))


def _weights(binding: Binding, points: range) -> list[float]:
    """Those of every influence, point by point."""
    chooser: Any = om.MFnSingleIndexedComponent()
    chosen = chooser.create(om.MFn.kMeshVertComponent)
    chooser.addElements(list(points))
    # The stubs lack this form of the call.
    function: Any = oma.MFnSkinCluster(binding.cluster.object)
    return list(function.getWeights(binding.place.shape_path, chosen)[0])


def losses(binding: Binding, rig: Rig, skin: Skin, top: Place, pose: list[Matrix]) -> Iterator[str]:
    """How the saved skin differs from Maya's. `pose` is the present one."""
    lost = [*binding.others, *["dual quaternions"] * bool(Plugs(binding.cluster.object).integer("skinningMethod"))]
    if lost:
        yield f"{binding.shape.name} is saved with its joints and weights alone, and without {', '.join(lost)}."
        return
    above = om.MMatrix() if top.parent is None else top.parent.path.inclusiveMatrix()
    m = numbers_of(binding.place.shape_path.inclusiveMatrix() * above.inverse())
    all_points: Any = om.MFnMesh(binding.shape.object).getFloatPoints()
    points = (all_points[at] for at in sampled_points(len(all_points)))
    placed = [[p.x * m[at] + p.y * m[at + 4] + p.z * m[at + 8] + m[at + 12] for at in range(3)] for p in points]
    share = misfit(rig, skin, pose, (), placed)
    if share:
        yield f"The saved {binding.shape.name} is off by {share:.1%} of its size: more than its joints moves it."
