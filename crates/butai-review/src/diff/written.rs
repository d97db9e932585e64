//! What two files say differently, and their scenes do not show.

use std::collections::BTreeSet;

use butai_scene::{NodeId, ObjectId};
use butai_unity::objects::Instance;
use butai_unity::schema::{Link, Schema, field};
use butai_unity::{Document, Field, RawObject, Resolved, SkipReason, WarningKind, class, values};

use super::scenes::Scenes;
use super::{Difference, Kind, Noise};

/// How many new flaws of a file are named.
const MOST_FLAWS: usize = 5;

pub(super) struct Written<'a> {
    pub documents: [&'a Document; 2],
    pub scenes: &'a Scenes<'a>,
    /// The old text resolved in the new world, if prefabs have changed.
    pub untouched: Option<&'a Resolved>,
}

impl Written<'_> {
    pub fn describe(&self, out: &mut Vec<Difference>) {
        let [old, new] = self.documents;
        let gone = old.objects().filter(|it| new.object(it.id()).is_none()).map(|it| [Some(it), None]);
        let firsts =
            new.objects().filter(|it| new.object(it.id()).is_some_and(|first| first.position() == it.position()));
        for sides in firsts.map(|it| [old.object(it.id()), Some(it)]).chain(gone) {
            match sides {
                [Some(old), Some(new)] if old.raw() != new.raw() => self.edited([old, new], out),
                [Some(only), None] if !self.is_shown(0, only.id()) => out.push(record(only, Kind::Removed)),
                [None, Some(only)] if !self.is_shown(1, only.id()) => out.push(record(only, Kind::Added)),
                _ => {}
            }
        }
        // Of several objects with one id, only the first is resolved.
        let [before, after] = self.documents.map(|file| {
            let repeats =
                file.objects().filter(|it| file.object(it.id()).is_some_and(|first| first.position() != it.position()));
            repeats.map(|it| (it.id(), it.raw())).collect::<BTreeSet<_>>()
        });
        for (kind, own, other, file) in [(Kind::Removed, &before, &after, old), (Kind::Added, &after, &before, new)] {
            let repeats = own.difference(other).filter_map(|(id, _)| file.object(*id));
            let detail = Some("a second object with this id".to_owned());
            out.extend(repeats.map(|it| Difference { noise: None, detail: detail.clone(), ..record(it, kind) }));
        }
    }

    /// Notes on damage that the new side has more, or less, of.
    pub fn flaws(&self) -> Vec<String> {
        let is_damage = |kind| matches!(kind, WarningKind::BrokenHierarchy | WarningKind::DuplicateId);
        let [old, new] = self.scenes.sides.map(|side| {
            side.resolved
                .own_warnings()
                .iter()
                .filter(|it| is_damage(it.kind()))
                .map(|it| it.message())
                .collect::<BTreeSet<_>>()
        });
        let (label, more, fewer) =
            if new.len() >= old.len() { ("damaged", &new, &old) } else { ("mended", &old, &new) };
        more.difference(fewer).take(MOST_FLAWS).map(|message| format!("{label}: {message}")).collect()
    }

    /// Why the override or removal on this line has no effect, if it has none.
    pub fn skipped(&self, side: usize, line: u32) -> Option<SkipReason> {
        let skipped = self.scenes.sides[side].resolved.skipped();
        skipped.binary_search_by_key(&line, |it| it.change.line()).ok().map(|at| skipped[at].reason)
    }

    /// Whether the object is in the scene, or is part of an instance that only this side has.
    fn is_shown(&self, side: usize, id: ObjectId) -> bool {
        let resolved = self.scenes.sides[side].resolved;
        let is_new = |instance| self.documents[1 - side].object(instance).is_none();
        resolved.scene().get(NodeId::own(id)).is_some()
            || resolved.instance_root(id).is_some()
            || resolved.lookup(id).found().and_then(|it| it.object().id().instance()).is_some_and(is_new)
    }

    fn edited(&self, sides: [RawObject<'_>; 2], out: &mut Vec<Difference>) {
        let (Ok(old), Ok(new), id) = (sides[0].parse(), sides[1].parse(), sides[1].id()) else { return };
        let (fields, resolved) = ([old.root(), new.root()], self.scenes.sides[1].resolved);
        let (object, is_structure): (_, fn(&str) -> bool) = match resolved.instance_root(id) {
            Some(root) => {
                self.overrides(id, fields, out);
                self.removals(id, fields, out);
                (Some(root.into()), |key| {
                    Schema::of("PrefabInstance").link(&values::join(field::MODIFICATION, key)).is_some()
                })
            }
            None if sides[1].class_id() == class::SCENE_ROOTS => (None, |key| key == field::ROOTS),
            None => match resolved.scene().get(NodeId::own(id)) {
                Some(object) => (Some(object), |key| !Schema::UNKNOWN.link(key).is_some_and(Link::is_provenance)),
                None => (None, |_| false),
            },
        };
        let keys = differing_keys(fields, is_structure);
        if !keys.is_empty() {
            let subject = object.map_or_else(|| record(sides[1], Kind::Changed), |it| self.scenes.names(1).subject(it));
            let detail = Some(keys.into_iter().collect::<Vec<_>>().join(", "));
            out.push(Difference { detail, noise: Some(Noise::Bookkeeping), ..subject });
        }
    }
}

/// An object that is in the file, and not in the scene.
fn record(object: RawObject<'_>, kind: Kind) -> Difference {
    Difference {
        kind,
        object: Some(format!("&{}", object.id())),
        id: Some(object.id().to_string()),
        node: format!("&{}", object.id()),
        component: object.class().into(),
        detail: object.is_stripped().then(|| "stub".into()),
        noise: Some(Noise::Bookkeeping),
        rank: (usize::MAX, usize::MAX),
        ..Difference::default()
    }
}

/// The keys under which two objects differ, at the top and in an instance's modification.
fn differing_keys(sides: [Field<'_>; 2], is_left_out: fn(&str) -> bool) -> BTreeSet<String> {
    let [old, new] = sides.map(|fields| {
        let inner = Instance::of(fields).modification().into_iter().flat_map(Field::children);
        let keyed = fields.children().chain(inner).filter_map(|it| Some((it.key()?, it)));
        let wanted = keyed.filter(|(key, _)| key != field::MODIFICATION && !is_left_out(key));
        wanted.map(|(key, it)| (key.into_owned(), values::fingerprint(it))).collect::<BTreeSet<_>>()
    });
    old.symmetric_difference(&new).map(|(key, _)| key.clone()).collect()
}
