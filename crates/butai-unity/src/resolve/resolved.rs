//! A resolved file, and the way from Unity's ids to its objects.

use std::sync::{Arc, OnceLock};

use butai_scene::{FindError, Located, Node, NodeId, Object, ObjectId, Scene};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::placeholder::Inside;
use super::report::{Report, Skipped, Warning};

/// A file with its prefab instances expanded.
pub struct Resolved {
    scene: Scene,
    pub(super) report: Report,
    /// The file's own instances with their sources, sorted by id.
    instances: Vec<(ObjectId, Arc<Resolved>)>,
    /// What each stub of the file stands for.
    pub(super) stubs: HashMap<ObjectId, NodeId>,
    /// The further ids of a model's or placeholder's objects, each with the object's own.
    aliases: Box<[(ObjectId, ObjectId)]>,
    /// Set for a placeholder.
    inside: Option<Inside>,
    /// Whether a placeholder stands anywhere, even in a part that was removed.
    is_partial: bool,
    /// Built on demand, and apart because a scene can hold a placeholder for every instance. Revisions share it.
    tables: OnceLock<Arc<Tables>>,
}

#[derive(Default)]
struct Tables {
    by_key: OnceLock<HashMap<i64, NodeId>>,
    by_alias: OnceLock<HashMap<i64, NodeId>>,
    stub_ids: OnceLock<HashMap<NodeId, ObjectId>>,
    sole_placeholder: OnceLock<Option<NodeId>>,
}

/// How well an id fits an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Fit {
    /// The id is the object's under another of the importer's schemes.
    Alias,
    Exact,
}

/// What an id leads to in a [`Resolved`] file.
#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    /// The object.
    Found(Located<'a>),
    /// Nothing that is known, but part of the file could not be read.
    Unknown,
    /// Nothing.
    Gone,
}

impl<'a> Lookup<'a> {
    /// The object, if it was found.
    pub fn found(self) -> Option<Located<'a>> {
        match self {
            Self::Found(object) => Some(object),
            _ => None,
        }
    }
}

/// Nesting clears an id's sign bit, so ids are compared without it.
pub(super) fn key(id: ObjectId) -> i64 {
    id.0 & i64::MAX
}

impl Resolved {
    pub(super) fn of_file(
        scene: Scene,
        mut report: Report,
        mut instances: Vec<(ObjectId, Arc<Resolved>)>,
        stubs: HashMap<ObjectId, NodeId>,
    ) -> Self {
        report.sort();
        instances.sort_by_key(|(id, _)| *id);
        let is_partial = instances.iter().any(|(_, source)| source.is_partial);
        Self { scene, report, instances, stubs, aliases: [].into(), inside: None, is_partial, tables: OnceLock::new() }
    }

    /// A model or, with `inside`, a placeholder.
    pub(super) fn of_model(
        path: Arc<str>,
        scene: Scene,
        aliases: Box<[(ObjectId, ObjectId)]>,
        inside: Option<Inside>,
    ) -> Self {
        let plain = Self::of_file(scene, Report::new(path), Vec::new(), HashMap::new());
        Self { aliases, is_partial: inside.is_some(), inside, ..plain }
    }

    /// A copy with the same ids and structure, whose lines have shifted and in which `objects` have new values.
    pub(super) fn revised(&self, report: Report, from: u32, by: i32, objects: Vec<Object>) -> Self {
        let (mut scene, mut instances) = (self.scene.clone(), self.instances.clone());
        if by != 0 {
            scene.shift_lines(self.path(), from, by);
            // A placeholder names the line of its instance.
            for (_, source) in instances.iter_mut().filter(|(_, source)| source.is_placeholder()) {
                *source = Arc::new(source.revised(source.report.clone(), from, by, Vec::new()));
            }
        }
        objects.into_iter().for_each(|object| drop(scene.replace(object)));
        let (stubs, aliases, inside) = (self.stubs.clone(), self.aliases.clone(), self.inside.clone());
        Self {
            scene,
            report,
            instances,
            stubs,
            aliases,
            inside,
            is_partial: self.is_partial,
            tables: self.tables.clone(),
        }
    }

    /// The nodes, components and loose objects.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene alone.
    pub fn into_scene(self) -> Scene {
        self.scene
    }

    /// The path of the file.
    pub fn path(&self) -> &str {
        &self.report.path
    }

    /// The flaws of the file itself, by line.
    pub fn own_warnings(&self) -> &[Warning] {
        &self.report.warnings
    }

    /// The flaws of the file and of every prefab within it, sorted.
    pub fn warnings(&self) -> Vec<&Warning> {
        let mut warnings: Vec<_> = self.files().flat_map(Self::own_warnings).collect();
        warnings.sort();
        warnings.dedup();
        warnings
    }

    /// The file's own overrides and removals that have no effect, by line.
    pub fn skipped(&self) -> &[Skipped] {
        &self.report.skipped
    }

    /// Whether any instance, at any depth, removes a part of its source.
    #[doc(hidden)]
    pub fn has_removals(&self) -> bool {
        self.report.has_removals
    }

    /// Why one of the file's own overrides has no effect, if it has none.
    #[doc(hidden)]
    pub fn skip_reason(&self, change: &crate::Override) -> Option<crate::SkipReason> {
        let at = self.skipped().binary_search_by_key(&change.line(), |skipped| skipped.change.line()).ok()?;
        Some(self.skipped()[at].reason)
    }

    /// The object with this fileID: one of the file's own, one that a stub stands for, or one whose id is
    /// derived through the instances.
    pub fn lookup(&self, id: ObjectId) -> Lookup<'_> {
        match self.fit(id) {
            Some((object, _)) => Lookup::Found(object),
            None if self.is_partial => Lookup::Unknown,
            None => Lookup::Gone,
        }
    }

    /// The object that an override of `instance` with this `target` changes.
    pub fn lookup_in(&self, instance: ObjectId, target: ObjectId) -> Lookup<'_> {
        match self.instance_source(instance) {
            Some(source) => match source.lookup(target) {
                Lookup::Found(inner) => self.get(copied(instance, inner.object().id())),
                Lookup::Unknown => Lookup::Unknown,
                Lookup::Gone => Lookup::Gone,
            },
            None => Lookup::Gone,
        }
    }

    /// The root of an instance that stands in the file itself.
    pub fn instance_root(&self, instance: ObjectId) -> Option<Node<'_>> {
        let root = self.instance_source(instance)?.scene.roots().next()?;
        self.scene.get(copied(instance, root.id()))?.node()
    }

    /// The source of an instance that stands in the file itself. For a placeholder it is that one node.
    pub fn instance_source(&self, instance: ObjectId) -> Option<&Resolved> {
        let at = self.instances.binary_search_by_key(&instance, |(id, _)| *id).ok()?;
        Some(&self.instances[at].1)
    }

    /// The id of the object or stub that stands for `id` in the file, if there is one.
    pub fn written_id(&self, id: NodeId) -> Option<ObjectId> {
        if id.instance().is_none() {
            return Some(id.object());
        }
        let stub_ids = self.tables().stub_ids.get_or_init(|| {
            let mut stubs: Vec<_> = self.stubs.iter().map(|(&stub, &node)| (node, stub)).collect();
            stubs.sort_unstable();
            stubs.into_iter().collect()
        });
        stub_ids.get(&id).copied()
    }

    /// The id to show for an object, which [`find`](Self::find) takes after `&`. It is the fileID that Unity
    /// uses, or `instance:object` in the rare case that two objects of a scene derive the same.
    pub fn display_id(&self, id: NodeId) -> String {
        match self.written_id(id) {
            Some(written) => written.to_string(),
            None if self.by_key().get(&key(id.flatten())) == Some(&id) => id.flatten().to_string(),
            None => id.to_string(),
        }
    }

    /// A name by which [`find`](Self::find) gives this very object: its path, or where odd names spoil that, its id.
    #[doc(hidden)]
    pub fn name_of(&self, object: Located<'_>) -> String {
        let (id, path) = (object.object().id(), object.path());
        let mut line = std::iter::successors(object.node(), |node| node.parent());
        let is_odd = line.any(|node| node.name().is_empty() || node.name().contains(['/', ':', '[', '&']));
        let is_found = || self.find(&path).is_ok_and(|found| found.object().id() == id);
        if (is_odd || object.node().is_none()) && !is_found() { format!("&{}", self.display_id(id)) } else { path }
    }

    /// The object in its instance's source that `object` is a copy of, with that source.
    #[doc(hidden)]
    pub fn original(&self, object: NodeId) -> Option<(&Resolved, Located<'_>)> {
        let source = self.instance_source(object.instance()?)?;
        Some((source, source.lookup(object.object()).found()?))
    }

    /// The object at `Root/Child`, `Root/Child:Component` or `&fileID`.
    ///
    /// Unity shows a prefab's root under the name of its file, so that name works for the root too.
    pub fn find(&self, object: &str) -> Result<Located<'_>, FindError> {
        let by_id =
            object.strip_prefix('&').and_then(|id| id.parse::<NodeId>().ok()).and_then(|id| match id.instance() {
                Some(instance) => self.lookup_in(instance, id.object()).found(),
                None => self.lookup(id.object()).found().or_else(|| self.instance_root(id.object()).map(Into::into)),
            });
        by_id.map_or_else(|| self.scene.find(object), Ok).or_else(|error| {
            let rest =
                object.strip_prefix(file_stem(self.path())).filter(|it| it.is_empty() || it.starts_with(['/', ':']));
            let mut roots = self.scene.roots();
            match (rest, roots.next(), roots.next()) {
                (Some(rest), Some(root), None) => self.scene.find(&(root.path() + rest)).map_err(|_| error),
                _ => Err(error),
            }
        })
    }

    /// This file, then each source within it once.
    fn files(&self) -> impl Iterator<Item = &Self> {
        let (mut seen, mut pending) = (HashSet::default(), vec![self]);
        std::iter::from_fn(move || {
            let file = pending.pop()?;
            let sources = file.instances.iter().map(|(_, source)| &**source);
            pending.extend(sources.filter(|&it| seen.insert(std::ptr::from_ref(it))));
            Some(file)
        })
    }

    /// An unsaved prefab can hold the saved version of itself, whose lines are others.
    pub(super) fn holds_own_file(&self) -> bool {
        self.files().skip(1).any(|it| !it.is_placeholder() && it.path() == self.path())
    }

    /// The file's own instances with their sources.
    pub(super) fn instances(&self) -> &[(ObjectId, Arc<Resolved>)] {
        &self.instances
    }

    /// Those of them that are placeholders, or hold any.
    pub(super) fn placeholders(&self) -> impl Iterator<Item = ObjectId> {
        self.instances.iter().filter(|(_, source)| source.is_partial).map(|(id, _)| *id)
    }

    pub(super) fn is_placeholder(&self) -> bool {
        self.inside.is_some()
    }

    fn get(&self, id: NodeId) -> Lookup<'_> {
        self.scene.get(id).map_or(Lookup::Gone, Lookup::Found)
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(Arc::default)
    }

    pub(super) fn is_partial(&self) -> bool {
        self.is_partial
    }

    pub(super) fn fit(&self, id: ObjectId) -> Option<(Located<'_>, Fit)> {
        // A placeholder is too small to be worth a table.
        if self.inside.is_some() {
            let own = |id| self.scene.objects().find(|it| key(it.object().id().object()) == key(id));
            let alias = || own(self.aliases.iter().find(|(alias, _)| key(*alias) == key(id))?.1);
            return own(id).map(|it| (it, Fit::Exact)).or_else(|| Some((alias()?, Fit::Alias)));
        }
        let find = |table: &HashMap<i64, NodeId>, fit| Some((self.scene.get(*table.get(&key(id))?)?, fit));
        find(self.by_key(), Fit::Exact).or_else(|| find(self.by_alias(), Fit::Alias))
    }

    /// The placeholder in which an id that is not found must lie, if that can be told.
    pub(super) fn placeholder_for(&self, id: ObjectId) -> Option<Node<'_>> {
        if self.inside.is_some() || !self.is_partial {
            return self.scene.roots().next().filter(|_| self.is_partial);
        }
        let sole = self.tables().sole_placeholder.get_or_init(|| {
            let mut all = self.scene.nodes().filter(|node| node.instance().is_some_and(|it| it.problem().is_some()));
            all.next().filter(|_| all.next().is_none()).map(Node::id)
        });
        self.scene.get(sole.or_else(|| self.placeholder_with(id))?)?.node()
    }

    fn placeholder_with(&self, id: ObjectId) -> Option<NodeId> {
        if let Some(inside) = &self.inside {
            return self.scene.roots().next().filter(|_| inside.contains(id)).map(Node::id);
        }
        let mut partial = self.instances.iter().filter(|(_, source)| source.is_partial);
        partial.find_map(|(instance, source)| Some(copied(*instance, source.placeholder_with(id.within(*instance))?)))
    }

    fn by_alias(&self) -> &HashMap<i64, NodeId> {
        self.tables().by_alias.get_or_init(|| {
            let mut table: HashMap<_, _> =
                self.aliases.iter().map(|&(alias, id)| (key(alias), NodeId::own(id))).collect();
            for &(instance, ref source) in &self.instances {
                let inner = source.by_alias().iter();
                table.extend(inner.map(|(&alias, &id)| (ObjectId(alias).within(instance).0, copied(instance, id))));
            }
            table
        })
    }

    /// An id that is written in the file wins over a derived one.
    fn by_key(&self) -> &HashMap<i64, NodeId> {
        self.tables().by_key.get_or_init(|| {
            let ids = || self.scene.objects().map(|object| object.object().id());
            let entry = |id: NodeId| (key(id.flatten()), id);
            let derived = ids().filter(|id| id.instance().is_some()).map(entry);
            let stubs = self.stubs.iter().map(|(&stub, &node)| (key(stub), node));
            derived.chain(stubs).chain(ids().filter(|id| id.instance().is_none()).map(entry)).collect()
        })
    }
}

/// The id that an object of a source has in the copy that `instance` makes.
pub(super) fn copied(instance: ObjectId, inner: NodeId) -> NodeId {
    NodeId::in_instance(instance, inner.flatten())
}

pub(super) fn file_stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl std::fmt::Debug for Resolved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Resolved({}, {} nodes)", self.path(), self.scene.nodes().len())
    }
}
