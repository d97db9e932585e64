//! Comparing two versions of one file.

use butai_project::Project;
use butai_scene::{NodeId, ObjectType, Properties, PropertiesBuilder, Reference};
use butai_unity::{Document, Field, FieldKind, Format, Limits, ReadError, Resolved};

use super::naming::{Names, World};
use super::properties::Edited;
use super::scenes::{Scenes, Side};
use super::written::Written;
use super::{Difference, FileDiff, Kind, Noise, addresses, contents, inherited, opaque};

/// Compares two versions of any file, under the name `path`. An empty version counts as absent.
///
/// Prefabs, names, noise rules and limits come from `project`. Without one `limits` hold, references are given
/// by GUID, and overrides by their instance.
pub fn files(path: &str, old: Vec<u8>, new: Vec<u8>, project: Option<&Project>, limits: Limits) -> FileDiff {
    let world = project.map_or_else(|| World::bare(limits), World::of);
    let mut file = FileDiff { path: path.into(), ..FileDiff::default() };
    match (old.is_empty(), new.is_empty()) {
        (true, false) => {
            let contents = contents_of(Version { world: &world, path, bytes: new }, &world);
            file.changes.push(Difference { kind: Kind::Added, contents, ..Difference::default() });
        }
        (false, true) => file.changes.push(Difference { kind: Kind::Removed, ..Difference::default() }),
        _ => compare(
            [Version { world: &world, path, bytes: old }, Version { world: &world, path, bytes: new }],
            false,
            &mut file,
        ),
    }
    file
}

pub(crate) struct Version<'a> {
    pub world: &'a World<'a>,
    pub path: &'a str,
    pub bytes: Vec<u8>,
}

enum Content {
    Objects(Box<Resolved>),
    Meta(Properties),
}

/// A version that has been read, as far as it can be.
enum Opened {
    Text(Document, Result<Content, ReadError>),
    Other(Vec<u8>, ReadError),
}

/// What a new file holds. `earlier` is the world that lacks it.
pub(super) fn contents_of(version: Version<'_>, earlier: &World<'_>) -> Vec<contents::Content> {
    let world = version.world;
    match version.open() {
        Opened::Text(_, Ok(Content::Objects(resolved))) => contents::of_file(world, earlier, &resolved),
        Opened::Text(_, Ok(Content::Meta(meta))) => contents::of_meta(world, &meta),
        _ => Vec::new(),
    }
}

/// Adds what differs to `file`. `may_inherit` says whether any prefab differs between the two worlds.
pub(super) fn compare(versions: [Version<'_>; 2], may_inherit: bool, file: &mut FileDiff) {
    if versions[0].bytes != versions[1].bytes {
        compare_resolved(versions, may_inherit, file);
    }
}

/// Like [`compare`], also for equal bytes, whose prefabs may differ. It gives the sides that could be resolved.
pub(crate) fn compare_resolved(
    [old, new]: [Version<'_>; 2],
    may_inherit: bool,
    file: &mut FileDiff,
) -> [Option<Box<Resolved>>; 2] {
    let (worlds, path) = ([old.world, new.world], new.path);
    let (old, new) = rayon::join(|| old.open(), || new.open());
    let mut changes = Vec::new();
    match (&old, &new) {
        (Opened::Text(before, Ok(Content::Objects(old))), Opened::Text(after, Ok(Content::Objects(new)))) => {
            let scenes =
                Scenes::new(Side { world: worlds[0], resolved: old }, Side { world: worlds[1], resolved: new });
            let may_inherit = may_inherit && old.scene().nodes().any(|node| node.instance().is_some());
            let untouched = may_inherit.then(|| resolve(worlds[1], path, before).ok()).flatten();
            changes = match &untouched {
                Some(resolved) => inherited::own_changes(&scenes, Side { world: worlds[1], resolved }),
                None => scenes.describe(|_| true),
            };
            let written = Written { documents: [before, after], scenes: &scenes, untouched: untouched.as_ref() };
            written.describe(&mut changes);
            changes.sort_by_key(|change| change.rank);
            contents::attach(&mut changes, &scenes);
            file.notes.extend(written.flaws());
        }
        (Opened::Text(_, Ok(Content::Meta(old))), Opened::Text(_, Ok(Content::Meta(new)))) => {
            let (meta, names) =
                (ObjectType::scripted("", None, Some("meta")), worlds.map(|world| Names::new(world, None)));
            let edited = Edited::new(Difference::default(), Some(&meta), names);
            edited.describe(new, &old.diff(new).iter().collect::<Vec<_>>(), &mut changes);
            addresses::reword([old, new], &mut changes);
        }
        _ => {
            let sides = [old.bytes(), new.bytes()];
            let noise = opaque::only_moves_nodes(path, sides).then_some(Noise::GraphPosition);
            changes.push(Difference { noise, ..opaque::describe(sides, [old.error(), new.error()]) });
        }
    }
    if let (Opened::Text(old, _), Opened::Text(new, _), true) = (&old, &new, changes.is_empty()) {
        file.notes.push(why_nothing_shows(old, new).into());
    }
    file.changes.append(&mut changes);
    [old, new]
        .map(|side| if let Opened::Text(_, Ok(Content::Objects(resolved))) = side { Some(resolved) } else { None })
}

fn why_nothing_shows(old: &Document, new: &Document) -> &'static str {
    let is_unchanged = |it: butai_unity::RawObject<'_>| old.object(it.id()).is_some_and(|was| was.raw() == it.raw());
    if opaque::lines(old.bytes()).eq(opaque::lines(new.bytes())) {
        "only the line endings differ"
    } else if new.objects().all(is_unchanged) && !old.objects().map(|it| it.id()).eq(new.objects().map(|it| it.id())) {
        "only the order of the objects in the file differs"
    } else {
        "the text differs and means the same: wrapping, quoting, or the order of objects or overrides"
    }
}

fn resolve(world: &World<'_>, path: &str, document: &Document) -> Result<Resolved, ReadError> {
    let guid = world.project.and_then(|project| project.at_path(path)?.guid());
    world.resolver.resolve_document(path, guid, document)
}

impl Version<'_> {
    fn open(self) -> Opened {
        let limits = self.world.limits;
        if let Err(error) = butai_unity::classify(&self.bytes).and_then(|_| limits.check_size(self.bytes.len() as u64))
        {
            return Opened::Other(self.bytes, error);
        }
        let document = match Document::parse_with(self.bytes, limits) {
            Ok(document) => document,
            Err(error) => return Opened::Other(Vec::new(), error),
        };
        let content = match document.objects().next().filter(|_| document.format() == Format::Meta) {
            Some(meta) => meta.parse().map(|tree| {
                let mut builder = PropertiesBuilder::new(self.path.into());
                builder.start(1);
                tree.root().children().for_each(|field| pack(field, &mut builder));
                Content::Meta(builder.finish())
            }),
            None => resolve(self.world, self.path, &document).map(|resolved| {
                // Both look-up tables are built here, while each side has a thread of its own.
                resolved.scene().get(NodeId::own(butai_scene::ObjectId(0)));
                document.object(butai_scene::ObjectId(0));
                Content::Objects(resolved.into())
            }),
        };
        Opened::Text(document, content)
    }
}

impl Opened {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(document, _) => document.bytes(),
            Self::Other(bytes, _) => bytes,
        }
    }

    fn error(&self) -> Option<&ReadError> {
        match self {
            Self::Text(_, content) => content.as_ref().err(),
            Self::Other(_, error) => Some(error),
        }
    }
}

fn pack(field: Field<'_>, builder: &mut PropertiesBuilder) {
    let (key, line) = (field.key().unwrap_or_default(), field.line());
    match (field.reference(), field.kind()) {
        (Some(target), _) => {
            let local = if target.is_null() { Reference::Null } else { Reference::Local(NodeId::own(target.object())) };
            return builder.reference(
                &key,
                line,
                target.asset().map_or(local, |it| Reference::Asset(it, target.object())),
            );
        }
        (_, FieldKind::Scalar) => return builder.text(&key, line, &field.text().unwrap_or_default()),
        (_, FieldKind::Map) => builder.open_map(&key, line),
        (_, FieldKind::List) => builder.open_list(&key, line),
    }
    field.children().for_each(|child| pack(child, builder));
    builder.close();
}
