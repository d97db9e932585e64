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
    /// Every object that will be named.
    wanted: Vec<ObjectId>,
}

pub(super) fn name(conflicts: &mut [Conflict], files: Versions<&Document>, sources: &dyn Sources, limits: Limits) {
    let files = [files.ours, files.theirs, files.base].map(|file| (file, OnceCell::new()));
    let texts = conflicts.iter().filter(|it| mentions_ids(it)).flat_map(|it| it.values.as_ref().all()).flatten();
    let wanted = conflicts
        .iter()
        .filter_map(Conflict::id)
        .chain(texts.flat_map(|text| text.split(' ')).filter_map(id_in))
        .collect();
    let namer = Namer { files, wanted, resolver: Resolver::new(sources, limits) };
    for conflict in conflicts.iter_mut().filter(|conflict| conflict.id().is_some()) {
        conflict.object = namer.path(conflict.at);
        if mentions_ids(conflict) {
            conflict.values.as_mut().map(|value| value.as_mut().map(|text| *text = namer.spell_out(text)));
        }
    }
}

fn mentions_ids(conflict: &Conflict) -> bool {
    matches!(conflict.kind, ConflictKind::Parent | ConflictKind::Deleted)
}

fn id_in(word: &str) -> Option<ObjectId> {
    word.strip_prefix('&')?.parse().ok().map(ObjectId)
}

impl Namer<'_> {
    fn resolve(&self, file: &Document) -> Option<Resolved> {
        let wanted: Vec<_> = self.wanted.iter().copied().filter(|&id| file.object(id).is_some()).collect();
        self.resolver.resolve_excerpt("", None, file, &wanted).ok()
    }

    fn path(&self, at: At) -> String {
        let holders = self.files.iter().filter(|(file, _)| file.object(at.object).is_some());
        let mut resolved = holders.filter_map(|(file, resolved)| resolved.get_or_init(|| self.resolve(file)).as_ref());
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
        let word = |word: &str| id_in(word).map_or_else(|| word.into(), |id| self.path(id.into()));
        text.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }
}
