//! Whether an override that differs as written makes a difference in the scene.

use butai_scene::{ObjectId, Properties, Property};
use butai_unity::Resolved;
use butai_unity::objects::numbered;
use butai_unity::schema::field::MANAGED_TABLE;
use foldhash::HashMap;

use super::written::Written;

/// An object's values. The items of each list are found once, so that many paths into it take linear time.
struct Values<'a> {
    properties: &'a Properties,
    lists: HashMap<String, Vec<Property<'a>>>,
}

impl<'a> Values<'a> {
    fn get(&mut self, path: &str) -> Option<Property<'a>> {
        let Some((list, rest)) = path.rsplit_once('[') else { return self.properties.get(path) };
        let (index, rest) = rest.split_once(']')?;
        if !self.lists.contains_key(list) {
            let items = self.get(list).into_iter().flat_map(Property::children).collect();
            self.lists.insert(list.into(), items);
        }
        let item = *self.lists[list].get(index.parse::<usize>().ok()?)?;
        rest.strip_prefix('.').map_or(Some(item), |rest| item.get(rest))
    }
}

/// One target of an instance's overrides.
pub(super) struct Effects<'a> {
    now: Option<Values<'a>>,
    /// As it was, and as the old text makes it of the new prefabs.
    before: [Option<Values<'a>>; 2],
    /// Whether each of those has another value than now, by path.
    known: HashMap<(usize, String), bool>,
    is_renumbered: Option<bool>,
}

impl<'a> Effects<'a> {
    pub fn new(written: &Written<'a>, instance: ObjectId, target: ObjectId) -> Self {
        let values = |file: &'a Resolved| {
            let properties = file.lookup_in(instance, target).found()?.object().properties();
            Some(Values { properties, lists: HashMap::default() })
        };
        let [old, new] = written.scenes.sides.map(|side| side.resolved);
        Self {
            now: values(new),
            before: [old, written.untouched.unwrap_or(old)].map(values),
            known: HashMap::default(),
            is_renumbered: None,
        }
    }

    /// Whether the scene shows another value at the path, through the file's own doing.
    pub fn has_any(&mut self, path: &str) -> bool {
        let path = if path.starts_with("managedReferences[") { MANAGED_TABLE } else { path };
        (self.before[0].is_none() || self.differs(0, path)) && self.differs(1, path)
    }

    /// Whether the path leads into an object whose number may have shifted, so that the scenes cannot be compared there.
    pub fn is_renumbered(&mut self, path: &str) -> bool {
        let (Some(old), Some(new)) = (&self.before[0], &mut self.now) else { return false };
        let is_shifted =
            *self.is_renumbered.get_or_insert_with(|| numbered::is_renumbered(old.properties, new.properties));
        is_shifted && path.match_indices('.').any(|(end, _)| new.get(&path[..end]).and_then(numbered::number).is_some())
    }

    fn differs(&mut self, side: usize, path: &str) -> bool {
        let (Some(old), Some(new)) = (&mut self.before[side], &mut self.now) else { return self.now.is_some() };
        // A size, or an element of a hex array, is no value of its own.
        let ends = std::iter::once(path.len()).chain(path.rmatch_indices(['.', '[']).map(|(at, _)| at));
        let mut values = ends.map(|end| (&path[..end], [old.get(&path[..end]), new.get(&path[..end])]));
        let Some((path, [a, b])) = values.find(|(_, [a, b])| a.or(*b).is_some()) else { return false };
        let is_managed =
            || a.or(b).is_some_and(|value| value.field("rid").is_some() || numbered::number(value).is_some());
        *self.known.entry((side, path.into())).or_insert_with(|| a != b)
            || (is_managed() && self.differs(side, MANAGED_TABLE))
    }
}
