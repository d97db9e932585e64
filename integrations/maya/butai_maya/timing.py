"""Tells what the time slider has changed from what the artist has, so that a save can leave the first out."""

from __future__ import annotations

from typing import Iterable

from .tracking import Tracked


class Timing:
    """A large mesh is sent long after its cause. So a node stays time's until an edit reaches it."""

    def __init__(self) -> None:
        self.timed: set[Tracked] = set()
        #: Its user empties it once all edits have been sent.
        self.edited: set[Tracked] = set()

    def note(self, node: Tracked, by_time: bool) -> None:
        if by_time:
            self.timed.add(node)
        else:
            self.timed.discard(node)
            self.edited.add(node)

    def is_timed(self, nodes: Iterable[Tracked | None]) -> bool:
        """Whether a record that is made of these nodes differs only by time."""
        own = set(nodes)
        return not own.isdisjoint(self.timed) and own.isdisjoint(self.edited)
