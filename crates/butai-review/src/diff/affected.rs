//! The scenes and prefabs that a changed prefab or model really affects.
//!
//! Each user is resolved twice, against the old sources and the new, however many of them changed. What then differs is
//! traced through the prefabs that the object comes from, to the one whose own diff has that change.

use std::collections::BTreeSet;

use butai_project::{Asset, AssetType, Project};
use butai_scene::{AssetId, Change, Edit, NodeId, ObjectId, Properties};
use butai_unity::{Resolved, Resolver, Sources};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::naming::World;
use super::scenes::{Scenes, Side};
use super::{FileDiff, Kind};

/// What has changed in one prefab or model, noise aside.
#[derive(Default)]
struct OwnChanges {
    /// Whether the changes are not known by object, as those of a model are not.
    is_whole: bool,
    has_moves: bool,
    /// The paths in each object, without positions. The empty one stands for the object itself.
    paths: HashMap<NodeId, BTreeSet<String>>,
}

fn without_positions(path: &str) -> String {
    path.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect()
}

impl OwnChanges {
    fn add(&mut self, file: &FileDiff) {
        for change in file.shown(false) {
            let is_move = matches!(change.kind, Kind::Moved | Kind::Reordered | Kind::Renamed);
            match change.subject.first() {
                Some(&id) => {
                    self.has_moves |= is_move;
                    let path = without_positions(change.property_path.as_deref().unwrap_or_default());
                    self.paths.entry(id).or_default().insert(path);
                }
                None => self.is_whole |= change.object.is_some() || !is_move,
            }
        }
    }

    /// Whether a change in a user, to a copy of the object `id`, may be one of these.
    fn explains(&self, id: NodeId, change: &Change) -> bool {
        let is_below = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        match (change, self.paths.get(&id)) {
            _ if self.is_whole => true,
            // Of two siblings that swap places, either may be the one that moves.
            (Change::Move(..), _) => self.has_moves,
            (Change::Edit(_, edit), Some(paths)) => {
                let own = without_positions(&edit.path().to_string());
                own.is_empty()
                    || paths.iter().any(|path| path.is_empty() || is_below(path, &own) || is_below(&own, path))
            }
            (_, paths) => paths.is_some(),
        }
    }
}

/// The new project with the changed sources as they were, and with whatever is gone, since they may need it.
struct Rewound<'p> {
    projects: [&'p Project; 2],
    sources: HashMap<AssetId, OwnChanges>,
}

impl Rewound<'_> {
    fn holder(&self, asset: AssetId) -> &Project {
        self.projects[usize::from(!self.sources.contains_key(&asset) && self.projects[1].asset(asset).is_some())]
    }

    /// The sources that make a difference, noise aside, between the two sides of a user.
    fn causes(&self, scenes: &Scenes<'_>) -> HashSet<AssetId> {
        let mut causes = HashSet::default();
        for group in scenes.patch.changes().chunk_by(|a, b| a.id() == b.id()) {
            let mut open: Vec<_> = group.iter().collect();
            for side in [1, 0] {
                for (prefab, id) in originals(scenes.sides[side].resolved, group[0].id()) {
                    let asset =
                        [side, 1 - side].into_iter().find_map(|at| self.projects[at].at_path(prefab.path())?.guid());
                    let Some((&asset, own)) = asset.and_then(|asset| self.sources.get_key_value(&asset)) else {
                        continue;
                    };
                    let explained: Vec<_> = open.iter().copied().filter(|change| own.explains(id, change)).collect();
                    if !causes.contains(&asset) && scenes.describe_these(&explained).iter().any(|it| it.noise.is_none())
                    {
                        causes.insert(asset);
                    }
                    // What this source overrides, those within it cannot change.
                    open.retain(|change| match change {
                        Change::Edit(_, Edit::Set(_, _, new)) => new.get().origin().file() != prefab.path(),
                        _ => true,
                    });
                }
            }
        }
        causes
    }
}

/// The objects of which `id` is a copy, each with its file, from the outermost prefab inwards.
fn originals(file: &Resolved, id: NodeId) -> impl Iterator<Item = (&Resolved, NodeId)> {
    fn original(file: &Resolved, id: NodeId) -> Option<(&Resolved, NodeId)> {
        file.original(id).map(|(source, object)| (source, object.object().id()))
    }
    std::iter::successors(original(file, id), |&(file, id)| original(file, id))
}

impl Sources for Rewound<'_> {
    fn path(&self, asset: AssetId) -> Option<String> {
        self.holder(asset).path(asset)
    }

    fn read(&self, asset: AssetId) -> std::io::Result<Vec<u8>> {
        Sources::read(self.holder(asset), asset)
    }

    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>> {
        self.holder(asset).read_meta(asset)
    }

    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        self.projects[1].script_name(asset, object)
    }

    fn stored_path(&self, object: &Properties, path: &str) -> Option<String> {
        self.projects[1].stored_path(object, path)
    }

    fn hex_width(&self, object: &Properties, path: &str) -> Option<usize> {
        self.projects[1].hex_width(object, path)
    }

    fn materials_named(&self, name: &str) -> Vec<AssetId> {
        self.projects[1].materials_named(name)
    }

    fn package_version(&self, name: &str) -> Option<String> {
        self.projects[1].package_version(name)
    }

    fn other_model(&self, asset: AssetId, path: &str, bytes: &[u8]) -> Option<Result<butai_scene::Scene, String>> {
        self.projects[1].other_model(asset, path, bytes)
    }

    fn read_settings(&self, file_name: &str) -> Option<Vec<u8>> {
        self.projects[1].read_settings(file_name)
    }
}

/// Gives each of `files` that is a prefab or model, which then has its GUID beside it, the files that it affects.
pub(super) fn with_affects(
    files: Vec<(Option<AssetId>, FileDiff)>,
    projects: [&Project; 2],
    world: &World<'_>,
) -> Vec<FileDiff> {
    let mut rewound = Rewound { projects, sources: HashMap::default() };
    for (source, file) in files.iter().filter(|(_, file)| file.is_edited()) {
        source.inspect(|&source| rewound.sources.entry(source).or_default().add(file));
    }
    let resolver = Resolver::new(&rewound, world.limits);
    let causes = |user: Asset<'_>| {
        let (path, document) = (user.path(), user.document().ok()?);
        let [old, new] = [&resolver, &world.resolver].map(|it| it.resolve_document(&path, user.guid(), &document).ok());
        Some(rewound.causes(&Scenes::new(Side { world, resolved: &old? }, Side { world, resolved: &new? })))
    };
    let (mut seen, mut affected) = (HashSet::default(), HashMap::<_, BTreeSet<_>>::default());
    let mut next = projects[1].users_of(rewound.sources.keys().copied());
    // What leaves a prefab as it was cannot reach that prefab's users.
    while !next.is_empty() && projects[1].progress().require_wanted().is_ok() {
        next.retain(|user| matches!(user.asset_type(), AssetType::Scene | AssetType::Prefab) && seen.insert(*user));
        let reached: Vec<_> = next.into_par_iter().filter_map(|user| Some((user, causes(user)?))).collect();
        next = projects[1]
            .users_of(reached.iter().filter(|(_, causes)| !causes.is_empty()).filter_map(|(it, _)| it.guid()));
        for (user, causes) in reached {
            causes.into_iter().for_each(|source| _ = affected.entry(source).or_default().insert(user.path()));
        }
    }
    let complete = |(source, file): (Option<AssetId>, FileDiff)| {
        let users = source.and_then(|source| affected.get(&source)).filter(|_| file.is_edited());
        FileDiff { affects: users.into_iter().flatten().cloned().collect(), ..file }
    };
    files.into_iter().map(complete).collect()
}
