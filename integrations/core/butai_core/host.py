"""What an adapter implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from .records import Material, Mesh, Texture
from .scene import Scene
from .steps import Steps


class Host(ABC):
    """A modelling program. It is called only from within `Link.tick` and `Link.sync`, so on their thread.

    Meshes, materials and textures are read when something first names them, and again when they are marked. That may
    be some ticks after `read`. For one that is gone, answer None: its users are sent without it.
    """

    #: Set while `read` waits for something else, such as another process. Each tick then takes just one step.
    is_waiting = False

    @abstractmethod
    def read(self, scene: Scene, dirty: set[Any] | None) -> Steps[None]:
        """Brings `scene` up to date for the keys that were marked. With None, puts every node.

        After `Link.mark_all` it is never resumed, and a read with None takes its place.
        """

    @abstractmethod
    def read_mesh(self, id: str) -> Mesh | None:
        """The mesh as it is now."""

    @abstractmethod
    def read_material(self, id: str) -> Material | None:
        """The material as it is now."""

    @abstractmethod
    def read_texture(self, id: str) -> Steps[Texture | None]:
        """The texture as it is now. After its first pause it may use only copies."""

    def redraw(self) -> None:  # noqa: B027
        """A frame has come, or the last one is out of date."""

    def status_changed(self) -> None:  # noqa: B027
        """The link's status or parameters are new."""
