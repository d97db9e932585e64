//! Giving conflicts the names that people know.

use std::cell::OnceCell;

use butai_scene::{Located, Object, ObjectId};
use butai_unity::{Document, Limits, Resolved, Resolver, Sources};

use super::Versions;
use super::conflict::{At, Conflict, ConflictKind};
use super::reading::with_references;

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
        .chain(conflicts.iter().flat_map(local_targets))
        .collect();
    let namer = Namer { files, wanted, resolver: Resolver::new(sources, limits) };
    for conflict in conflicts.iter_mut().filter(|conflict| conflict.id().is_some()) {
        (conflict.object, conflict.subject) = namer.find(conflict.at);
        conflict.targets = local_targets(conflict).into_iter().map(|id| (id, namer.find(id.into()).0)).collect();
        if mentions_ids(conflict) {
            conflict.values.as_mut().map(|value| value.as_mut().map(|text| *text = namer.spell_out(text)));
        }
    }
}

/// The first few objects of the file that a conflict's values refer to. A longer value is cut anyway.
fn local_targets(conflict: &Conflict) -> Vec<ObjectId> {
    const MOST: usize = 100;
    let mut targets = Vec::new();
    for text in conflict.whole.as_ref().all().into_iter().flatten() {
        let most = targets.len() + MOST;
        with_references(text, |target| {
            targets.extend(target.local_target().filter(|_| targets.len() < most));
            String::new()
        });
    }
    targets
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

    /// The path of an object, and the object if it can be resolved.
    fn find(&self, at: At) -> (String, Option<Object>) {
        let named = |found: Located<'_>| (found.path(), Some(found.object().clone()));
        let holders = self.files.iter().filter(|(file, _)| file.object(at.object).is_some());
        let mut resolved = holders.filter_map(|(file, resolved)| resolved.get_or_init(|| self.resolve(file)).as_ref());
        let in_file = |file: &Resolved| match (at.target, file.instance_root(at.object)) {
            (Some(target), Some(root)) => {
                let found = file.lookup_in(at.object, target).found();
                Some(found.map_or_else(|| (format!("{}:&{target}", root.path()), None), named))
            }
            (None, Some(root)) => Some((root.path(), None)),
            (_, None) => file.lookup(at.object).found().map(named),
        };
        resolved.find_map(in_file).unwrap_or_else(|| {
            let class = self.files.iter().find_map(|(file, _)| file.object(at.object)).map(|object| object.class());
            (format!("{} &{}", class.unwrap_or_default(), at.object), None)
        })
    }

    /// Replaces each word `&fileID` by the object's path.
    fn spell_out(&self, text: &str) -> String {
        let word = |word: &str| id_in(word).map_or_else(|| word.into(), |id| self.find(id.into()).0);
        text.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }
}
