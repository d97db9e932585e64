//! The fileIDs of a model's objects, which no file spells out in full.
//!
//! Old editors numbered the objects and kept a table in the meta. Later ones hash a class and a name, and still
//! later ones a class and a path. One model can be referred to in all three ways.

use std::collections::VecDeque;

use butai_scene::ObjectId;
use foldhash::{HashMap, HashSet};

use crate::SubAsset;
pub(super) use crate::schema::class_ids::*;

pub(super) const SCRIPT: Class = Class("MonoBehaviour", crate::class::MONO_BEHAVIOUR);

/// What the root is called in tables and hashes.
pub(super) const ROOT_NAME: &str = "//RootNode";
pub(super) const ROOT_PATH: &str = "//RootNode/root";

pub(super) fn hash(class: Class, name: &str, repeat: usize) -> ObjectId {
    ObjectId(xxhash_rust::xxh64::xxh64(format!("Type:{}->{name}{repeat}", class.0).as_bytes(), 0) as i64)
}

/// What is hashed for the GameObject at `path`, or for one of its components.
pub(super) fn path_of(class: Class, path: &str) -> String {
    if class == GAME_OBJECT { path.into() } else { format!("{path}/{}", class.0) }
}

/// Hands out ids, each once.
#[derive(Clone)]
pub(super) struct Ids {
    /// The rows of the meta's table that are still free.
    table: HashMap<(u32, String), VecDeque<ObjectId>>,
    hashes_paths: bool,
    /// How often each name has been hashed, under its first hash.
    repeats: HashMap<ObjectId, usize>,
    taken: HashSet<ObjectId>,
    aliases: HashMap<ObjectId, ObjectId>,
}

impl Ids {
    pub fn new(listed: Vec<SubAsset>, hashes_paths: bool) -> Self {
        let mut table: HashMap<_, VecDeque<_>> = HashMap::default();
        for row in listed {
            table.entry((row.class_id.unwrap_or(0), row.name)).or_default().push_back(row.id);
        }
        Self {
            table,
            hashes_paths,
            repeats: HashMap::default(),
            taken: HashSet::default(),
            aliases: HashMap::default(),
        }
    }

    /// The id of a GameObject or of one of its components, whose path is as [`path_of`] gives it.
    pub fn of_node(&mut self, class: Class, name: &str, path: &str) -> ObjectId {
        let (by_name, by_path) = (self.next_hash(class, name), self.next_hash(class, path));
        self.choose(class, name, &if self.hashes_paths { [by_path, by_name] } else { [by_name, by_path] })
    }

    /// The id of a mesh, material, clip or avatar. If the table has none, `preferred` comes before the hash.
    pub fn of_loose(&mut self, class: Class, name: &str, preferred: Option<ObjectId>) -> ObjectId {
        let candidates: Vec<_> = preferred.into_iter().chain([self.next_hash(class, name)]).collect();
        self.choose(class, name, &candidates)
    }

    /// Lets `alias` name the object `id`, unless it names another.
    pub fn add_alias(&mut self, alias: ObjectId, id: ObjectId) {
        self.aliases.entry(alias).or_insert(id);
    }

    /// The hash for the next object of this class and name.
    pub fn next_hash(&mut self, class: Class, name: &str) -> ObjectId {
        let first = hash(class, name, 0);
        match *self.repeats.entry(first).and_modify(|count| *count += 1).or_insert(0) {
            0 => first,
            repeat => hash(class, name, repeat),
        }
    }

    fn choose(&mut self, class: Class, name: &str, candidates: &[ObjectId]) -> ObjectId {
        let listed = self.table.get_mut(&(class.1, name.to_owned())).and_then(VecDeque::pop_front);
        let mut choices = listed.iter().chain(candidates);
        let id = loop {
            // A table can give one object the hash of another's name, so all the choices may be taken.
            let id = choices.next().copied().unwrap_or_else(|| self.next_hash(class, name));
            if self.taken.insert(id) {
                break id;
            }
        };
        candidates.iter().for_each(|&alias| self.add_alias(alias, id));
        id
    }

    pub fn into_aliases(mut self) -> HashMap<ObjectId, ObjectId> {
        self.aliases.retain(|alias, _| !self.taken.contains(alias));
        self.aliases
    }
}
