//! Making the stub through which a file points at an object inside a prefab instance.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use butai_project::Project;
use butai_scene::{NodeId, Object, ObjectId};
use butai_unity::edit::ObjectOrder;
use butai_unity::objects::{Generation, StubTarget};
use butai_unity::{Document, FileRef, RawObject, Resolved, schema};
use foldhash::HashMap;

use super::overrides;
use crate::Version;
use crate::edit::{Attempt, apply, refusal, stubs};

/// The objects of a model are written in no file. Any other has its class's number in its header.
fn class_id(project: &Project, object: &Object) -> Option<u32> {
    let name = object.object_type().class();
    schema::class_id(name).or_else(|| {
        let origin = project.at_path(object.properties().origin().file())?.document().ok()?;
        origin.objects().find(|&written| schema::classes::name_of(written) == name).map(RawObject::class_id)
    })
}

/// The id by which `result`, an edited copy of `file`, names `target`. It gets a stub if it needs one.
pub(crate) fn id_for(project: &Project, file: Version<'_>, result: &mut Document, target: NodeId) -> Attempt<ObjectId> {
    Ok(ids_for(project, file.resolved, result, &[target])?[0])
}

/// The same for each of some different `targets`.
pub(crate) fn ids_for(
    project: &Project,
    resolved: &Resolved,
    result: &mut Document,
    targets: &[NodeId],
) -> Attempt<Vec<ObjectId>> {
    let (mut ids, mut new, order) = (Vec::new(), BTreeMap::new(), ObjectOrder::of(resolved.path()));
    let present = LazyCell::new(|| {
        let all = result.objects().rev().filter_map(|stub| Some((stubs::stands_for(stub)?, stub.id())));
        all.collect::<HashMap<_, _>>()
    });
    for &target in targets {
        let unknown = || refusal(format!("nothing can point at &{target}"), "name an object that `butai tree` lists");
        let object = resolved.scene().get(target).ok_or_else(unknown)?;
        let (None, Some(instance)) = (resolved.written_id(target), target.instance()) else {
            ids.push(resolved.written_id(target).unwrap_or(target.object()));
            continue;
        };
        let source = overrides::source_of(result, resolved, instance, object)?;
        if let Some(&made) = present.get(&(instance, source.object())) {
            ids.push(made);
            continue;
        }
        let derived = source.object().within(instance);
        let is_free = |id: &ObjectId| id.0 != 0 && result.object(*id).is_none() && !new.contains_key(id);
        let id = match order {
            ObjectOrder::Prefab => derived,
            ObjectOrder::ById => (instance.0..i64::MAX).map(ObjectId).find(is_free).unwrap_or(derived),
        };

        let record = result.object(instance).ok_or_else(unknown)?;
        let generation = Generation::of_instance(record, record.parse()?.root());
        let (object_type, class_id) =
            (object.object().object_type(), class_id(project, object.object()).ok_or_else(unknown)?);
        let script = object_type.script().map_or(FileRef::NULL, |(asset, id)| FileRef::external(asset, id, 3));
        let stub = generation.stub(id, StubTarget { instance, source, class_id, class: object_type.class(), script });
        new.insert(id, result.add_objects(&[stub], order));
        ids.push(id);
    }
    apply(result, new.into_values()).map(|()| ids)
}
