//! Giving texts to many objects at once.
//!
//! Each edit moves the rest of the file, so each object is edited on its own, and the file only once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use butai_project::Project;
use butai_scene::{Located, ObjectId, PropertyPath};
use butai_unity::objects::Leaf;
use butai_unity::{Document, RawObject, Resolved, Splice};

use super::{Value, changes, require_held, write_leaves};
use crate::Version;
use crate::edit::{Attempt, Edited, apply, replacing};

/// Values for one object, of which none is a reference.
pub(crate) type Texts<'a> = (Located<'a>, Vec<(PropertyPath, Value)>);

/// Writes the texts into `result`, which has the objects of `resolved`. Nothing is checked.
pub(crate) fn write(project: &Project, resolved: &Resolved, result: &mut Document, all: &[Texts<'_>]) -> Attempt {
    apply(result, splices(project, resolved, result, all)?)
}

/// One for each written object that changes.
fn splices(project: &Project, resolved: &Resolved, result: &Document, all: &[Texts<'_>]) -> Attempt<Vec<Splice>> {
    let mut alone = BTreeMap::<ObjectId, Document>::new();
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
                none.insert(Document::parse_with([result.preamble(), written.raw()].concat(), project.limits())?)
            }
        };
        write_leaves(project, resolved, own, *object, &leaves)?;
    }
    let splice = |(id, own): (&ObjectId, &Document)| {
        let old = result.object(*id)?;
        replacing(old.span().start, old.raw(), own.object(*id)?.raw())
    };
    Ok(alone.iter().filter_map(splice).collect())
}

/// Like [`assigned`](super::assigned), for each of `all`.
pub(crate) fn assigned(project: &Project, file: Version<'_>, all: &[Texts<'_>]) -> Attempt<Edited> {
    let splices = splices(project, file.resolved, file.document, all)?;
    let home = |(object, _): &Texts<'_>| {
        file.document.object(object.object().id().instance().unwrap_or(object.object().id().object()))
    };
    let sole = all.first().filter(|_| all.len() == 1).and_then(home).map(RawObject::position);
    let result = Edited::within(project, file, file.document.edited(splices)?, sole)?;
    result.require_sound(file.document, "nothing was written; check the value")?;
    let after = result.after(file);
    all.iter().try_for_each(|(object, values)| require_held(after, *object, values)).map(|()| result)
}
