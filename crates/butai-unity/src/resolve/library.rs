//! The prefabs and models that a resolver has met.
//!
//! All that a file needs is read and measured before anything is expanded. So a scene past a limit is refused
//! at the cost of reading its files, and cycles are cut in the same places wherever one starts.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use butai_scene::AssetId;
use foldhash::{HashMap, HashMapExt};

use super::extent::Extent;
use super::parts::Parts;
use super::placeholder::Unreadable;
use super::{Resolved, cycles};
use crate::ReadError;

/// What an instance is expanded from.
pub(super) type Source = Result<Arc<Resolved>, Arc<Unreadable>>;

/// A file that has been read.
pub(super) enum Content {
    Text(Box<Parts>),
    /// A model, or a file that cannot be read. The error is a limit, which refuses every scene that needs it.
    Done(Result<Source, ReadError>),
}

pub(super) struct Entry {
    /// The source of each instance.
    uses: Vec<Option<AssetId>>,
    own: Extent,
    /// Taken when the file is expanded.
    content: Mutex<Option<Content>>,
    /// Set for a whole group at once, under the library's lock.
    measure: OnceLock<Measure>,
    expanded: OnceLock<Result<Source, ReadError>>,
}

#[derive(Clone, Copy)]
pub(super) struct Measure {
    /// The same for exactly those prefabs that contain one another.
    pub group: AssetId,
    pub extent: Extent,
}

impl Entry {
    fn new(content: Content) -> Self {
        let (uses, own) = match &content {
            Content::Text(parts) => (parts.instances.iter().map(|it| it.source).collect(), parts.extent()),
            Content::Done(Ok(Ok(model))) => {
                let scene = model.scene();
                (Vec::new(), Extent { depth: 0, nodes: scene.nodes().len(), objects: scene.objects().count() })
            }
            Content::Done(_) => Default::default(),
        };
        Self { uses, own, content: Mutex::new(Some(content)), measure: OnceLock::new(), expanded: OnceLock::new() }
    }

    pub fn measure(&self) -> Option<Measure> {
        self.measure.get().copied()
    }

    /// Expands the file once. Other threads wait, which cannot deadlock since cycles are cut.
    pub fn source(&self, expand: impl FnOnce(Parts) -> Result<Source, ReadError>) -> Result<Source, ReadError> {
        let expanded = self.expanded.get_or_init(|| {
            let content = self.content.lock().unwrap_or_else(PoisonError::into_inner).take();
            match content.expect("only a panic on another thread leaves a file half expanded") {
                Content::Text(parts) => expand(*parts),
                Content::Done(done) => done,
            }
        });
        expanded.clone()
    }
}

#[derive(Default)]
pub(super) struct Library(Mutex<HashMap<AssetId, Arc<Entry>>>);

impl Library {
    fn entries(&self) -> MutexGuard<'_, HashMap<AssetId, Arc<Entry>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, asset: AssetId) -> Option<Arc<Entry>> {
        self.entries().get(&asset).cloned()
    }

    /// The entry of `asset`, after reading and measuring it and all that it leads to.
    pub fn survey(&self, asset: AssetId, read: impl Fn(AssetId) -> Content) -> Arc<Entry> {
        let meet = |asset| {
            let known = self.entries().get(&asset).map(|entry| (entry.clone(), entry.measure().is_some()));
            known.unwrap_or_else(|| {
                let entry = Arc::new(Entry::new(read(asset)));
                (self.entries().entry(asset).or_insert(entry).clone(), false)
            })
        };
        let (first, is_measured) = meet(asset);
        if is_measured {
            return first;
        }
        let (mut new, mut positions, mut edges) = (vec![(asset, first.clone())], HashMap::new(), Vec::new());
        positions.insert(asset, Some(0));
        while let Some((_, holder)) = new.get(edges.len()).cloned() {
            let position = |&source: &AssetId| {
                *positions.entry(source).or_insert_with(|| {
                    let (entry, is_measured) = meet(source);
                    new.extend((!is_measured).then_some((source, entry)));
                    (!is_measured).then(|| new.len() - 1)
                })
            };
            edges.push(holder.uses.iter().flatten().filter_map(position).collect());
        }
        self.measure(&new, &edges);
        first
    }

    fn measure(&self, new: &[(AssetId, Arc<Entry>)], edges: &[Vec<usize>]) {
        let entries = self.entries();
        for members in cycles::groups(edges) {
            let group = new[members[0]].0;
            for (_, entry) in members.into_iter().map(|member| &new[member]) {
                // Only a member of the same group can be without a measure here.
                let measure = |source: Option<AssetId>| entries.get(&source?)?.measure().filter(|it| it.group != group);
                let sources = entry.uses.iter().map(|&source| measure(source).map(|it| it.extent).unwrap_or_default());
                entry.measure.get_or_init(|| Measure { group, extent: sources.fold(entry.own, Extent::holding) });
            }
        }
    }
}
