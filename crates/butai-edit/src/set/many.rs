//! Giving texts to many objects at once.
//!
//! Each edit moves the rest of the file, so each object is edited on its own, and the file only once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use butai_project::Project;
use butai_scene::{Located, ObjectId, PropertyPath};
use butai_unity::objects::Leaf;
use butai_unity::{Document, Resolved};

use super::{Value, changes, require_held, write_leaves};
use crate::Version;
use crate::edit::{Attempt, Edited, apply};

/// Values for one object, of which none is a reference.
pub(crate) type Texts<'a> = (Located<'a>, Vec<(PropertyPath, Value)>);

/// Writes the texts into `result`, which has the objects of `resolved`. Nothing is checked.
pub(crate) fn write(project: &Project, resolved: &Resolved, result: &mut Document, all: &[Texts<'_>]) -> Attempt {
    let mut alone = BTreeMap::<ObjectId, Document>::new();
    let head = result.objects().next().map_or(0, |first| first.span().start);
    for (object, values) in all {
        let text = |(path, value)| if let Value::Text(text) = value { Some((path, Leaf::Text(text))) } else { None };
        let leaves: Vec<_> = changes(*object, values)?.into_iter().filter_map(text).collect();
        let id = object.object().id();
        let Some(written) = result.object(id.instance().unwrap_or(id.object())).filter(|_| !leaves.is_empty()) else {
            continue;
        };
        let own = match alone.entry(written.id()) {
            Entry::Occupied(own) => own.into_mut(),
            Entry::Vacant(none) => {
                none.insert(Document::parse_with([&result.bytes()[..head], written.raw()].concat(), project.limits())?)
            }
        };
        write_leaves(project, resolved, own, *object, &leaves)?;
    }
    let splices: Vec<_> =
        alone.iter().filter_map(|(id, own)| Some(result.object(*id)?.set(own.object(*id)?))).collect();
    apply(result, splices)
}

/// Like [`assigned`](super::assigned), for each of `all`.
pub(crate) fn assigned(project: &Project, file: Version<'_>, all: &[Texts<'_>]) -> Attempt<Edited> {
    let mut result = file.document.clone();
    write(project, file.resolved, &mut result, all)?;
    let result = Edited::new(project, file, result)?;
    let after = result.resolved.as_deref().unwrap_or(file.resolved);
    all.iter().try_for_each(|(object, values)| require_held(after, *object, values)).map(|()| result)
}
