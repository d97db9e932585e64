//! Giving conflicts the names that people know.

use std::cell::OnceCell;

use butai_scene::{Located, ObjectId};
use butai_unity::{Document, Limits, Resolved, Resolver, Sources};

use super::Versions;
use super::conflict::{At, Conflict, ConflictKind};

/// Each file is resolved only if a name is needed from it.
struct Namer<'a> {
    files: [(&'a Document, OnceCell<Option<Resolved>>); 3],
    resolver: Resolver<'a>,
}

pub(super) fn name(conflicts: &mut [Conflict], files: Versions<&Document>, sources: &dyn Sources, limits: Limits) {
    let files = [files.ours, files.theirs, files.base].map(|file| (file, OnceCell::new()));
    let namer = Namer { files, resolver: Resolver::new(sources, limits) };
    for conflict in conflicts.iter_mut().filter(|conflict| conflict.id().is_some()) {
        conflict.object = namer.path(conflict.at);
        if matches!(conflict.kind, ConflictKind::Parent | ConflictKind::Deleted) {
            conflict.values.as_mut().map(|value| value.as_mut().map(|text| *text = namer.spell_out(text)));
        }
    }
}

impl Namer<'_> {
    fn path(&self, at: At) -> String {
        let holders = self.files.iter().filter(|(file, _)| file.object(at.object).is_some());
        let mut resolved = holders.filter_map(|(file, resolved)| {
            resolved.get_or_init(|| self.resolver.resolve_document("", None, file).ok()).as_ref()
        });
        let in_file = |file: &Resolved| match (at.target, file.instance_root(at.object)) {
            (Some(target), Some(root)) => {
                let found = file.lookup_in(at.object, target).found();
                Some(found.map_or_else(|| format!("{}:&{target}", root.path()), Located::path))
            }
            (None, Some(root)) => Some(root.path()),
            (_, None) => file.lookup(at.object).found().map(Located::path),
        };
        resolved.find_map(in_file).unwrap_or_else(|| {
            let class = self.files.iter().find_map(|(file, _)| file.object(at.object)).map(|object| object.class());
            format!("{} &{}", class.unwrap_or_default(), at.object)
        })
    }

    /// Replaces each word `&fileID` by the object's path.
    fn spell_out(&self, text: &str) -> String {
        let word = |word: &str| match word.strip_prefix('&').and_then(|id| id.parse().ok()) {
            Some(id) => self.path(ObjectId(id).into()),
            None => word.into(),
        };
        text.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }
}
