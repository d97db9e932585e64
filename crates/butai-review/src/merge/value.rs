//! Merging one value of an object that both sides changed.

use butai_scene::{ObjectId, PropertyPath, Step};
use butai_unity::schema::{Link, Meaning, Schema, field, infer};
use butai_unity::{Field, FieldKind, values};

use super::conflict::{Conflict, ConflictKind, Referee};
use super::plan::Plan;
use super::rows::{Rows, Three};
use super::sides::both;
use super::text::{Piece, Texts};
use super::{Side, order};

/// The state of merging one object. Maps, lists and overrides each add their methods in a file of their own.
pub(super) struct Merger<'m, 'c, 'a> {
    pub texts: Texts<'a>,
    pub plan: &'m Plan,
    pub referee: &'m mut Referee<'c>,
    pub object: ObjectId,
    pub class_id: u32,
    pub schema: Schema<'a>,
    /// The side that alone has the object, whose version then stands for all three.
    pub only_in: Option<Side>,
    pub path: PropertyPath,
    /// The side whose derived fields to take where both changed them.
    pub derived: Side,
}

impl<'a> Merger<'_, '_, 'a> {
    /// The merged entry, or `None` if the result does not have it.
    pub fn entry(&mut self, step: Step, value: Three<'a>) -> Option<Piece<'a>> {
        let unchanged = value.agreed(both(|a: Field<'_>, b| a.raw() == b.raw()));
        if let Some(side) = unchanged.filter(|_| !self.is_planned(value)) {
            return take(side, value);
        }
        self.path.push(step);
        let merged = self.changed(value, unchanged);
        self.path.pop();
        merged
    }

    /// Whether the plan has a say in this value, so that it cannot simply be taken from a side.
    pub fn is_planned(&self, value: Three<'a>) -> bool {
        let is_within = |field: Field<'_>, keys: &[&str]| {
            field.key().is_some_and(|key| key == field::MODIFICATION || keys.contains(&&*key))
        };
        let is_parent = |field| is_within(field, &[field::PARENT, field::INSTANCE_PARENT]);
        let is_removal = |field| is_within(field, &[field::REMOVED_COMPONENTS, field::REMOVED_OBJECTS]);
        !self.plan.is_empty()
            && value.present().any(|field| {
                (self.plan.placed.contains_key(&self.object) && is_parent(field))
                    || (self.plan.kept_inside.contains_key(&self.object) && is_removal(field))
                    || (self.class_id == butai_unity::class::SCENE_ROOTS && field.kind() == FieldKind::List)
                    || values::local_targets(field).any(|id| self.plan.concerns(id))
            })
    }

    fn changed(&mut self, value: Three<'a>, unchanged: Option<Side>) -> Option<Piece<'a>> {
        let placed = self.plan.placed.get(&self.object).filter(|_| self.meaning() == Some(Meaning::Link(Link::Parent)));
        if let Some(&side) = placed {
            return take(side, value);
        }
        let agreed = unchanged.or_else(|| value.agreed(both(values::identical)));
        let is_whole =
            value.ours.is_none() || value.theirs.is_none() || value.present().any(|it| it.reference().is_some());
        if let Some(side) = agreed.filter(|_| is_whole || !self.is_planned(value)) {
            return take(self.plan.steer(side, value), value);
        }
        let kind = value.present().map(Field::kind).next()?;
        match kind {
            _ if is_whole || value.present().any(|it| it.kind() != kind) => self.single(value),
            FieldKind::Scalar => self.single(value),
            FieldKind::Map if self.is_derived() || self.is_rotation(value) => self.single(value),
            FieldKind::Map => self.map(value, Side::Ours),
            FieldKind::List => self.list(value),
        }
    }

    /// Merges a value that has no parts to combine.
    pub fn single(&mut self, value: Three<'a>) -> Option<Piece<'a>> {
        let side = self.side_of(value);
        take(self.plan.steer(side, value), value)
    }

    pub fn side_of(&mut self, value: Three<'a>) -> Side {
        let same_target = |a: Field<'_>, b: Field<'_>| {
            values::identical(a, b) || a.reference().is_some_and(|it| b.reference() == Some(it))
        };
        let exactly = value.agreed(both(values::identical)).or_else(|| value.agreed(both(same_target)));
        let nearly = || {
            let path = self.path.to_string();
            let near = both(|a, b| values::equivalent(self.schema, &path, a, b));
            // Both may have rounded, and one of them changed it too.
            let theirs = near(&value.ours, &value.base).then_some(Side::Theirs);
            theirs.or_else(|| value.agreed(near)).filter(|_| !self.is_in_list())
        };
        let newer = || {
            let is_version = self.meaning() == Some(Meaning::Version)
                && self.schema.is_bookkeeping(&self.path.to_string())
                && !self.is_in_list();
            let version = |side| value[side].and_then(Field::parse::<u32>);
            is_version.then(|| if version(Side::Theirs) > version(Side::Ours) { Side::Theirs } else { Side::Ours })
        };
        let settled = exactly.or_else(|| self.is_derived().then_some(self.derived)).or_else(nearly).or_else(newer);
        settled.unwrap_or_else(|| self.ask(ConflictKind::Value, value))
    }

    pub fn ask(&mut self, kind: ConflictKind, value: Three<'a>) -> Side {
        self.referee.ask(Conflict::new(kind, self.object, self.path.to_string(), value.map(|it| it.map(values::shown))))
    }

    fn meaning(&self) -> Option<Meaning> {
        self.schema.meaning(&self.path.to_string())
    }

    /// A quaternion is known by its name, or by having unit length in every version.
    fn is_rotation(&self, value: Three<'_>) -> bool {
        value.present().all(infer::is_unit_quaternion)
            || (value.present().any(|field| field.field("w").is_some())
                && self.schema.is_rotation(&self.path.to_string()))
    }

    fn is_in_list(&self) -> bool {
        self.path.steps().iter().any(|step| matches!(step, Step::Index(_)))
    }

    fn is_derived(&self) -> bool {
        matches!(self.path.steps(), [Step::Key(key, _)] if self.schema.is_derived(key))
    }

    /// The entry of `parent` with one piece for each row that stays, and any further pieces after them. Unless the
    /// order `matters`, ours wins where the two contradict each other.
    pub fn assemble(
        &mut self,
        parent: Three<'a>,
        frame: Side,
        rows: &Rows<Field<'a>>,
        mut pieces: Vec<Option<Piece<'a>>>,
        matters: bool,
    ) -> Option<Piece<'a>> {
        let further = pieces.split_off(rows.rows.len()).into_iter().flatten().map(|piece| (None, piece));
        let kept: Vec<_> = pieces.iter().map(Option::is_some).collect();
        let order = order::merge(&rows.orders, &kept).unwrap_or_else(|| {
            let leader = if matters { self.ask(ConflictKind::Order, parent) } else { Side::Ours };
            order::led_by(&rows.orders, &kept, leader)
        });
        let children: Vec<_> = order
            .into_iter()
            .filter_map(|row| Some((rows.rows[row].ours, pieces[row].take()?)))
            .chain(further)
            .collect();
        self.texts.join(parent, frame, &children)
    }
}

pub(super) fn take(side: Side, value: Three<'_>) -> Option<Piece<'_>> {
    value[side].map(Piece::Taken)
}
