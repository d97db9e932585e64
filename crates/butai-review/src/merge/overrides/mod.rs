//! Merging the overrides of a prefab instance, by target and path.
//!
//! Overrides spell a value out one number at a time. Their paths make the tree of the values again, and the rules
//! are those for the values themselves: a rotation is one, tied fields are one, and an array's size and elements depend
//! on each other.

mod arrays;

use butai_unity::schema::{Meaning, Schema, field};
use butai_unity::{Field, FileRef, Override};
use foldhash::HashMap;

use super::conflict::{At, Conflict, ConflictKind};
use super::rows::{Rows, Three};
use super::sides::both;
use super::text::Piece;
use super::value::{Merger, take};
use super::{Side, Versions};

/// Without the prefab, the class of a target is unknown.
const SCHEMA: Schema<'static> = Schema::UNKNOWN;

/// Below this many steps, the rest of a path is not taken apart.
const MOST_DEPTH: usize = 64;

type Row<'o> = Versions<Option<&'o Override>>;

fn read(list: Field<'_>) -> Option<Vec<Override>> {
    list.children().map(Override::read).collect()
}

fn same(a: &Override, b: &Override) -> bool {
    a.reference() == b.reference() && a.value() == b.value()
}

fn near(a: &Override, b: &Override) -> bool {
    same(a, b) || (a.reference() == b.reference() && SCHEMA.is_rounding(a.path(), a.value(), b.value()))
}

/// The overrides that a person added, changed or removed between two versions of the list.
pub(super) fn edited(before: Field<'_>, after: Field<'_>) -> Vec<Override> {
    let lists = [before, after].map(|list| list.children().filter_map(Override::read).collect::<Vec<_>>());
    let [old, new] =
        lists.each_ref().map(|list| list.iter().map(|it| ((it.target(), it.path()), it)).collect::<HashMap<_, _>>());
    let is_edit = |it: &&Override| {
        let key = (it.target(), it.path());
        !SCHEMA.is_derived(it.path()) && !both(near)(&old.get(&key).copied(), &new.get(&key).copied())
    };
    lists.iter().rev().flatten().filter(is_edit).cloned().collect()
}

/// The overrides of one target at and below one path.
struct Node<'o> {
    target: FileRef,
    path: &'o str,
    rows: Vec<usize>,
}

/// The overrides of one instance, and the side that each is taken from.
struct Decisions<'v, 'o> {
    values: &'v [Row<'o>],
    sides: Vec<Side>,
    /// Derived values that both sides changed. They wait for the rotations, which they follow.
    derived: Vec<Node<'o>>,
}

impl Decisions<'_, '_> {
    fn take(&mut self, side: Side, rows: &[usize]) {
        rows.iter().for_each(|&row| self.sides[row] = side);
    }
}

impl<'a> Merger<'_, '_, 'a> {
    pub fn overrides(&mut self, list: Three<'a>) -> Option<Piece<'a>> {
        let Ok(read) = list.map(|it| it.map_or(Some(Vec::new()), read).ok_or(())).transpose() else {
            return self.single(list);
        };
        let items = read
            .as_ref()
            .zip(list.children())
            .map(|(read, fields)| read.iter().zip(fields).map(|(it, field)| ((it.target(), it.path()), (it, field))));
        let matched = Rows::by_key(items);
        let values: Vec<Row<'_>> = matched.rows.iter().map(|row| row.map(|it| it.map(|(value, _)| value))).collect();
        let rows = Rows {
            rows: matched.rows.iter().map(|row| row.map(|it| it.map(|(_, field)| field))).collect(),
            orders: matched.orders,
        };

        let mut decisions = Decisions { values: &values, sides: vec![Side::Ours; values.len()], derived: Vec::new() };
        for target in grouped(&values, &(0..values.len()).collect::<Vec<_>>(), |_| Some("")) {
            self.settle(&mut decisions, target, 0);
        }
        let is_rotation = |change: &&Override| change.path().split('.').next() == Some(field::ROTATION);
        let rotations = values
            .iter()
            .zip(&decisions.sides)
            .filter_map(|(row, side)| Some((any(row).filter(is_rotation)?.target(), *side)));
        let rotations: HashMap<_, _> = rotations.collect();
        for node in std::mem::take(&mut decisions.derived) {
            decisions.take(rotations.get(&node.target).copied().unwrap_or(Side::Ours), &node.rows);
        }
        let piece = |(&row, side): (&Three<'a>, Side)| {
            // The same override may have been respelt on one side only.
            let respelt = row
                .agreed(both(|a: Field<'_>, b| a.raw() == b.raw()))
                .filter(|_| row.ours.zip(row.theirs).is_some_and(|(a, b)| is_respelt(a, b)));
            take(self.plan.steer(respelt.unwrap_or(side), row), row)
        };
        let pieces = rows.rows.iter().zip(decisions.sides).map(piece).collect();
        self.assemble(list, Side::Ours, &rows, pieces, false)
    }

    fn settle<'o>(&mut self, decisions: &mut Decisions<'_, 'o>, node: Node<'o>, depth: usize) {
        let values = decisions.values;
        if let Some(side) = agreed_by(same, values, &node.rows) {
            return decisions.take(side, &node.rows);
        }
        if SCHEMA.is_derived(node.path) {
            return match agreed(values, &node.rows) {
                Some(side) => decisions.take(side, &node.rows),
                None => decisions.derived.push(node),
            };
        }
        let mut children = node.children(values);
        let has = |children: &[Node<'_>], key: &str| children.iter().any(|child| child.key() == key);
        let is_rotation = SCHEMA.meaning(node.path) == Some(Meaning::Rotation)
            || (has(&children, "w") && SCHEMA.is_rotation(node.path));
        // Where a value has an override of its own, that says what the rest is about: a managed object's type, say.
        let mut own =
            node.rows.iter().filter(|&&row| any(&values[row]).is_some_and(|change| change.path() == node.path));
        if is_rotation || depth > MOST_DEPTH || own.any(|&row| is_changed(&values[row])) {
            return self.settle_as_one(decisions, node.path, &[node]);
        }

        for tie in SCHEMA.ties(node.path, |key| has(&children, key)).collect::<Vec<_>>() {
            let is_leader =
                |child: &Node<'_>| tie.is_led_by(child.key()) && child.rows.iter().any(|&row| is_changed(&values[row]));
            if children.iter().any(is_leader) && children.iter().filter(|child| tie.holds(child.key())).count() > 1 {
                let set: Vec<_> = children.extract_if(.., |child| tie.holds(child.key())).collect();
                let name = if tie.is_whole_map() && depth > 0 { node.path } else { set[0].path };
                self.settle_as_one(decisions, name, &set);
            }
        }
        let (arrays, others): (Vec<_>, Vec<_>) = children.into_iter().partition(|child| child.is_array(values));
        others.into_iter().for_each(|child| self.settle(decisions, child, depth + 1));
        for group in arrays::groups(values, arrays) {
            let rows: Vec<_> = group.iter().flat_map(|array| array.rows.iter().copied()).collect();
            if agreed(values, &rows).is_some() || !arrays::can_mix(values, &group) {
                self.settle_as_one(decisions, group[0].path, &group);
            } else {
                group
                    .iter()
                    .flat_map(|array| array.children(values))
                    .for_each(|part| self.settle(decisions, part, depth + 2));
            }
        }
    }

    /// Takes all of `nodes` from one side. A conflict is about the property `name`.
    fn settle_as_one(&mut self, decisions: &mut Decisions<'_, '_>, name: &str, nodes: &[Node<'_>]) {
        let (values, rows) =
            (decisions.values, nodes.iter().flat_map(|node| node.rows.iter().copied()).collect::<Vec<_>>());
        let side = agreed(values, &rows).unwrap_or_else(|| {
            let at = At { object: self.object, target: Some(nodes[0].target.object()) };
            let shown = shown(values, &rows, name, nodes.iter().any(|node| node.is_array(values)));
            self.referee.ask(Conflict::new(ConflictKind::Value, at, name.replace(".Array.data[", "["), shown))
        });
        decisions.take(side, &rows);
    }
}

/// What each version says in the first few of `rows`; of an array, only where the sides differ.
fn shown(values: &[Row<'_>], rows: &[usize], name: &str, is_array: bool) -> Versions<Option<String>> {
    let describe = |change: &Override| {
        let value = if change.reference().is_null() { change.value().into() } else { change.reference().to_string() };
        let below = change.path().strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'));
        let part =
            below.map(|rest| rest.trim_start_matches(".Array").trim_start_matches(".data").trim_start_matches('.'));
        match part.map_or_else(|| change.short_path(), String::from).as_str() {
            "" => value,
            part => format!("{part}: {value}"),
        }
    };
    let is_shown = |row: &&Row<'_>| !is_array || !both(same)(&row.ours, &row.theirs);
    let mut texts: Versions<Vec<String>> = Versions::default();
    for row in rows.iter().map(|&row| &values[row]).filter(is_shown).take(8) {
        texts.as_mut().zip(*row).map(|(texts, change)| texts.extend(change.map(describe)));
    }
    texts.map(|texts| Some(texts.join(", ")).filter(|_| !texts.is_empty()))
}

fn is_respelt(a: Field<'_>, b: Field<'_>) -> bool {
    a.raw() != b.raw() && Override::read(a).zip(Override::read(b)).is_some_and(|(a, b)| same(&a, &b))
}

fn is_changed(row: &Row<'_>) -> bool {
    Side::BOTH.iter().any(|&side| !both(near)(&row.base, &row[side]))
}

fn are_alike(test: fn(&Override, &Override) -> bool, values: &[Row<'_>], rows: &[usize], a: usize, b: usize) -> bool {
    rows.iter().map(|&row| values[row].all()).all(|row| both(test)(&row[a], &row[b]))
}

fn agreed_by(test: fn(&Override, &Override) -> bool, values: &[Row<'_>], rows: &[usize]) -> Option<Side> {
    Versions::POSITIONS.agreed(|&a, &b| are_alike(test, values, rows, a, b))
}

/// The side to take for all of `rows`, if the two do not really disagree.
fn agreed(values: &[Row<'_>], rows: &[usize]) -> Option<Side> {
    agreed_by(same, values, rows)
        .or_else(|| {
            are_alike(near, values, rows, Versions::POSITIONS.ours, Versions::POSITIONS.base).then_some(Side::Theirs)
        })
        .or_else(|| agreed_by(near, values, rows))
}

fn any<'o>(row: &Row<'o>) -> Option<&'o Override> {
    row.all().into_iter().flatten().next()
}

/// Groups `rows` by target, and by the start of their path that `start` gives. It leaves out those that get none.
fn grouped<'o>(values: &[Row<'o>], rows: &[usize], start: impl Fn(&'o str) -> Option<&'o str>) -> Vec<Node<'o>> {
    let (mut nodes, mut known): (Vec<Node<'o>>, HashMap<_, usize>) = Default::default();
    for (row, change) in rows.iter().filter_map(|&row| Some((row, any(&values[row])?))) {
        let (target, Some(path)) = (change.target(), start(change.path())) else { continue };
        let at = *known.entry((target, path)).or_insert(nodes.len());
        if at == nodes.len() {
            nodes.push(Node { target, path, rows: Vec::new() });
        }
        nodes[at].rows.push(row);
    }
    nodes
}

/// What stands between the name of an array and its size or an element.
const ARRAY: &str = ".Array.";

impl<'o> Node<'o> {
    fn key(&self) -> &'o str {
        self.path.rsplit('.').next().unwrap_or(self.path)
    }

    fn is_array(&self, values: &[Row<'o>]) -> bool {
        self.rows
            .iter()
            .filter_map(|&row| any(&values[row]))
            .all(|change| change.path()[self.path.len()..].starts_with(ARRAY))
    }

    /// The fields of a struct, or the size and elements of an array.
    fn children(&self, values: &[Row<'o>]) -> Vec<Self> {
        grouped(values, &self.rows, |path| {
            let rest = Some(&path[self.path.len()..]).filter(|rest| !rest.is_empty())?;
            let name = rest.strip_prefix(ARRAY).or(rest.strip_prefix('.')).unwrap_or(rest);
            Some(&path[..path.len() - name.len() + name.find('.').unwrap_or(name.len())])
        })
    }
}
