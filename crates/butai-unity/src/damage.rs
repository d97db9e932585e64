//! Damage that can be seen within one file. A result is compared with its inputs, since real files have some.

use std::collections::BTreeSet;
use std::fmt;

use butai_scene::ObjectId;
use foldhash::{HashMap, HashMapExt, HashSet};

use crate::document::scalar::lossy;
use crate::objects::{Instance, Links};
use crate::schema::classes::RENDER_SETTINGS;
use crate::{Document, Field, FieldKind, Format, Override, RawObject, ReadError, class, values};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Fault {
    DuplicateId(ObjectId),
    /// Something points at this id, which the file lacks.
    Dangling(ObjectId),
    /// This child or component and its parent or GameObject disagree about each other.
    Unlinked(ObjectId),
    ListedTwice(ObjectId),
    OwnAncestor(ObjectId),
    /// This GameObject has two components of which Unity allows one.
    Crowded(ObjectId, u32),
    SecondRoot,
    /// Within this object, the key, override or managed reference is repeated or leads nowhere.
    Inside(ObjectId, String),
}

impl Fault {
    /// The object at fault, unless it is the file as a whole.
    pub fn object(&self) -> Option<ObjectId> {
        match *self {
            Self::DuplicateId(id) | Self::Dangling(id) | Self::Unlinked(id) | Self::ListedTwice(id) => Some(id),
            Self::OwnAncestor(id) | Self::Crowded(id, _) | Self::Inside(id, _) => Some(id),
            Self::SecondRoot => None,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DuplicateId(id) => write!(f, "two objects have the id &{id}"),
            Self::Dangling(id) => write!(f, "something points at &{id}, which is not in the file"),
            Self::Unlinked(id) => write!(f, "&{id} and the object above it disagree about each other"),
            Self::ListedTwice(id) => write!(f, "&{id} is listed twice"),
            Self::OwnAncestor(id) => write!(f, "&{id} is its own ancestor"),
            Self::Crowded(id, _) => write!(f, "&{id} has two components of which Unity allows one"),
            Self::SecondRoot => f.write_str("the prefab has more than one root"),
            Self::Inside(id, what) => write!(f, "in &{id}, {what}"),
        }
    }
}

/// The faults of `result` that none of `inputs` has.
pub fn new_faults(result: &Document, inputs: &[&Document]) -> Result<BTreeSet<Fault>, ReadError> {
    Inspector::default().new_faults(result, inputs)
}

/// Like [`new_faults`], where only the objects with these `ids` can have any. They must include all that have changed,
/// and what those hang on.
pub fn new_faults_among(
    result: &Document,
    before: &Document,
    ids: &HashSet<ObjectId>,
) -> Result<BTreeSet<Fault>, ReadError> {
    let mut inspector = Inspector::default();
    let mut faults = |file: &Document| inspector.faults_among(file, |id| ids.contains(&id));
    let found = faults(result)?;
    Ok(if found.is_empty() { found } else { &found - &faults(before)? })
}

/// Whether `result` surely has no new fault, where all that has changed is that `old` has become `new`.
pub fn is_harmless(old: RawObject<'_>, new: RawObject<'_>, result: &Document) -> Result<bool, ReadError> {
    let (old, new) = (Inspected::of(old)?, Inspected::of(new)?);
    let known: HashSet<_> = old.targets.iter().collect();
    Ok(old.links == new.links
        && new.faults.iter().all(|fault| old.faults.contains(fault))
        && new.targets.iter().all(|id| known.contains(id) || result.object(*id).is_some()))
}

/// Finds faults in versions of one file. Those share most objects, and each is parsed only once.
#[derive(Default)]
pub struct Inspector {
    /// By a hash of the object's bytes.
    seen: HashMap<u128, usize>,
    objects: Vec<Inspected>,
}

struct Inspected {
    links: Links,
    targets: Vec<ObjectId>,
    faults: Vec<String>,
}

impl Inspected {
    fn of(object: RawObject<'_>) -> Result<Self, ReadError> {
        let (tree, mut faults) = (object.parse()?, Vec::new());
        inside(tree.root(), object.class_id(), |what| faults.push(what));
        let (links, targets) = (Links::read(object, tree.root()), values::local_targets(tree.root()).collect());
        Ok(Self { links, targets, faults })
    }
}

impl Inspector {
    pub fn new_faults(&mut self, result: &Document, inputs: &[&Document]) -> Result<BTreeSet<Fault>, ReadError> {
        let mut found = self.faults(result)?;
        for input in inputs {
            if !found.is_empty() {
                found = &found - &self.faults(input)?;
            }
        }
        Ok(found)
    }

    /// Damaged syntax anywhere in the file is an error.
    fn faults(&mut self, file: &Document) -> Result<BTreeSet<Fault>, ReadError> {
        self.faults_among(file, |_| true)
    }

    fn faults_among(
        &mut self,
        file: &Document,
        is_meant: impl Fn(ObjectId) -> bool,
    ) -> Result<BTreeSet<Fault>, ReadError> {
        let meant = file.objects().filter(|object| is_meant(object.id()));
        let rows: Vec<_> =
            meant.map(|object| Ok((object.id(), self.inspect(object)?))).collect::<Result<_, ReadError>>()?;
        let objects = || rows.iter().map(|&(id, row)| (id, &self.objects[row]));
        let (mut faults, mut all) = (BTreeSet::new(), HashMap::with_capacity(rows.len()));
        for (id, object) in objects() {
            faults.extend(object.faults.iter().map(|what| Fault::Inside(id, what.clone())));
            faults.extend(all.insert(id, &object.links).map(|_| Fault::DuplicateId(id)));
        }
        if file.format() == Format::Objects {
            let targets = objects().flat_map(|(_, object)| &object.targets);
            faults.extend(
                targets.filter(|id| !all.contains_key(id) && file.object(**id).is_none()).copied().map(Fault::Dangling),
            );
            hierarchy(&all, &mut faults);
            cycles(&all, &mut faults);
        }
        Ok(faults)
    }

    fn inspect(&mut self, object: RawObject<'_>) -> Result<usize, ReadError> {
        let hash = xxhash_rust::xxh3::xxh3_128(object.raw());
        if let Some(&row) = self.seen.get(&hash) {
            return Ok(row);
        }
        self.objects.push(Inspected::of(object)?);
        self.seen.insert(hash, self.objects.len() - 1);
        Ok(self.objects.len() - 1)
    }
}

fn inside(fields: Field<'_>, class_id: u32, mut found: impl FnMut(String)) {
    for key in repeats(fields.children().filter(|_| fields.kind() == FieldKind::Map).map(Field::key_bytes)) {
        found(format!("the key `{}` is repeated", lossy(&key)));
    }
    if class_id == class::PREFAB_INSTANCE {
        let items = Instance::of(fields).override_list().into_iter().flat_map(Field::children);
        let keys = items.filter_map(Override::subject).map(|(target, path)| (target.object(), path));
        for (target, path) in repeats(keys) {
            found(format!("`{}` of &{target} is overridden twice", lossy(&path)));
        }
    }
    if let Some(table) = fields.field("references").and_then(|it| it.field("RefIds")) {
        let rid = |holder: Field<'_>| holder.field("rid")?.parse::<i64>();
        let rows = table.children().filter_map(rid);
        let known: HashSet<_> = rows.clone().collect();
        repeats(rows).for_each(|rid| found(format!("the managed reference {rid} is defined twice")));
        let used = fields.descendants().filter(|it| it.kind() == FieldKind::Map).filter_map(rid);
        used.filter(|rid| *rid >= 0 && !known.contains(rid))
            .for_each(|rid| found(format!("the managed reference {rid} is not defined")));
    }
}

fn repeats<T: Ord + Clone>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    let repeated: Vec<_> = items.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0].clone()).collect();
    repeated.into_iter()
}

fn hierarchy(all: &HashMap<ObjectId, &Links>, faults: &mut BTreeSet<Fault>) {
    let mut listed = HashSet::default();
    for (&holder, links) in all {
        for (id, item) in links.listed.iter().filter_map(|id| Some((*id, all.get(id)?))) {
            // A stub in a list of children stands for the root of its instance.
            let (id, item) = item
                .instance()
                .filter(|_| links.class_id != class::GAME_OBJECT)
                .and_then(|it| Some((it, all.get(&it)?)))
                .unwrap_or((id, item));
            let agrees = match links.class_id {
                class::GAME_OBJECT => item.owner == Some(holder),
                class::SCENE_ROOTS => item.parent.is_none(),
                _ => item.parent == Some(holder),
            };
            faults.extend((!agrees).then_some(Fault::Unlinked(id)));
            faults
                .extend((!listed.insert((links.class_id == class::GAME_OBJECT, id))).then_some(Fault::ListedTwice(id)));
        }
    }
    let has = |class_id| all.values().any(|links| links.class_id == class_id);
    let lists_roots = has(class::SCENE_ROOTS);
    let is_full = |id: ObjectId| all.get(&id).is_some_and(|links| !links.is_stub);
    let mut slots = HashSet::default();
    for (&id, links) in all {
        let unlisted_component = links.owner.is_some_and(is_full) && !listed.contains(&(true, id));
        let unlisted_child =
            links.is_placed && links.parent.map_or(lists_roots, is_full) && !listed.contains(&(false, id));
        faults.extend((unlisted_component || unlisted_child).then_some(Fault::Unlinked(id)));
        if let (Some(owner), Some((slot, None))) = (links.owner, links.exclusive_slot()) {
            faults.extend(
                (slot != class::MONO_BEHAVIOUR && !slots.insert((owner, slot))).then_some(Fault::Crowded(owner, slot)),
            );
        }
    }
    let roots = all.values().filter(|links| links.is_placed && links.parent.is_none()).count();
    if roots > 1 && !lists_roots && !has(RENDER_SETTINGS) {
        faults.insert(Fault::SecondRoot);
    }
}

fn cycles(all: &HashMap<ObjectId, &Links>, faults: &mut BTreeSet<Fault>) {
    let above = |id: ObjectId| all.get(&id).and_then(|links| links.parent.or(links.instance()));
    let placed = all.iter().filter(|(_, links)| links.is_placed).map(|(id, _)| *id);
    faults.extend(find_cycles(placed, above).into_iter().flatten().map(Fault::OwnAncestor));
}

/// The members of each cycle that following `above` from any of `starts` runs into.
pub fn find_cycles(
    starts: impl Iterator<Item = ObjectId>,
    mut above: impl FnMut(ObjectId) -> Option<ObjectId>,
) -> Vec<Vec<ObjectId>> {
    let (mut seen, mut cycles) = (HashSet::default(), Vec::new());
    for start in starts {
        let (mut trail, mut at) = (Vec::new(), Some(start));
        while let Some(id) = at.filter(|&id| seen.insert(id)) {
            trail.push(id);
            at = above(id);
        }
        cycles.extend(trail.iter().position(|&id| Some(id) == at).map(|first| trail.split_off(first)));
    }
    cycles
}
