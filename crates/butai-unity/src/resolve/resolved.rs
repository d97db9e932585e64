//! A resolved file, and the way from Unity's ids to its objects.

use std::sync::{Arc, OnceLock};

use butai_scene::{FindError, Located, Node, NodeId, ObjectId, Scene};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::report::{Report, Skipped, Warning};
use crate::model::Imported;

/// A file with its prefab instances expanded.
pub struct Resolved {
    pub(super) scene: Scene,
    pub(super) report: Report,
    /// How many levels of prefabs lie below.
    pub(super) depth: usize,
    /// Whether a placeholder stands anywhere, even in a part that was removed.
    pub(super) is_partial: bool,
    /// What each stub of the file stands for.
    pub(super) stubs: HashMap<ObjectId, NodeId>,
    /// The further ids of a model's or placeholder's objects, under their [`key`].
    pub(super) aliases: HashMap<i64, (NodeId, Fit)>,
    pub(super) instances: HashMap<ObjectId, Arc<Resolved>>,
    /// The instances with aliases anywhere inside, in file order. Asking them is cheaper than copying those.
    pub(super) aliased: Vec<ObjectId>,
    by_key: OnceLock<HashMap<i64, NodeId>>,
    stub_ids: OnceLock<HashMap<NodeId, ObjectId>>,
}

/// How well an id fits an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Fit {
    /// The id names something within the placeholder that is the object.
    Inside,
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
    pub(super) fn new(scene: Scene, report: Report) -> Self {
        Self {
            scene,
            report,
            depth: 0,
            is_partial: false,
            stubs: HashMap::new(),
            aliases: HashMap::new(),
            instances: HashMap::new(),
            aliased: Vec::new(),
            by_key: OnceLock::new(),
            stub_ids: OnceLock::new(),
        }
    }

    pub(super) fn of_model(path: Arc<str>, model: Imported) -> Self {
        let aliases = model.aliases.into_iter().map(|(alias, id)| (key(alias), (NodeId::own(id), Fit::Alias)));
        Self { aliases: aliases.collect(), ..Self::new(model.scene, Report::new(path)) }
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
        let (mut warnings, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![self]);
        while let Some(file) = pending.pop() {
            warnings.extend(file.own_warnings());
            pending.extend(file.instances.values().map(Arc::as_ref).filter(|&it| seen.insert(std::ptr::from_ref(it))));
        }
        warnings.sort();
        warnings.dedup();
        warnings
    }

    /// The file's own overrides and removals that have no effect, by line.
    pub fn skipped(&self) -> &[Skipped] {
        &self.report.skipped
    }

    /// The object with this fileID: one of the file's own, one that a stub stands for, or one whose id is
    /// derived through the instances.
    pub fn lookup(&self, id: ObjectId) -> Lookup<'_> {
        self.verdict(self.fit(id))
    }

    /// The object that an override of `instance` with this `target` changes.
    pub fn lookup_in(&self, instance: ObjectId, target: ObjectId) -> Lookup<'_> {
        match self.instances.get(&instance) {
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
        let root = self.instances.get(&instance)?.scene.roots().next()?;
        self.scene.get(copied(instance, root.id()))?.node()
    }

    /// The source of an instance that stands in the file itself. For a placeholder it is that one node.
    pub fn instance_source(&self, instance: ObjectId) -> Option<&Resolved> {
        self.instances.get(&instance).map(Arc::as_ref)
    }

    /// The id of the object or stub that stands for `id` in the file, if there is one.
    pub fn written_id(&self, id: NodeId) -> Option<ObjectId> {
        if id.instance().is_none() {
            return Some(id.object());
        }
        let stub_ids = self.stub_ids.get_or_init(|| {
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

    fn get(&self, id: NodeId) -> Lookup<'_> {
        self.scene.get(id).map_or(Lookup::Gone, Lookup::Found)
    }

    fn verdict<'a>(&self, fit: Option<(Located<'a>, Fit)>) -> Lookup<'a> {
        match fit {
            Some((object, Fit::Exact | Fit::Alias)) => Lookup::Found(object),
            _ if self.is_partial => Lookup::Unknown,
            _ => Lookup::Gone,
        }
    }

    pub(super) fn fit(&self, id: ObjectId) -> Option<(Located<'_>, Fit)> {
        let exact = self.by_key().get(&key(id)).and_then(|&node| Some((self.scene.get(node)?, Fit::Exact)));
        let own_alias = || self.aliases.get(&key(id)).and_then(|&(node, fit)| Some((self.scene.get(node)?, fit)));
        let inner_alias = |&instance: &ObjectId| {
            let (inner, fit) = self.instances.get(&instance)?.fit(id.within(instance))?;
            Some((self.scene.get(copied(instance, inner.object().id()))?, fit))
        };
        exact.or_else(own_alias).or_else(|| self.aliased.iter().find_map(inner_alias))
    }

    pub(super) fn has_aliases(&self) -> bool {
        !self.aliases.is_empty() || !self.aliased.is_empty()
    }

    /// An id that is written in the file wins over a derived one.
    fn by_key(&self) -> &HashMap<i64, NodeId> {
        self.by_key.get_or_init(|| {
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
