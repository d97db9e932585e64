//! Deciding what each instance of a file is expanded from, and what each of its stubs stands for.

use std::sync::Arc;

use butai_scene::{NodeId, ObjectId};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::WarningKind;
use super::expand::{copy_size, place_in_copy};
use super::hierarchy::Anchor;
use super::library::Source;
use super::parts::Parts;
use super::placeholder::{self, Unreadable};
use super::record::InstanceRecord;
use super::resolved::{Resolved, copied};
use crate::class;
use crate::objects::Stub;

/// An instance with what it is expanded from.
pub(super) struct Planned {
    pub record: InstanceRecord,
    pub source: Arc<Resolved>,
    /// Why the source is a placeholder.
    pub problem: Option<String>,
    /// Where its root will be among the sprouts.
    pub first: usize,
}

/// An instance of a glTF model may come from Unity, whose importers give its nodes other ids. Its place would be lost
/// in the model as it is read here, and a placeholder keeps that.
fn with_known_ids(record: &InstanceRecord, source: Arc<Resolved>) -> Source {
    let is_gltf = source
        .path()
        .rsplit_once('.')
        .is_some_and(|(_, end)| ["gltf", "glb", "vrm"].iter().any(|it| end.eq_ignore_ascii_case(it)));
    let mut targets = record.overrides.iter().map(|change| change.target.object());
    if !is_gltf || record.overrides.is_empty() || targets.any(|id| source.fit(id).is_some()) {
        return Ok(source);
    }
    let cause = "the instance knows its nodes by the ids of another importer";
    Err(Arc::new(Unreadable::new(WarningKind::UnreadableSource, None, Some(source.path()), None, cause)))
}

/// Gives each instance of `parts` its entry of `sources`, or a placeholder.
pub(super) fn instances(parts: &mut Parts, sources: Vec<Source>) -> Vec<Planned> {
    let sources: Vec<_> =
        parts.instances.iter().zip(sources).map(|(record, source)| with_known_ids(record, source?)).collect();
    let mut stubs = HashMap::<_, Vec<Stub>>::new();
    let (mut listed, mut written_out, mut dropped) = (HashSet::default(), HashSet::default(), HashSet::default());
    if sources.iter().any(Result::is_err) {
        parts.stubs.iter().for_each(|stub| stubs.entry(stub.instance).or_default().push(*stub));
        for plain in &parts.plain {
            listed.extend(plain.links.listed.iter().filter(|_| class::is_transform(plain.class_id)));
            written_out.extend(plain.as_stub().filter(|it| it.class_id == class::GAME_OBJECT).map(|it| it.instance));
        }
    }
    let (mut planned, mut first) = (Vec::with_capacity(sources.len()), 0);
    for (record, source) in std::mem::take(&mut parts.instances).into_iter().zip(sources) {
        let (source, problem) = match source {
            Ok(source) => (source, None),
            Err(why) => {
                parts.report.warn(why.kind, record.source_line, why.problem.clone());
                // Unity keeps a full copy of some instances whose source is gone, which beats a placeholder.
                if written_out.contains(&Some(record.id)) {
                    dropped.insert(Some(record.id));
                    continue;
                }
                let stubs = stubs.get(&Some(record.id)).map_or(&[][..], Vec::as_slice);
                let source = placeholder::build(&record, &why, stubs, &listed, &parts.report.path);
                (Arc::new(source), Some(why.problem.clone()))
            }
        };
        let next = first + copy_size(source.scene());
        planned.push(Planned { record, source, problem, first });
        first = next;
    }
    parts.stubs.retain(|stub| !dropped.contains(&stub.instance));
    planned
}

/// For each stub, the object that it stands for and the node to which additions through it go.
///
/// A full object that an instance supplies as well is taken out of `parts`, and counts as a stub.
pub(super) fn stubs(parts: &mut Parts, planned: &[Planned]) -> (HashMap<ObjectId, NodeId>, HashMap<ObjectId, Anchor>) {
    let by_id: HashMap<_, _> = planned.iter().map(|instance| (Some(instance.record.id), instance)).collect();
    let is_supplied = |stub: &Stub| by_id.get(&stub.instance).is_some_and(|it| it.source.fit(stub.source).is_some());
    parts.plain.retain(|plain| {
        let stub = plain.as_stub().filter(is_supplied);
        parts.stubs.extend(stub);
        stub.is_none()
    });
    let (mut objects, mut anchors) = (HashMap::with_capacity(parts.stubs.len()), HashMap::new());
    for stub in std::mem::take(&mut parts.stubs) {
        let Some(instance) = by_id.get(&stub.instance) else {
            parts.report.broken(stub.line, format!("the stub &{} belongs to no instance in this file", stub.id));
            continue;
        };
        let (object, anchor) = instance.stands_for(&stub);
        objects.insert(stub.id, object);
        anchors.insert(stub.id, anchor);
    }
    (objects, anchors)
}

impl Planned {
    fn stands_for(&self, stub: &Stub) -> (NodeId, Anchor) {
        let at = |position: usize| (self.first + position) as u32;
        let found = self.source.lookup(stub.source).found();
        if let Some((object, (position, _))) = found.and_then(|it| Some((it.object(), place_in_copy(it)?))) {
            return (copied(self.record.id, object.id()), Anchor::Node(at(position)));
        }
        let anchor = match self.source.placeholder_for(stub.source).and_then(|it| place_in_copy(it.into())) {
            Some((position, _)) => Anchor::Node(at(position)),
            None if self.source.is_partial() => Anchor::Unknown(at(0)),
            None => Anchor::Gone(at(0)),
        };
        (NodeId::in_instance(self.record.id, stub.source), anchor)
    }
}
