//! Putting a file's own objects and its expanded instances together.

use std::sync::Arc;

use butai_scene::{Instance, NodeId, Object, Reference};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::expand::{self, Sprout, place_in_copy};
use super::hierarchy::{Anchor, Hierarchy};
use super::overrides::Overrider;
use super::parts::Parts;
use super::resolved::{Fit, Resolved, copied};
use super::{Loaded, Resolver, pack, placeholder};
use crate::prefab::{InstanceRecord, Stub};
use crate::{FileRef, ReadError, class};

/// An instance with what it is expanded from.
struct Planned {
    record: InstanceRecord,
    source: Arc<Resolved>,
    /// Why the source is a placeholder.
    problem: Option<String>,
    /// Where its root will be among the sprouts.
    first: usize,
}

/// `sources` has an entry for each instance of `parts`.
pub(super) fn assemble(mut parts: Parts, sources: Vec<Loaded>, resolver: &Resolver<'_>) -> Result<Resolved, ReadError> {
    let planned = plan(&mut parts, sources);
    let by_id: HashMap<_, _> = planned.iter().map(|instance| (instance.record.id, instance)).collect();
    let copies = planned.last().map_or(0, |last| last.first + size(&last.source));
    let nodes = copies + parts.plain.iter().filter(|plain| plain.class_id == class::GAME_OBJECT).count();
    if nodes > resolver.limits.nodes {
        return Err(ReadError::limit(None, "nodes", format!("it resolves to {nodes} nodes"), resolver.limits.nodes));
    }

    parts.plain.retain(|plain| {
        let is_in_source =
            |stub: &Stub| stub.instance.and_then(|id| by_id.get(&id)?.source.lookup(stub.source).found()).is_some();
        let stub = plain.as_stub().filter(is_in_source);
        parts.stubs.extend(stub);
        stub.is_none()
    });
    let (mut stubs, mut anchors) = (HashMap::with_capacity(parts.stubs.len()), HashMap::new());
    for stub in &parts.stubs {
        match stub.instance.and_then(|id| by_id.get(&id)) {
            Some(instance) => {
                let (node, anchor) = instance.stands_for(stub);
                stubs.insert(stub.id, node);
                anchors.insert(stub.id, anchor);
            }
            None => {
                parts.report.broken(stub.line, format!("the stub &{} belongs to no instance in this file", stub.id))
            }
        }
    }
    let unstub = |id: NodeId| stubs.get(&id.object()).copied().unwrap_or(id);
    if !stubs.is_empty() {
        for plain in &mut parts.plain {
            let (old, properties) = (&plain.object, plain.object.properties().map_local_references(unstub));
            plain.object = Object::new(old.id(), old.object_type().clone(), properties);
        }
    }

    let lower = |reference: FileRef| match pack::lower(reference) {
        Reference::Local(id) => Reference::Local(unstub(id)),
        other => other,
    };
    let mut overrider = Overrider::new(parts.report.path.clone(), resolver.limits, &lower);
    let mut sprouts: Vec<Sprout> = Vec::with_capacity(nodes);
    let (mut roots, mut instances) = (Vec::with_capacity(planned.len()), Vec::with_capacity(planned.len()));
    for Planned { mut record, source, problem, first } in planned {
        expand::expand(&record, &source, &mut sprouts, &mut overrider, resolver, &mut parts.report)?;
        let asset = record.source.unwrap_or(butai_scene::AssetId::from_bytes([0; 16]));
        let (file, line, root) = (parts.report.path.clone(), record.source_line, &mut sprouts[first]);
        root.instance = Some(match problem {
            Some(problem) => Instance::placeholder(asset, file, line, &problem),
            None => Instance::new(asset, file, line, root.instance.take()),
        });
        instances.push((record.id, source));
        record.overrides = Vec::new();
        roots.push((first as u32, record));
    }

    let (scene, mut report) =
        Hierarchy::new(sprouts, anchors, parts.report).link(parts.plain, &roots, parts.scene_roots, parts.prefab_root);
    report.warnings.sort();
    report.skipped.sort_by_key(|skipped| skipped.change.line);
    let mut resolved = Resolved::new(scene, report);
    resolved.depth = instances.iter().map(|(_, source)| source.depth + 1).max().unwrap_or(0);
    resolved.is_partial = instances.iter().any(|(_, source)| source.is_partial);
    resolved.aliased = instances.iter().filter(|(_, source)| source.has_aliases()).map(|(id, _)| *id).collect();
    resolved.instances = instances.into_iter().collect();
    resolved.stubs = stubs;
    Ok(resolved)
}

fn size(source: &Resolved) -> usize {
    source.scene.roots().next().map_or(0, |root| root.subtree().len())
}

/// Gives each instance its source or a placeholder.
fn plan(parts: &mut Parts, sources: Vec<Loaded>) -> Vec<Planned> {
    let (mut stubs, mut listed, mut written_out) =
        (HashMap::<_, Vec<Stub>>::new(), HashSet::default(), HashSet::default());
    if sources.iter().any(Result::is_err) {
        parts.stubs.iter().for_each(|stub| stubs.entry(stub.instance).or_default().push(*stub));
        for plain in &parts.plain {
            listed.extend(plain.links.listed.iter().filter(|_| class::is_transform(plain.class_id)));
            written_out
                .extend(plain.as_stub().filter(|it| it.class_id == class::GAME_OBJECT).and_then(|it| it.instance));
        }
    }
    let (mut planned, mut first) = (Vec::with_capacity(sources.len()), 0);
    for (record, loaded) in std::mem::take(&mut parts.instances).into_iter().zip(sources) {
        let (source, problem) = match loaded {
            Ok(source) => (source, None),
            Err(why) => {
                let name = why.path.clone().or(record.source.map(|guid| format!("the prefab {guid}")));
                let problem =
                    name.map_or(why.cause.clone(), |name| format!("{name} cannot be expanded: {}", why.cause));
                parts.report.warn(why.kind, record.source_line, problem.clone());
                // Unity keeps a full copy of some instances whose source is gone, which beats a placeholder.
                if written_out.contains(&record.id) {
                    parts.stubs.retain(|stub| stub.instance != Some(record.id));
                    continue;
                }
                let stubs = stubs.get(&Some(record.id)).map_or(&[][..], Vec::as_slice);
                (Arc::new(placeholder::build(&record, &why, stubs, &listed, &parts.report)), Some(problem))
            }
        };
        let next = first + size(&source);
        planned.push(Planned { record, source, problem, first });
        first = next;
    }
    planned
}

impl Planned {
    /// The object that a stub stands for, and the node to which additions through it go.
    fn stands_for(&self, stub: &Stub) -> (NodeId, Anchor) {
        let unknown = NodeId::in_instance(self.record.id, stub.source);
        let at = |position: usize| (self.first + position) as u32;
        let fit = self.source.fit(stub.source).and_then(|(object, fit)| Some((object, fit, place_in_copy(object)?.0)));
        match fit {
            Some((_, Fit::Inside, position)) => (unknown, Anchor::Node(at(position))),
            Some((object, _, position)) => (copied(self.record.id, object.object().id()), Anchor::Node(at(position))),
            None if self.source.is_partial => {
                let nodes = self.source.scene.nodes().take(size(&self.source));
                let mut placeholders = nodes.filter(|node| node.instance().is_some_and(|it| it.problem().is_some()));
                match (placeholders.next(), placeholders.next()) {
                    (Some(only), None) => (unknown, Anchor::Node(at(only.position()))),
                    _ => (unknown, Anchor::Unknown(at(0))),
                }
            }
            None => (unknown, Anchor::Gone(at(0))),
        }
    }
}
