//! Merging a map, key by key.

use butai_scene::Step;
use butai_unity::{Field, FieldKind, objects, values};
use foldhash::HashMap;

use super::conflict::ConflictKind;
use super::rows::{Rows, Three};
use super::sides::both;
use super::text::Piece;
use super::value::{Merger, take};
use super::{Side, Versions};

/// The entries of a map that have been merged together with others, by their row.
pub(super) type Decided<'a> = HashMap<usize, Option<Piece<'a>>>;

impl<'a> Merger<'_, '_, 'a> {
    /// `frame` is the side whose key and layout the entry keeps.
    pub fn map(&mut self, map: Three<'a>, frame: Side) -> Option<Piece<'a>> {
        // Old files write a dictionary as a run of `data:` keys, each with its own key under `first`.
        let identity = |entry: Field<'a>| {
            let key = entry.key().unwrap_or_default();
            let own = (key == "data").then(|| entry.field("first")).flatten().map(values::fingerprint);
            ((key, own), entry)
        };
        let rows = Rows::by_key(map.map(|it| it.into_iter().flat_map(Field::children).map(identity)));
        let tied = self.tied(map, &rows.rows);
        let is_bracketed = map.present().any(|map| !map.is_block() && map.children().next().is_some());
        if tied.iter().any(|(_, is_whole_map)| is_bracketed || (*is_whole_map && !self.path.steps().is_empty())) {
            return self.single(map);
        }
        if is_bracketed {
            return self.bracketed(map);
        }
        let mut decided = Decided::default();
        tied.into_iter().for_each(|(set, _)| self.decide_as_one(&rows.rows, set, &mut decided));
        self.columns(&rows.rows, &mut decided);
        let mut repeats: HashMap<_, usize> = HashMap::default();
        let mut pieces = Vec::with_capacity(rows.rows.len());
        for (index, &row) in rows.rows.iter().enumerate() {
            let key = key_of(row);
            let nth = *repeats.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            pieces.push(decided.remove(&index).unwrap_or_else(|| self.entry(Step::Key(key.into(), nth), row)));
        }
        self.assemble(map, frame, &rows, pieces, false)
    }

    /// A vector or colour merges part by part, if all versions have the same parts.
    fn bracketed(&mut self, map: Three<'a>) -> Option<Piece<'a>> {
        let (ours, parts) = (map.ours?, map.children());
        let keys = parts.as_ref().map(|parts| parts.iter().map(|part| part.key()).collect::<Vec<_>>());
        let is_flat =
            map.present().all(|it| !it.is_block() && it.children().all(|part| part.kind() == FieldKind::Scalar));
        // The parts of a type's name or of a reference mean nothing apart.
        let is_numeric = map
            .present()
            .all(|it| it.field("fileID").is_none() && it.children().all(|part| part.parse::<f64>().is_some()));
        if !is_flat || !is_numeric || keys.ours != keys.base || keys.theirs != keys.base {
            return self.single(map);
        }
        let mut replacements = Vec::new();
        for (index, key) in keys.base.into_iter().enumerate() {
            self.path.push(Step::Key(key.unwrap_or_default().into(), 0));
            if self.side_of(parts.as_ref().map(|parts| Some(parts[index]))) == Side::Theirs {
                replacements.push((parts.ours[index], parts.theirs[index]));
            }
            self.path.pop();
        }
        self.texts.patch(ours, &replacements)
    }

    /// The sets of `rows` that can only come from one side together, each with whether it is all that the map is about.
    fn tied(&self, map: Three<'a>, rows: &[Three<'a>]) -> Vec<(Vec<usize>, bool)> {
        let (path, keys) = (self.path.to_string(), rows.iter().map(|&row| key_of(row)).collect::<Vec<_>>());
        let mut sets = Vec::new();
        for tie in self.schema.ties(&path, |key| keys.iter().any(|own| own == key)) {
            let set: Vec<_> = (0..rows.len()).filter(|&row| tie.holds(&keys[row])).collect();
            let is_led = |&row: &usize| {
                let is_changed = |side| !self.is_same_at(&keys[row], rows[row].base, rows[row][side]);
                tie.is_led_by(&keys[row]) && Side::BOTH.into_iter().any(is_changed)
            };
            sets.extend((set.len() > 1 && set.iter().any(is_led)).then(|| (set, tie.is_whole_map())));
        }
        if self.path.steps().is_empty() && map.present().any(objects::has_numbered_references) {
            let holders = (0..rows.len()).filter(|&row| rows[row].present().any(objects::holds_managed_reference));
            sets.push((holders.collect(), false));
        }
        sets.retain(|(set, _)| self.is_contested(rows, set));
        sets
    }

    /// Whether two versions of the entry `key` of the present map differ by no more than rounding.
    fn is_same_at(&self, key: &str, a: Option<Field<'_>>, b: Option<Field<'_>>) -> bool {
        let path = || values::join(&self.path.to_string(), key);
        both(|a: Field<'_>, b| a.raw() == b.raw() || values::equivalent(self.schema, &path(), a, b))(&a, &b)
    }

    /// Whether both sides have changed some of the `set` of `rows`, and not alike.
    pub fn is_contested(&self, rows: &[Three<'a>], set: &[usize]) -> bool {
        let is_same = |row: Three<'_>, a: usize, b: usize| self.is_same_at(&key_of(row), row.all()[a], row.all()[b]);
        Versions::POSITIONS.agreed(|&a, &b| set.iter().all(|&row| is_same(rows[row], a, b))).is_none()
    }

    /// Asks for one side for a `set` of `rows`, under the name of the first in which the two differ.
    pub fn decide_as_one(&mut self, rows: &[Three<'a>], mut set: Vec<usize>, decided: &mut Decided<'a>) {
        set.sort_unstable();
        let Some(&first) = set.iter().find(|&&row| !both(values::identical)(&rows[row].ours, &rows[row].theirs)) else {
            return;
        };
        self.path.push(Step::Key(key_of(rows[first]).into(), 0));
        let side = self.ask(ConflictKind::Value, rows[first]);
        self.path.pop();
        decided.extend(set.into_iter().map(|row| (row, take(side, rows[row]))));
    }
}

pub(super) fn key_of(row: Three<'_>) -> std::borrow::Cow<'_, str> {
    row.present().find_map(Field::key).unwrap_or_default()
}
