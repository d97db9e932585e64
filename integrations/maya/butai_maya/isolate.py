"""Isolate Select, which belongs to a viewport and so sends no message."""

from __future__ import annotations

from maya import cmds
from maya.api import OpenMaya as om

from .core import Steps
from .outline import Outline
from .tracking import Tracker


class Isolation:
    """Follows the viewport that last had the focus."""

    def __init__(self) -> None:
        self._panel = ""
        self._members: list[str] | None = None

    def poll(self) -> bool:
        """Returns whether anything has changed."""
        if om.MGlobal.mayaState() != om.MGlobal.kInteractive:
            return False
        panels, focus = cmds.getPanel(type="modelPanel") or [], cmds.getPanel(withFocus=True)
        if focus in panels:
            self._panel = focus
        members = None
        if self._panel in panels and cmds.isolateSelect(self._panel, query=True, state=True):
            group = cmds.isolateSelect(self._panel, query=True, viewObjects=True)
            members = (cmds.sets(group, query=True) or []) if group else []
        changed, self._members = members != self._members, members
        return changed

    def places(self, tracker: Tracker, outline: Outline) -> Steps[tuple[str, ...] | None]:
        """The ids of what is isolated, if anything is. Faces stand for their whole mesh."""
        if self._members is None:
            return None
        ids = set()
        for member in self._members:
            yield
            try:
                path = om.MSelectionList().add(member.partition(".")[0]).getDagPath(0)
            except (RuntimeError, TypeError):
                # Not everything in a set is in the hierarchy.
                continue
            node, name = tracker.find(path.node()), path.fullPathName()
            for place in outline.of_node.get(node, ()) if node else ():
                if name in (place.path.fullPathName(), place.shape_path.fullPathName()):
                    ids.add(place.id)
        return tuple(sorted(ids))
