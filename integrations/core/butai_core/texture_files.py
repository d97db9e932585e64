"""Image files that the engine cannot read itself, and that are therefore sent and watched here."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Iterable

from .steps import Steps

_POLL_SECONDS = 0.5
#: The bytes that are read between two pauses.
_SLICE = 1 << 20


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size


class TextureFiles:
    """`folders` are those in which the engine reads files of this machine."""

    def __init__(self, folders: Iterable[str]) -> None:
        self._folders = [Path(os.path.realpath(folder)) for folder in folders]
        self._watched: dict[str, tuple[str, tuple[int, int] | None]] = {}
        self._next_poll = 0.0

    def is_read_by_engine(self, path: str) -> bool:
        parents = Path(os.path.realpath(path)).parents
        return any(folder in parents for folder in self._folders)

    def read(self, texture: str, path: str) -> Steps[bytearray]:
        """The file's bytes. It is watched from now on, even if this raises OSError."""
        self._watched[texture] = (path, _stamp(path))
        # Opening a pipe would wait for ever.
        if not os.path.isfile(path):
            raise FileNotFoundError(f"there is no file {path}")
        data = bytearray()
        while True:
            # On Windows, a file that stayed open through the pause could not be saved over.
            with open(path, "rb") as file:
                file.seek(len(data))
                piece = file.read(_SLICE)
            data += piece
            if _stamp(path) != self._watched[texture][1]:
                raise OSError(f"{path} is being written")
            if len(piece) < _SLICE:
                return data
            yield

    def forget(self, texture: str) -> None:
        self._watched.pop(texture, None)

    def changed(self, at_once: bool) -> list[str]:
        """The textures whose files differ from what was read. Unless `at_once`, it looks only now and then."""
        if not at_once and time.monotonic() < self._next_poll:
            return []
        self._next_poll = time.monotonic() + _POLL_SECONDS
        return [texture for texture, (path, stamp) in self._watched.items() if _stamp(path) != stamp]
