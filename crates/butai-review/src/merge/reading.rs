//! A conflict's values in the words of a diff, and what it is about in any version of its file.

use butai_project::Project;
use butai_scene::Reference;
use butai_unity::objects::Instance;
use butai_unity::{Document, FileRef, Limits, Override, values};

use super::{Conflict, Versions, excerpts};
use crate::diff::naming::{Names, World};
use crate::diff::readable::Reader;

/// Reads conflicts with the names of one project.
#[doc(hidden)]
pub struct ConflictReader<'p>(World<'p>);

impl<'p> ConflictReader<'p> {
    /// Without a project, assets stay GUIDs.
    pub fn new(project: Option<&'p Project>) -> Self {
        Self(project.map_or_else(|| World::bare(Limits::default()), World::of))
    }

    /// The conflict's [values](Conflict::values) with references, enums and layers by name and rotations as angles, if
    /// they have any.
    pub fn read(&self, conflict: &Conflict) -> Option<Versions<Option<String>>> {
        let names = Names::new(&self.0, None);
        let reader = match &conflict.subject {
            Some(object) => Reader::of(names, &self.0, object),
            None => Reader::new(names, &self.0, "", "meta"),
        };
        let read = |is_exact: bool| {
            let name = |target: FileRef| match (target.local_target(), target.asset()) {
                (Some(id), _) => {
                    let path = conflict.targets.iter().find(|(own, _)| *own == id).map_or("", |(_, path)| path);
                    if is_exact || path.is_empty() { format!("{path} (&{id})") } else { path.into() }
                }
                (_, Some(asset)) if is_exact => names.reference(Reference::Asset(asset, target.object()), true),
                _ => reader.written(target),
            };
            let whole = |text: &String| {
                let named =
                    reader.named(&conflict.property, text).or_else(|| rotation(&reader, &conflict.property, text));
                named.unwrap_or_else(|| with_references(text, name))
            };
            conflict.whole.as_ref().map(|text| text.as_ref().map(whole))
        };
        // Two assets may bear one name.
        let readable = Some(read(false)).filter(|named| named.ours != named.theirs).unwrap_or_else(|| read(true));
        (readable.ours != readable.theirs && readable != conflict.whole).then(|| excerpts::shorten(readable))
    }
}

fn rotation(reader: &Reader<'_>, path: &str, text: &str) -> Option<String> {
    let parts: Vec<_> =
        text.trim_matches(['{', '}']).split(", ").map(|part| part.split_once(": ")).collect::<Option<_>>()?;
    let (keys, texts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    reader.rotation(path, &keys, &texts)
}

/// `text` with each reference replaced.
pub(super) fn with_references(mut text: &str, mut replace: impl FnMut(FileRef) -> String) -> String {
    let mut out = String::new();
    while let Some((start, end)) =
        text.find("{fileID:").and_then(|start| Some((start, start + text[start..].find('}')? + 1)))
    {
        out += &text[..start];
        out += &FileRef::from_text(&text[start..end]).map_or_else(|| text[start..end].into(), &mut replace);
        text = &text[end..];
    }
    out + text
}

impl Conflict {
    /// A hash of what the conflict is about, in a version of its file that has the object.
    pub(crate) fn state_in(&self, file: &Document) -> Option<u128> {
        let tree = file.object(self.at.object)?.parse().ok()?;
        let Some(target) = self.at.target else {
            return Some(values::fingerprint(tree.get(&self.property).unwrap_or(tree.root())));
        };
        let is_meant = |change: Override| {
            let rest = change
                .short_path()
                .strip_prefix(&self.property)
                .map(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
            change.target().object() == target && rest == Some(true)
        };
        let items = Instance::of(tree.root()).override_list()?.children();
        Some(
            items
                .filter(|item| Override::read(*item).is_some_and(is_meant))
                .fold(0, |all, item| all ^ values::fingerprint(item)),
        )
    }
}
