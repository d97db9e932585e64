"""Butai's live link for Maya: shows each edit in a running game, and the game's picture in the viewport.

Maya's callbacks only note what is dirty (`watch`). A timer (`session`) then works out what else that reaches
(`effects`), reads the present state in slices of a few milliseconds (`reader`) and hands it to the core, which sends
what differs. Nothing replays an event, and nothing is known by its name (`tracking`). For an engine that
saves, `rigs` and `skins` read the characters, and `timing` tells playback from edits.

The functions here are all that is public. This code has never run in Maya: see `selftest`.
"""

from .plugin import connect, disconnect, resync, set_filter, set_parameter, show_settings, status, sync

__all__ = ["connect", "disconnect", "resync", "set_filter", "set_parameter", "show_settings", "status", "sync"]
