//! What the editor writes for a new object of a class, in each of its versions. `defaults.txt` is the table.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use butai_scene::AssetId;
use foldhash::HashSet;

use super::Schema;
use crate::edit::{Map, Value};
use crate::objects::{Generation, type_of};
use crate::{Document, Field, class};

/// The first two numbers of an editor's version.
pub type EditorVersion = [u32; 2];

const OLDEST: EditorVersion = [0, 0];
const NEWEST: EditorVersion = [u32::MAX, 0];

static TABLE: LazyLock<Vec<Defaults>> = LazyLock::new(|| {
    let mut table = Vec::<Defaults>::new();
    for line in include_str!("defaults.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match (line.strip_prefix('[').and_then(|header| header.split_once(']')), table.last_mut()) {
            (Some((name, options)), _) => table.push(Defaults::new(name, options)),
            (None, Some(class)) => {
                let (text, range) = line.split_once('\t').unwrap_or((line, ".."));
                class.lines.push((text, versions(range)));
            }
            (None, None) => {}
        }
    }
    table
});

fn version(text: &str) -> Option<EditorVersion> {
    let (year, minor) = text.split_once('.')?;
    Some([year.parse().ok()?, minor.parse().ok()?])
}

fn versions(text: &str) -> Range<EditorVersion> {
    let (from, to) = text.split_once("..").unwrap_or_default();
    version(from).unwrap_or(OLDEST)..version(to).unwrap_or(NEWEST)
}

/// The fields of a new object of one of Unity's classes, or of a common package's.
#[derive(Debug)]
pub struct Defaults {
    /// The name of the class.
    pub name: &'static str,
    /// Unity's number for it.
    pub class_id: u32,
    /// Its script, if it is a package's.
    pub script: Option<AssetId>,
    /// The components that it cannot be without.
    pub needs: Vec<&'static str>,
    /// Whether it is a script of which a GameObject can have only one.
    pub is_single: bool,
    /// The first editor that has it.
    pub since: EditorVersion,
    /// The versions of its format, for a class that writes that before all else.
    formats: Vec<(&'static str, Range<EditorVersion>)>,
    lines: Vec<(&'static str, Range<EditorVersion>)>,
}

impl Defaults {
    fn new(name: &'static str, options: &'static str) -> Self {
        let option = |key: &str| options.split(' ').find_map(|option| option.strip_prefix(key));
        let formats = option("version=").into_iter().flat_map(|list| list.split(','));
        let formats = formats.map(|format| format.split_once('@').unwrap_or((format, "..")));
        Self {
            name,
            class_id: option("class=").and_then(|id| id.parse().ok()).unwrap_or_default(),
            script: option("guid=").and_then(|guid| guid.parse().ok()),
            needs: option("needs=").map_or(Vec::new(), |names| names.split(',').collect()),
            is_single: option("single").is_some(),
            since: option("since=").and_then(version).unwrap_or(OLDEST),
            formats: formats.map(|(format, range)| (format, versions(range))).collect(),
            lines: Vec::new(),
        }
    }

    /// Those of the class with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|class| class.name == name)
    }

    /// Those of every component.
    pub fn components() -> impl Iterator<Item = &'static Self> {
        TABLE.iter().filter(|class| class.class_id > class::GAME_OBJECT)
    }

    /// The fields of a new listener of a `UnityEvent`.
    pub fn listener(version: EditorVersion) -> Map<'static> {
        Self::named("PersistentCall").map(|call| call.fields(version)).unwrap_or_default()
    }

    fn lines(&self, version: EditorVersion) -> impl Iterator<Item = &'static str> {
        self.lines.iter().filter(move |(_, range)| range.contains(&version)).map(|(line, _)| *line)
    }

    /// The version of the format, if that comes before the fields which all objects start with.
    pub fn leading_format(&self, version: EditorVersion) -> Option<&'static str> {
        self.formats.iter().find(|(_, range)| range.contains(&version)).map(|(format, _)| *format)
    }

    /// The fields that follow those which all objects, or all scripts, start with.
    pub fn fields(&self, version: EditorVersion) -> Map<'static> {
        let mut text = "--- !u!1 &1\nObject:\n".to_owned();
        self.lines(version).for_each(|line| text.extend([line, "\n"]));
        let entry = |field: Field<'_>| (field.key().unwrap_or_default().into_owned(), Value::owned(field));
        let read =
            || Some(Document::parse(text).ok()?.objects().next()?.parse().ok()?.root().children().map(entry).collect());
        read().unwrap_or_default()
    }

    /// Its [`fields`](Self::fields) in each version that changed them.
    pub(super) fn in_each_version(&self) -> impl Iterator<Item = Map<'static>> {
        let borders: BTreeSet<_> = self.lines.iter().flat_map(|(_, range)| [range.start, range.end]).collect();
        borders.into_iter().filter(|&version| version != NEWEST).map(|version| self.fields(version))
    }

    /// Whether the editor of this version wrote these keys, and this version of the format.
    fn is_like(&self, version: EditorVersion, fields: Field<'_>) -> bool {
        let spelt =
            |key: &str, value: &str| if key == super::field::VERSION { [key, value].concat() } else { key.into() };
        let is_own = |key: &str| !Schema::is_script_header(key) || (key == super::field::VERSION);
        let lines =
            self.lines(version).filter_map(|line| line.strip_prefix("  ").filter(|it| !it.starts_with([' ', '-'])));
        let expected = lines.filter_map(|line| line.split_once(':')).filter(|(key, _)| is_own(key));
        let written = fields.children().filter_map(|field| Some((field.key()?, field.text().unwrap_or_default())));
        let written = written.filter(|(key, _)| is_own(key)).map(|(key, value)| spelt(&key, &value));
        let leading = self.leading_format(version).map(|format| (super::field::VERSION, format));
        leading.into_iter().chain(expected).map(|(key, value)| spelt(key, value.trim())).eq(written)
    }
}

/// The version of the editor that most likely saved `file`, as far as that matters for a new object of `class`.
///
/// A file keeps its format until it is saved again, however new the project's `editor` is. So the objects that it has
/// decide, those of the same class first.
pub fn version_of(file: &Document, class: &str, editor: Option<EditorVersion>) -> EditorVersion {
    let mut seen = HashSet::default();
    let examples: Vec<_> = (file.objects().filter(|object| !object.is_stripped()))
        .filter_map(|object| {
            let script = type_of(object).script().map(|(guid, _)| guid);
            let is_its = |known: &&Defaults| (known.class_id, known.script) == (object.class_id(), script);
            let known = seen.insert((object.class_id(), script)).then(|| TABLE.iter().find(is_its))??;
            Some((known, object.parse().ok()?))
        })
        .collect();
    let span = match Generation::of_file(file) {
        Generation::Legacy => [2017, 4]..[2018, 2],
        Generation::Renamed => [2018, 2]..[2018, 3],
        // A file without instances shows its generation only by its Transforms, which changed later.
        Generation::Nested => [2018, 3]..[2022, 3],
        Generation::Listed => [2022, 2]..NEWEST,
    };
    let borders = TABLE
        .iter()
        .flat_map(|class| class.lines.iter().chain(&class.formats))
        .flat_map(|(_, range)| [range.start, range.end]);
    let candidates: BTreeSet<_> = borders.chain([span.start]).chain(editor).filter(|&it| it != NEWEST).collect();
    let likeness = |&version: &EditorVersion| {
        let mut alike = examples.iter().filter(|(known, tree)| known.is_like(version, tree.root()));
        let count = alike.clone().count();
        let is_reached = editor.is_none_or(|editor| version <= editor);
        (alike.any(|(known, _)| known.name == class), count, span.contains(&version), is_reached)
    };
    candidates.into_iter().max_by_key(likeness).unwrap_or(span.start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_class_reads_in_every_version() {
        let versions: BTreeSet<_> = TABLE.iter().flat_map(|class| &class.lines).map(|(_, range)| range.start).collect();
        for (class, &version) in TABLE.iter().flat_map(|class| versions.iter().map(move |version| (class, version))) {
            let is_key = |line: &&str| !line[2..].starts_with([' ', '-']);
            let keys: Vec<_> = class.fields(version).keys().map(String::from).collect();
            assert_eq!(keys.len(), class.lines(version).filter(is_key).count(), "{} in {version:?}", class.name);
            assert_eq!(keys.len(), BTreeSet::from_iter(&keys).len(), "{} in {version:?}", class.name);
            assert!(class.needs.iter().all(|needed| Defaults::named(needed).is_some()), "{}", class.name);
            let script = class.script.map(|guid| crate::package_script_name(guid, crate::objects::SCRIPT));
            assert!(script.is_none_or(|name| name == Some(class.name)), "{}", class.name);
        }
    }
}
