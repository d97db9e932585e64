//! Where exactly an asset is used.
//!
//! The index knows which files mention an asset. Only those are opened, to name the object and property
//! ([`direct`]); [`chain`] goes on to the users' users and to what instances inherit.

mod chain;
pub(crate) mod direct;

use butai_scene::ObjectId;
use rayon::prelude::*;

use crate::Asset;

/// The form of a [`Use`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum UseKind {
    /// A property, a setting or some text names the asset.
    Reference,
    /// An override of a prefab instance names it.
    Override,
    /// The object is an instance of it.
    Instance,
    /// The object has the use from its prefab.
    Inherited,
    /// A folder that holds it is used.
    Folder,
    /// An override names it whose target may lie in a prefab or model that cannot be read.
    Undecidable,
    /// An override names it that has no effect.
    Stale,
    /// The object once came from it, and no longer depends on it.
    Disconnected,
}

impl UseKind {
    /// Whether Unity loads, or may load, the asset because of this use.
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Stale | Self::Disconnected)
    }
}

/// One place that uses an asset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Use<'p> {
    /// The asset that has the use.
    pub user: Asset<'p>,
    /// The asset that is used.
    pub target: Asset<'p>,
    /// The object within the target, where the use names one.
    pub target_object: Option<ObjectId>,
    /// The object or component, as `Root/Child:Component`; empty outside Unity's text format and in a meta.
    pub object: String,
    /// The property, such as `m_Materials[0]`; empty outside Unity's text format.
    pub property: String,
    /// The file in which it is written: the user, its meta, or for an inherited use a prefab.
    pub file: String,
    /// The line of that file, from 1; or 0 in a binary file.
    pub line: u32,
    /// The form of the use.
    pub kind: UseKind,
}

impl<'p> Asset<'p> {
    /// Each place that names this asset, sorted by path and line. If `objects` is not empty, only the places
    /// that name one of these objects within it.
    pub fn uses(self, objects: &[ObjectId]) -> Vec<Use<'p>> {
        let resolver = self.project.resolver();
        let of_user = |user: &Asset<'p>| direct::uses(*user, &[self], &resolver);
        let mut uses: Vec<_> = self.users().par_iter().flat_map_iter(of_user).filter(|it| it.names(objects)).collect();
        sort(&mut uses);
        uses
    }
}

impl Use<'_> {
    fn names(&self, objects: &[ObjectId]) -> bool {
        // A use of the whole file, such as an atlas or an address makes, is a use of all that is in it.
        objects.is_empty() || self.target_object.is_none_or(|object| objects.contains(&object))
    }
}

fn sort(uses: &mut [Use<'_>]) {
    uses.sort_by_cached_key(|it| {
        let place = (it.kind == UseKind::Inherited, it.file.clone(), it.line);
        (it.user.path(), place, it.object.clone(), it.property.clone(), it.target.at)
    });
}
