"""What requests give. The fields are those of each command's JSON, and later releases may add some."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

from ._errors import NotFoundError, describe


@dataclass(slots=True)
class Problem:
    """Something that is wrong or worth knowing."""

    path: str | None
    line: int | None
    message: str
    hint: str | None

    def __str__(self) -> str:
        return describe(self.message, self.path, self.line, self.hint)


@dataclass(slots=True)
class Notice(Problem):
    """What the command would print to standard error. `level` is `note` or `warning`."""

    level: str


@dataclass(slots=True)
class Place:
    """A line of a script."""

    path: str
    line: int


@dataclass(slots=True)
class Asset:
    """A file or folder, and its names."""

    guid: str | None
    path: str
    address: str | None
    labels: list[str]
    profiles: list[str]
    type: str


@dataclass(slots=True)
class Reference:
    """A value that points at an object. Within the same file, it has no `guid` and no `path`."""

    id: str
    object: str | None
    guid: str | None
    path: str | None


Value: TypeAlias = str | Reference | list[Any] | dict[str, Any] | None
"""A text or number as it is written, a reference, an empty list, a map of parts, or None for no reference."""


@dataclass(slots=True)
class Field:
    """The declaration of a script's field."""

    name: str
    type: str
    path: str
    line: int


@dataclass(slots=True)
class Property:
    """One value, with the file and line that set it. `readable` is how the Inspector shows it, where that differs."""

    property: str
    value: Value
    override: bool
    file: str
    line: int
    field: Field | None
    readable: str | None


@dataclass(slots=True)
class Skipped:
    """An override that has no effect."""

    property: str
    line: int
    reason: str


@dataclass(slots=True)
class Rect:
    """Where layout puts an element of a user interface, from its parent's lower left corner."""

    x: float
    y: float
    width: float
    height: float


@dataclass(slots=True)
class Object:
    """A GameObject, a component or an object outside the hierarchy. `object["m_Mass"]` is one of its values."""

    id: str
    object: str
    type: str
    file: str
    line: int
    world: list[float] | None
    properties: list[Property]
    skipped: list[Skipped]
    rect: Rect | None = None

    def __getitem__(self, name: str) -> Value:
        for row in self.properties:
            if row.property == name:
                return row.value
        hint = "name a single value, such as m_LocalPosition.x; `properties` has them all"
        raise NotFoundError(f"`{self.object}` has no value `{name}`", self.file, self.line or None, hint)

    def __contains__(self, name: str) -> bool:
        return any(row.property == name for row in self.properties)


@dataclass(slots=True)
class Use:
    """One place where the asset at `path` uses `target`. It is written at `file` and `line`."""

    path: str
    object: str
    property: str
    kind: str
    target: str | None
    file: str
    line: int | None


@dataclass(slots=True)
class Dependency:
    """An asset that is used. `path` is None if the checkout lacks it."""

    guid: str
    path: str | None
    used_by: str


@dataclass(slots=True)
class Link:
    """One asset of a chain, with the place where it uses the next."""

    path: str
    object: str | None
    property: str | None
    line: int | None


@dataclass(slots=True)
class Reason:
    """Whether and why an asset is kept."""

    path: str
    kept: bool
    ships: bool
    packed: bool
    certain: bool
    reason: str | None
    chain: list[Link]
    code: list[Place]


@dataclass(slots=True)
class UnusedFile:
    """A file that nothing needs. `doubt` says why it may be used all the same."""

    path: str
    bytes: int
    certain: bool
    doubt: str | None


@dataclass(slots=True)
class Finding:
    """One fault at one place. `severity` is `error`, `warning` or `note`."""

    rule: str
    severity: str
    path: str
    line: int | None
    message: str
    object: str | None
    property: str | None
    guid: str | None
    hint: str
    code: Place | None
    name: str | None
    suggestion: str | None


@dataclass(slots=True)
class Readable:
    """A change's values as the Inspector shows them."""

    old: str
    new: str


@dataclass(slots=True)
class Content:
    """One object of what was added. `values` are pairs of a property and its reading; `unset` are null references."""

    depth: int
    title: str
    values: list[list[str]]
    unset: list[str]
    remarks: list[str]


@dataclass(slots=True)
class Change:
    """One change. `kind` is `added`, `removed`, `renamed`, `moved`, `reordered` or `changed`."""

    kind: str
    object: str | None
    property: str | None
    old: str | None
    new: str | None
    id: str | None
    property_path: str | None
    detail: str | None
    noise: str | None
    readable: Readable | None
    contents: list[Content] | None = None


@dataclass(slots=True)
class ChangedFile:
    """All that differs in one file. `affects` are the scenes and prefabs that come out differently for it."""

    path: str
    changes: list[Change]
    noise: int
    notes: list[str]
    affects: list[str]
    still_used_by: list[str] | None = None


@dataclass(slots=True)
class Setting:
    """What was set. `changed` is False if it had that value already."""

    path: str
    object: str
    property: str
    old: str
    new: str
    override: bool
    changed: bool
    dry_run: bool
    notes: list[str]


@dataclass(slots=True)
class Hit:
    """An object that was found, with the value that met the first condition. It is written at `file` and `line`."""

    path: str
    object: str
    id: str
    type: str
    property: str | None
    value: Value
    file: str
    line: int | None
    inherited: bool
    certain: bool | None
    readable: str | None


@dataclass(slots=True)
class Commit:
    """A commit and its changes. `date` is in ISO 8601, and `path` is where the asset was then."""

    commit: str
    author: str
    date: str
    subject: str
    path: str
    changes: list[Change]


@dataclass(slots=True)
class Blamed:
    """A value, with the commit that set it; with none if it is not committed. Unless `certain`, it may be older."""

    object: str
    property: str
    value: Value
    commit: str | None
    author: str | None
    date: str | None
    subject: str | None
    file: str
    certain: bool


@dataclass(slots=True)
class Share:
    """The files of one folder, type or Addressables group."""

    name: str
    bytes: int
    files: int


@dataclass(slots=True)
class Duplicate:
    """A file that ships more than once. `wasted` is the size of all copies but one."""

    path: str
    bytes: int
    groups: list[str]
    player: bool
    wasted: int


@dataclass(slots=True)
class Sizes:
    """What ships, by the sizes of the source files. Each list has the largest first."""

    bytes: int
    files: int
    folders: list[Share]
    types: list[Share]
    groups: list[Share]
    duplicates: list[Duplicate]


@dataclass(slots=True)
class Outcome:
    """What one change has done: the object that it has made, moved or renamed, or the `count` of places."""

    op: str
    message: str
    path: str | None
    object: str | None
    id: str | None
    count: int | None


@dataclass(slots=True)
class Applied:
    """What an edit has done. `results` has one for each change, and `diff` is None unless it was a dry run."""

    results: list[Outcome]
    files: list[str]
    dry_run: bool
    diff: list[ChangedFile] | None
    notes: list[str]
