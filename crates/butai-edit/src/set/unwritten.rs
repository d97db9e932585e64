//! Making room for a field that a script has gained since the file was saved.

use butai_project::Project;
use butai_scene::{Located, PropertyPath};
use butai_unity::Document;
use butai_unity::edit::Entry;
use butai_unity::schema::field::MANAGED_TABLE;

use super::data::{self, Data};
use crate::Version;
use crate::edit::{Attempt, apply};

/// The file in which the field `name` has its initial value, if exactly one of `object` and its components lacks it.
pub(crate) fn add(project: &Project, file: Version<'_>, object: Located<'_>, name: &str) -> Attempt<Option<Document>> {
    let node = object.node().filter(|_| object.component_index().is_none());
    let candidates = node.map_or_else(|| vec![object], |node| node.objects().collect());
    let mut lacking = candidates.into_iter().filter_map(|script| {
        let mut types = script.object().object_type().names();
        let name = types.find_map(|own| name.strip_prefix(own)?.strip_prefix('.')).unwrap_or(name);
        Some((script, project.script_schema(script.object().properties()).unwritten(name)?))
    });
    let Some((script, (key, initial, later))) = lacking.next().filter(|_| lacking.next().is_none()) else {
        return Ok(None);
    };
    let (id, mut result) = (script.object().id(), file.document.clone());
    match file.document.object(id.object()).filter(|_| id.instance().is_none()) {
        Some(written) => {
            let (tree, is_later) =
                (written.parse()?, |key: &str| key == MANAGED_TABLE || later.iter().any(|it| it == key));
            let at = tree.root().children().take_while(|field| !field.key().is_some_and(|key| is_later(&key))).count();
            apply(&mut result, vec![tree.root().insert(at, Entry::keyed(&*key, initial))?])?;
        }
        None => data::write(
            project,
            file,
            &mut result,
            script,
            &PropertyPath::default(),
            &Data::Map(vec![(key, Data::new(&initial))]),
        )?,
    }
    Ok(Some(result))
}
