//! Conflicts as values, and the choices that settle them.

use std::fmt;

use butai_scene::{Object, ObjectId};
use foldhash::{HashMap, HashSet};

use super::{Side, Versions, excerpts};

/// What the two sides disagree about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum ConflictKind {
    /// Both changed one value, or one removed what the other changed.
    Value,
    /// Both put one list in another order.
    Order,
    /// One deleted an object that the other changed, added to or began to use.
    Deleted,
    /// They gave an object different parents, or parents that form a cycle.
    Parent,
    /// Both added something of which there can be only one.
    BothAdded,
    /// Their changes to one object, and to those that are tied to it, cannot be combined.
    Object,
    /// The files cannot be combined at all.
    File,
}

impl fmt::Display for ConflictKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "value",
            Self::Order => "order",
            Self::Deleted => "deleted",
            Self::Parent => "parent",
            Self::BothAdded => "both-added",
            Self::Object => "object",
            Self::File => "file",
        })
    }
}

/// One disagreement, which is settled by taking a [`Side`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conflict {
    /// The sort of disagreement.
    pub kind: ConflictKind,
    /// The object as `Root/Child:Component`; empty for a meta or a whole file.
    pub object: String,
    /// The property, or for a whole file the cause; empty where the object as a whole is meant.
    pub property: String,
    /// What each version has, or `None`. Long values are cut down to where they begin to differ.
    pub values: Versions<Option<String>>,
    pub(super) at: At,
    /// The values before they were cut.
    pub(super) whole: Versions<Option<String>>,
    /// The object, resolved; and the paths of those that the values refer to.
    pub(super) subject: Option<Object>,
    pub(super) targets: Vec<(ObjectId, String)>,
}

/// The written object that a conflict is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct At {
    pub object: ObjectId,
    /// If the object is an instance, the object of its source that is meant.
    pub target: Option<ObjectId>,
}

impl From<ObjectId> for At {
    fn from(object: ObjectId) -> Self {
        Self { object, target: None }
    }
}

type Key = (ConflictKind, At, String);

impl Conflict {
    pub(super) fn new(
        kind: ConflictKind,
        at: impl Into<At>,
        property: impl Into<String>,
        values: Versions<Option<String>>,
    ) -> Self {
        Self {
            kind,
            object: String::new(),
            property: property.into(),
            values: excerpts::shorten(values.clone()),
            at: at.into(),
            whole: values,
            subject: None,
            targets: Vec::new(),
        }
    }

    /// The fileID of the object, or of the instance that holds it.
    pub fn id(&self) -> Option<ObjectId> {
        Some(self.at.object).filter(|id| id.0 != 0)
    }

    pub(super) fn key(&self) -> Key {
        (self.kind, self.at, self.property.clone())
    }
}

/// The sides that have been chosen for some conflicts of a merge.
#[derive(Clone, Default, Debug)]
pub struct Choices {
    single: HashMap<Key, Side>,
    rest: Option<Side>,
}

impl Choices {
    /// Settles one conflict that an earlier merge of the same files reported.
    pub fn choose(&mut self, conflict: &Conflict, side: Side) {
        self.single.insert(conflict.key(), side);
    }

    /// Settles every conflict that has no choice of its own, but for that of a whole text file.
    pub fn choose_rest(&mut self, side: Side) {
        self.rest = Some(side);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.single.is_empty() && self.rest.is_none()
    }

    pub(super) fn without_rest(&self) -> Self {
        Self { single: self.single.clone(), rest: None }
    }
}

/// Answers the conflicts of one pass, and keeps those that nobody has settled.
pub(super) struct Referee<'a> {
    choices: &'a Choices,
    /// The side that this pass takes for the open conflicts.
    pub side: Side,
    pub open: Vec<Conflict>,
    /// How many conflicts have come up, settled or not.
    pub asked: usize,
}

impl<'a> Referee<'a> {
    pub fn new(choices: &'a Choices, side: Side) -> Self {
        Self { choices, side, open: Vec::new(), asked: 0 }
    }

    pub fn ask(&mut self, conflict: Conflict) -> Side {
        self.asked += 1;
        self.choices.single.get(&conflict.key()).copied().or(self.choices.rest).unwrap_or_else(|| {
            self.open.push(conflict);
            self.side
        })
    }
}

/// Drops repeats, and keeps the order.
pub(super) fn distinct(mut conflicts: Vec<Conflict>) -> Vec<Conflict> {
    let mut seen = HashSet::default();
    conflicts.retain(|conflict| seen.insert(conflict.key()));
    conflicts
}
