//! Merging the objects of a file.

use std::borrow::Cow;

use butai_scene::{ObjectId, PropertyPath};
use butai_unity::objects::Instance;
use butai_unity::schema::{Schema, field};
use butai_unity::{Document, FileRef, Limits, RawObject, ReadError, class, values};
use foldhash::HashMap;

use super::conflict::{Conflict, ConflictKind, Referee};
use super::inputs::Inputs;
use super::plan::Plan;
use super::rows::{Rows, Three};
use super::sides::both;
use super::text::Texts;
use super::value::Merger;
use super::{Side, Versions, order, overrides};

type Objects<'a> = Versions<Option<RawObject<'a>>>;

struct Pass<'p, 'c> {
    inputs: &'p Inputs,
    plan: Plan,
    referee: &'p mut Referee<'c>,
    undisputed: &'p mut Undisputed,
}

/// The objects that were combined with no question and no plan, and so are the same in the next pass without one.
pub(super) type Undisputed = HashMap<ObjectId, Vec<u8>>;

/// The merged file.
pub(super) fn merge(
    inputs: &Inputs,
    referee: &mut Referee<'_>,
    undisputed: &mut Undisputed,
    limits: Limits,
) -> Result<Document, ReadError> {
    let mut pass = Pass { inputs, plan: Plan::make(inputs, referee), referee, undisputed };
    let rows = Rows::by_key(inputs.files.as_ref().map(|file| file.objects().map(|object| (object.id(), object))));
    let texts: Vec<_> = rows.rows.iter().map(|&objects| pass.object(objects)).collect::<Result<_, _>>()?;

    let kept: Vec<_> = texts.iter().map(Option::is_some).collect();
    let mut order = order::merge(&rows.orders, &kept).unwrap_or_else(|| order::led_by(&rows.orders, &kept, Side::Ours));
    // Unity keeps a scene sorted by id, and would move additions on its next save.
    if Side::BOTH.iter().all(|&side| inputs.files[side].objects().is_sorted_by_key(RawObject::id)) {
        order.sort_by_key(|&row| rows.rows[row].ours.or(rows.rows[row].theirs).map(RawObject::id));
    }
    let ours = &inputs.files.ours;
    let mut text = Vec::with_capacity(ours.bytes().len().max(inputs.files.theirs.bytes().len()) + 4096);
    text.extend_from_slice(
        &ours.bytes()[..ours.objects().next().map_or(ours.bytes().len(), |first| first.span().start)],
    );
    order.into_iter().filter_map(|row| texts[row].as_deref()).for_each(|object| text.extend_from_slice(object));
    let mut merged = Document::parse_with(text, limits)?;
    retarget(&mut merged, &pass.plan)?;
    Ok(merged)
}

impl<'p> Pass<'p, '_> {
    /// Whether no side has touched the object, and the plan has no say in it. Most are so, and need one parse of three.
    fn is_outside_plan(&self, objects: Objects<'_>) -> Result<bool, ReadError> {
        let is_untouched =
            |own: &RawObject<'_>| objects.all().iter().all(|other| other.map(RawObject::raw) == Some(own.raw()));
        let Some(object) = objects.ours.filter(is_untouched) else { return Ok(false) };
        let (plan, id) = (&self.plan, object.id());
        Ok(object.class_id() != class::SCENE_ROOTS
            && !plan.placed.contains_key(&id)
            && !plan.kept_inside.contains_key(&id)
            && !values::local_targets(object.parse()?.root()).any(|target| plan.concerns(target)))
    }

    fn object(&mut self, objects: Objects<'p>) -> Result<Option<Cow<'p, [u8]>>, ReadError> {
        let Some(id) =
            objects.ours.or(objects.theirs).map(RawObject::id).filter(|id| !self.plan.dropped.contains_key(id))
        else {
            return Ok(None);
        };
        let take = |side: Side| Ok(objects[side].map(|object| object.raw().into()));
        if let Some(&side) = self.plan.whole.get(&id) {
            return take(side);
        }
        let only_in = Side::BOTH.into_iter().find(|side| objects[side.other()].is_none());
        if only_in.is_some() && objects.base.is_some() && !self.plan.revived.contains(&id) {
            return Ok(None);
        }
        let agreed = only_in.or_else(|| objects.map(|it| it.map(RawObject::raw)).agreed(PartialEq::eq));
        if let Some(side) = agreed.filter(|_| self.plan.is_empty()) {
            return take(side);
        }
        if let Some(side) = agreed
            && self.is_outside_plan(objects)?
        {
            return take(side);
        }
        if let Some(text) = self.undisputed.remove(&id).filter(|_| self.plan.is_empty()) {
            return Ok(Some(text.into()));
        }

        let objects = only_in.map_or(objects, |side| objects.map(|_| objects[side]));
        let trees = objects.map(|object| object.map(RawObject::parse).transpose()).transpose()?;
        let fields = trees.as_ref().map(|tree| tree.as_ref().map(|tree| tree.root()));
        if agreed.is_none() && !can_combine(objects, fields) {
            let side = fields.agreed(both(values::identical)).filter(|_| has_one_header(objects));
            let values = objects.map(|it| it.map(|it| format!("{}, line {}", it.class(), it.line())));
            return take(side.unwrap_or_else(|| self.referee.ask(Conflict::new(ConflictKind::Object, id, "", values))));
        }

        let files = self.inputs.files.as_ref().map(Document::bytes);
        let texts =
            Texts { files: only_in.map_or(files, |side| files.map(|_| files[side])), newline: self.inputs.newline() };
        // An upgrade renames a class, and the frame holds the name.
        let frame =
            objects.map(|it| it.map(|it| (it.class(), it.class_id()))).agreed(PartialEq::eq).unwrap_or(Side::Ours);
        let (Some(object), Some(root)) = (objects[frame], fields[frame]) else { return take(Side::Ours) };
        let schema = Schema::of_object(object);
        let turned =
            fields.field(field::ROTATION).agreed(both(|a, b| values::equivalent(schema, field::ROTATION, a, b)));
        let (derived, asked) = (turned.unwrap_or(self.referee.side), self.referee.asked);
        let (plan, class_id, path) = (&self.plan, object.class_id(), PropertyPath::default());
        let mut merger =
            Merger { texts, plan, referee: self.referee, object: id, class_id, schema, only_in, path, derived };
        let is_planned = merger.is_planned(fields)
            || plan.placed.contains_key(&id)
            || plan.kept_inside.contains_key(&id)
            || class_id == class::SCENE_ROOTS;
        if let Some(side) = agreed.filter(|_| !is_planned) {
            return take(side);
        }
        let Some(piece) = merger.map(fields, frame) else { return take(frame) };
        let mut text = texts.files[frame][object.span().start..root.entry_span().start].to_vec();
        texts.write(&piece, 0, &mut text);
        text.extend_from_slice(&texts.files[frame][root.entry_span().end..object.span().end]);
        if plan.is_empty() && !is_planned && turned.is_some() && self.referee.asked == asked {
            self.undisputed.insert(id, text.clone());
        }
        Ok(Some(text.into()))
    }
}

fn has_one_header(objects: Objects<'_>) -> bool {
    let headers = objects.map(|it| it.map(|it| (it.class_id(), it.is_stripped())));
    headers.ours == headers.theirs
}

/// Fields mean something else once an object has another class, or an instance another source.
fn can_combine(objects: Objects<'_>, fields: Three<'_>) -> bool {
    let instances = fields.map(|fields| fields.map(Instance::of));
    let source = instances.map(|instance| instance?.source()?.asset());
    let lists = instances.map(|instance| instance?.override_list());
    let is_stranded = |side: Side| {
        let has_edits =
            lists.base.zip(lists[side]).is_some_and(|(before, after)| !overrides::edited(before, after).is_empty());
        source[side.other()] != source[side] && source[side] == source.base && has_edits
    };
    has_one_header(objects) && !Side::BOTH.into_iter().any(is_stranded)
}

/// Points what still names a dropped object at its replacement, or at nothing.
fn retarget(merged: &mut Document, plan: &Plan) -> Result<(), ReadError> {
    let mut edits = Vec::new();
    for object in merged.objects().filter(|_| !plan.dropped.is_empty()) {
        let tree = object.parse()?;
        for field in tree.root().descendants() {
            if let Some(replacement) = field.reference().and_then(|it| plan.dropped.get(&it.local_target()?)) {
                edits.push(field.set_reference(replacement.map_or(FileRef::NULL, FileRef::local)));
            }
        }
    }
    if edits.is_empty() { Ok(()) } else { merged.apply(edits).map(drop) }
}
