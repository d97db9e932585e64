//! What changed, by name.
//!
//! Each side of a file is resolved against its own revision, and the two scenes give a
//! [`Patch`](butai_scene::Patch). `structure` and `properties` put its changes into words. What a file says
//! and its scene cannot, such as an override of a prefab that is not there, comes from `written` and
//! `overrides`. `readable` and `phrasing` give values the Inspector's words, and `contents` tells what an added object
//! holds. Nothing is dropped for being noise: it is marked, and a [report](crate::report) folds it.
//!
//! ```
//! use butai_review::diff;
//!
//! let old = "--- !u!54 &7\nRigidbody:\n  m_Mass: 1\n";
//! let file = diff::files("Boat.prefab", old.into(), old.replace("Mass: 1", "Mass: 5").into(), None, Default::default());
//! let mass = &file.changes[0];
//! assert_eq!((mass.property.as_deref(), mass.new.as_deref()), (Some("m_Mass"), Some("5")));
//! ```

mod addresses;
mod affected;
mod contents;
mod effects;
pub(crate) mod file;
mod inherited;
mod marks;
mod materials;
pub(crate) mod naming;
mod opaque;
mod overrides;
mod phrasing;
mod properties;
pub(crate) mod readable;
pub(crate) mod revisions;
mod scenes;
mod scripts;
mod structure;
mod tilemaps;
mod trail;
mod vectors;
mod written;

use std::fmt;

pub use butai_unity::noise::Noise;
#[doc(hidden)]
pub use contents::Content;
pub use file::files;
pub use revisions::{Span, revisions};
#[doc(hidden)]
pub use revisions::{edit, revisions_with_gaps};

/// All that differs in one file.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct FileDiff {
    /// The new path, or the old one of a removed file.
    pub path: String,
    /// The changes in the order of the hierarchy, noise included.
    pub changes: Vec<Difference>,
    /// What else a reviewer should know, such as why nothing is shown.
    pub notes: Vec<String>,
    /// The scenes and prefabs that come out differently because of this prefab or model, sorted.
    pub affects: Vec<String>,
    /// How it looked before and after, as PNG files, for the web page. A diff leaves them to its caller to draw.
    pub pictures: [Option<Vec<u8>>; 2],
    /// What the pictures leave out, or why they are blank.
    #[doc(hidden)]
    pub picture_notes: Vec<String>,
    /// If the asset is removed, the files that still use it, sorted.
    pub still_used_by: Vec<String>,
    /// The old and new path of the folder whose meta this is, if it has moved.
    pub(crate) moved_folder: Option<[String; 2]>,
}

/// The sort of a [`Difference`]. It prints as its name in lower case.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// A file, object, field or item is new.
    Added,
    /// A file, object, field or item is gone.
    Removed,
    /// A file or object has another name.
    Renamed,
    /// A file has another folder, or an object another parent.
    Moved,
    /// An object or item has another position among the same siblings.
    Reordered,
    /// A value, or a file that cannot be looked into, is different.
    #[default]
    Changed,
}

/// One change, as a person would tell it.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// What happened.
    pub kind: Kind,
    /// The object as `Resolved::find` takes it, on the new side unless it is gone. None for a whole file or a meta.
    pub object: Option<String>,
    /// The object's fileID.
    pub id: Option<String>,
    /// The property, with the items of keyed lists under their keys.
    pub property: Option<String>,
    /// The same by position, as `Properties::get` takes it.
    pub property_path: Option<String>,
    /// The value, name, path or position before. References are given by name.
    pub old: Option<String>,
    /// The same afterwards.
    pub new: Option<String>,
    /// A few more words, such as what an added object holds.
    pub detail: Option<String>,
    /// Why this is save noise, if it is.
    pub noise: Option<Noise>,
    /// The object in its scene, and then its node.
    pub(crate) subject: Box<[butai_scene::NodeId]>,
    /// The two parts of the object's path.
    pub(crate) node: String,
    pub(crate) component: String,
    /// What sort of asset a reference points at.
    pub(crate) sort: Option<String>,
    /// An easier reading of the old and new value.
    pub(crate) friendly: Option<[String; 2]>,
    /// An easier reading of the component and property.
    pub(crate) label: Option<String>,
    /// Like `detail`, for reports alone.
    pub(crate) aside: Option<String>,
    /// Whether another change's words tell of this one too.
    pub(crate) is_folded: bool,
    pub(crate) contents: Vec<Content>,
    /// Whether `component` and the kind say it all, without the property and values.
    pub(crate) is_terse: bool,
    /// A better word than the kind's for what was added or removed.
    pub(crate) verb: Option<&'static str>,
    /// The place in the hierarchy.
    pub(crate) rank: (usize, usize),
}

impl Difference {
    /// The old and new value as the Inspector would show them, where that differs: an enum's names, say. That of
    /// a side without a value is empty.
    pub fn readable(&self) -> Option<[&str; 2]> {
        self.friendly.as_ref().map(|[old, new]| [old.as_str(), new.as_str()])
    }

    /// What an added object or file holds.
    #[doc(hidden)]
    pub fn contents(&self) -> &[Content] {
        &self.contents
    }
}

impl FileDiff {
    /// The changes that are not noise or, with `all`, every one.
    pub fn shown(&self, all: bool) -> impl Iterator<Item = &Difference> + Clone {
        self.changes.iter().filter(move |it| all || it.noise.is_none())
    }

    /// Whether more has happened to the file than a move, a new name or save noise.
    pub fn is_edited(&self) -> bool {
        self.shown(false).any(|it| it.object.is_some() || !matches!(it.kind, Kind::Moved | Kind::Renamed))
    }

    /// How many changes are noise.
    pub fn noise(&self) -> usize {
        self.changes.len() - self.shown(false).count()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
