//! The overrides and removals of one instance that differ as written, and leave no trace in the scene.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use butai_scene::{AssetId, Located, NodeId, ObjectId, Properties, PropertiesBuilder, Reference};
use butai_unity::noise::{Versions, is_stale};
use butai_unity::objects::{Instance, Links};
use butai_unity::schema::field;
use butai_unity::{Field, FileRef, Override, SkipReason, Sources};
use foldhash::HashMap;

use super::effects::Effects;
use super::properties::Edited;
use super::vectors::PARTS;
use super::written::Written;
use super::{Difference, Kind, Noise};

const REMOVALS: [(&str, &str); 2] = [(field::REMOVED_COMPONENTS, "component"), (field::REMOVED_OBJECTS, "object")];

type Target = (ObjectId, Option<AssetId>);
/// By path. Of two with one path, the last counts.
type Overrides = BTreeMap<String, Override>;

fn said(change: Option<&Override>) -> Option<(&str, FileRef)> {
    change.map(|it| (it.value(), it.reference()))
}

impl Written<'_> {
    pub fn overrides(&self, instance: ObjectId, sides: [Field<'_>; 2], out: &mut Vec<Difference>) {
        let mut targets = BTreeMap::<Target, [Overrides; 2]>::new();
        for (side, fields) in sides.into_iter().enumerate() {
            for change in Instance::of(fields).overrides() {
                let target = (change.target().object(), change.target().asset());
                targets.entry(target).or_default()[side].insert(change.short_path(), change);
            }
        }
        for ((target, _), both) in &targets {
            let paths: BTreeSet<_> = both.iter().flat_map(BTreeMap::keys).collect();
            let paths: Vec<_> =
                paths.into_iter().filter(|&it| said(both[0].get(it)) != said(both[1].get(it))).collect();
            if paths.is_empty() {
                continue;
            }
            let Some((subject, object)) = self.target(instance, *target) else { continue };
            let is_undecidable = |side: usize| {
                both[side].values().any(|it| self.skipped(side, it.line()) == Some(SkipReason::Undecidable))
            };
            if self.scenes.unreadable.contains(&instance) || is_undecidable(0) || is_undecidable(1) {
                self.as_written(subject, object, both, out);
                continue;
            }
            let (mut effects, twins) = (Effects::new(self, instance, *target), self.twins(object, &both[1]));
            for path in paths {
                let sides = [0, 1].map(|side| both[side].get(path));
                let is_live = |side: usize| sides[side].is_some_and(|it| self.skipped(side, it.line()).is_none());
                let twin = || twins.get(path).filter(|_| sides[1].is_some());
                let noise = match is_live(0) || is_live(1) {
                    true if effects.is_renumbered(path) => None,
                    true if effects.has_any(path) => continue,
                    true => Some(Noise::IdleOverride).filter(|_| twin().is_none()),
                    false => Some(Noise::StaleOverride),
                };
                let [old, new] = [0, 1].map(|side| {
                    let packed = self.pack(side, sides[side].map(|it| (path, it)).into_iter());
                    let field = packed.fields().next()?;
                    Some(self.scenes.names(side).value(field.children().next().unwrap_or(field), false))
                });
                let aside = twin().map(|twin| format!("an override of {twin} sets the same field"));
                out.push(Difference { property: Some(path.clone()), old, new, noise, aside, ..subject.clone() });
            }
        }
    }

    /// For each override that has one, another that names its field otherwise and gives it another value. Which of
    /// them Unity takes is not known, so neither is noise.
    fn twins(&self, object: Option<Located<'_>>, overrides: &Overrides) -> HashMap<String, String> {
        let object = object.map(Located::object).filter(|object| object.object_type().script().is_some());
        let Some((project, object)) = self.scenes.sides[1].world.project.zip(object) else { return HashMap::default() };
        let mut twins = HashMap::default();
        for (path, change) in overrides {
            let Some(stored) = Sources::stored_path(project, object.properties(), path) else { continue };
            if overrides.get(&stored).is_some_and(|other| said(Some(other)) != said(Some(change))) {
                twins.extend([(path.clone(), stored.clone()), (stored, path.clone())]);
            }
        }
        twins
    }

    pub fn removals(&self, instance: ObjectId, sides: [Field<'_>; 2], out: &mut Vec<Difference>) {
        for (list, noun) in REMOVALS {
            let entries = |fields| Instance::of(fields).part(list).into_iter().flat_map(Field::children);
            let read = |fields| entries(fields).filter_map(|it| Some((it.reference()?.object(), it.line())));
            let both: [BTreeMap<_, _>; 2] = sides.map(|fields| read(fields).collect());
            for side in [0, 1] {
                for (&target, &line) in both[side].iter().filter(|(it, _)| !both[1 - side].contains_key(it)) {
                    let (Some(reason), Some((subject, _))) = (self.skipped(side, line), self.target(instance, target))
                    else {
                        continue;
                    };
                    let mut change = Difference {
                        kind: [Kind::Added, Kind::Removed][side],
                        property: Some(list.into()),
                        component: format!("{noun} &{target}"),
                        is_terse: true,
                        noise: is_stale(reason).then_some(Noise::StaleOverride),
                        ..subject
                    };
                    *[&mut change.new, &mut change.old][side] = Some(format!("&{target}"));
                    out.push(change);
                }
            }
        }
    }

    /// The names of an override's target, which are those of the instance's root if it cannot be found.
    fn target(&self, instance: ObjectId, target: ObjectId) -> Option<(Difference, Option<Located<'_>>)> {
        let new = self.scenes.sides[1];
        if let Some(object) = new.resolved.lookup_in(instance, target).found() {
            return Some((self.scenes.names(1).subject(object), Some(object)));
        }
        let root = self.scenes.names(1).subject(new.resolved.instance_root(instance)?.into());
        let (component, detail) = (format!("&{target}"), None);
        Some((Difference { component, detail, id: Some(format!("{instance}:{target}")), ..root }, None))
    }

    /// Compares the overrides of one target as though they were its properties.
    fn as_written(
        &self,
        subject: Difference,
        object: Option<Located<'_>>,
        both: &[Overrides; 2],
        out: &mut Vec<Difference>,
    ) {
        let [old, new] = [0, 1].map(|side| self.pack(side, both[side].iter()));
        let names = [0, 1].map(|side| self.scenes.names(side));
        let edited = Edited {
            is_node: object.is_some_and(|it| it.component_index().is_none()),
            versions: object
                .map(|object| [object; 2])
                .filter(|[object, _]| object.object().object_type().script().is_none())
                .map(Versions::new),
            ..Edited::new(subject, object.map(|it| it.object().object_type()), names)
        };
        edited.describe(&new, &old.diff(&new).iter().collect::<Vec<_>>(), out);
    }

    /// A field for each override, but one for all parts of a vector.
    fn pack<'o>(&self, side: usize, overrides: impl Iterator<Item = (&'o String, &'o Override)>) -> Properties {
        let part = |(path, change): (&'o String, _)| {
            let split =
                path.rsplit_once('.').and_then(|(stem, last)| Some((stem, PARTS.iter().position(|it| *it == last)?)));
            split.map_or((path.as_str(), None, change), |(stem, at)| (stem, Some(at), change))
        };
        let mut overrides: Vec<_> = overrides.map(part).collect();
        overrides.sort_by_key(|(stem, part, _)| (*stem, *part));

        let (resolved, file) = (self.scenes.sides[side].resolved, Arc::<str>::from(""));
        let mut builder = PropertiesBuilder::new(file.clone());
        builder.start(0);
        builder.set_origin(&file, true);
        for field in overrides.chunk_by(|a, b| a.0 == b.0 && a.1.is_some()) {
            field[0].1.inspect(|_| builder.open_map(field[0].0, 0));
            for &(stem, part, change) in field {
                let (key, reference) = (part.map_or(stem, |at| PARTS[at]), change.reference());
                match (reference.asset(), reference.object()) {
                    _ if reference.is_null() => builder.text(key, 0, change.value()),
                    (Some(asset), id) => builder.reference(key, 0, Reference::Asset(asset, id)),
                    (None, id) => {
                        let found = resolved.lookup(id).found().map(|it| it.object().id());
                        builder.reference(
                            key,
                            0,
                            Reference::Local(found.or_else(|| self.stub(side, id)).unwrap_or(NodeId::own(id))),
                        );
                    }
                }
            }
            builder.close();
        }
        builder.finish()
    }

    /// What a stub stands for, by its own word.
    fn stub(&self, side: usize, id: ObjectId) -> Option<NodeId> {
        let (instance, source) = Links::parse(self.documents[side].object(id)?)?.stands_for()?;
        Some(NodeId::in_instance(instance, source))
    }
}
