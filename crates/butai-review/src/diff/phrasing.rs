//! Telling the edits within one listener, condition or key as a change of the whole.
//!
//! A new target and method of a listener are four changes of its fields. The first then reads `Door.Open() →
//! Bell.Ring()`, and the others are folded into it. A change that the phrase would not show keeps its own line.

use butai_scene::{Edit, Properties, PropertiesBuilder, Property, Shape, Step};
use butai_unity::objects::phrases::{Phrase, curve_name, is_curve_list, short_path};
use butai_unity::values::join;
use foldhash::HashMap;

use super::Difference;
use super::properties::Edited;
use super::trail::{Spelling, Trail};

/// The struct that the latest edits lie in.
struct Unit<'v> {
    phrase: Phrase,
    path: Spelling,
    value: Property<'v>,
    /// The old values, by the steps from the struct to each.
    was: HashMap<&'v [Step], Property<'v>>,
}

pub(super) struct Phrasing<'e, 'v> {
    edited: &'e Edited<'e>,
    unit: Option<Unit<'v>>,
    /// The name and the path of the clip's curve that the latest edits lie in.
    curve: Option<(String, String)>,
    /// Where their changes begin.
    start: usize,
}

impl<'e, 'v> Phrasing<'e, 'v> {
    pub fn new(edited: &'e Edited<'e>, start: usize) -> Self {
        Self { edited, unit: None, curve: None, start }
    }

    /// To be called before the changes for `edits`, at the end of `trail`, are added to `out`.
    pub fn enter(&mut self, trail: &Trail<'v>, edits: &[&'v Edit], out: &mut [Difference]) {
        let levels = trail.levels();
        let short = |depth: usize| {
            let value = levels[depth].value?;
            Some((depth, self.edited.readers[1].phrase(value).filter(|phrase| phrase.is_short())?, value))
        };
        let found = (1..levels.len()).find_map(short);
        if found.zip(self.unit.as_ref()).is_none_or(|((depth, ..), unit)| unit.path.exact != levels[depth].path.exact) {
            self.finish(out);
            self.unit = found.map(|(depth, phrase, value)| Unit {
                phrase,
                path: levels[depth].path.clone(),
                value,
                was: HashMap::default(),
            });
            self.curve = levels.get(2).and_then(|row| {
                Some((self.edited.curve_label(1, &levels[1].path.exact, row.value?)?, row.path.exact.clone()))
            });
        }
        if let (Some((depth, ..)), Some(unit)) = (found, &mut self.unit) {
            for edit in edits {
                if let Edit::Set(path, old, _) = edit {
                    unit.was.insert(&path.steps()[depth..], old.get());
                }
            }
        }
    }

    /// To be called after the last change.
    pub fn finish(&mut self, out: &mut [Difference]) {
        let start = std::mem::replace(&mut self.start, out.len());
        let changes = &mut out[start..];
        let label = |exact: &str| {
            let (curve, row) = self.curve.as_ref()?;
            let rest = exact.strip_prefix(row)?.trim_start_matches(".curve").trim_start_matches(".m_Curve");
            Some(
                rest.split_once(']')
                    .map_or_else(|| format!("{curve}{rest}"), |(_, rest)| format!("{curve}, key{rest}")),
            )
        };
        for change in changes.iter_mut().filter(|_| self.curve.is_some()) {
            change.label = change.property_path.as_deref().and_then(label);
        }
        let Some(unit) = self.unit.take() else { return };
        let (old, readers) = (reverted(&unit), &self.edited.readers);
        let Some(old) = old.fields().next() else { return };
        let phrases = [readers[0].value(&unit.path.exact, old), readers[1].value(&unit.path.exact, unit.value)];
        let is_told = |change: &Difference| {
            let rest = change.property_path.as_deref().and_then(|path| path.strip_prefix(&unit.path.exact));
            unit.phrase.tells(rest.unwrap_or_default().trim_start_matches('.').split('.').next().unwrap_or_default())
        };
        let is_key = unit.phrase == Phrase::Key;
        let is_edit = |change: &Difference| change.noise.is_none() && change.old.is_some() && change.new.is_some();
        let has_tangents = is_key && changes.iter().any(|change| is_edit(change) && !is_told(change));
        let is_shown = phrases[0] != phrases[1] && changes.iter().any(|change| is_edit(change) && is_told(change));
        let mut told = changes.iter_mut().filter(|change| is_edit(change) && (is_key || is_told(change)));
        let Some(first) = told.next().filter(|_| is_shown || is_key) else { return };
        let whole = label(&unit.path.exact).unwrap_or_else(|| join(&first.component, &short_path(&unit.path.keyed)));
        if is_shown {
            (first.label, first.friendly, first.sort) = (Some(whole), Some(phrases), None);
            first.aside = has_tangents.then(|| "and its tangents".into());
        } else {
            (first.label, first.is_terse) = (Some(format!("{whole} {}: tangents", phrases[1])), true);
        }
        told.for_each(|change| change.is_folded = true);
    }
}

/// The struct as it was, as the only field.
fn reverted(unit: &Unit<'_>) -> Properties {
    fn copy(value: Property<'_>, steps: &mut Vec<Step>, unit: &Unit<'_>, builder: &mut PropertiesBuilder) {
        let key = value.key().unwrap_or_default();
        match unit.was.get(&steps[..]) {
            None if value.shape() == Shape::Map => builder.open_map(key, 0),
            old => return builder.copy(key, old.copied().unwrap_or(value)),
        }
        for part in value.children() {
            steps.push(Step::Key(part.key().unwrap_or_default().into(), 0));
            copy(part, steps, unit, builder);
            steps.pop();
        }
        builder.close();
    }
    let mut builder = PropertiesBuilder::new(unit.value.origin().shared_file());
    builder.start(0);
    copy(unit.value, &mut Vec::new(), unit, &mut builder);
    builder.finish()
}

impl Edited<'_> {
    /// Such as `curve position of Arm`, if `row` is an item of one of a clip's lists of curves.
    pub fn curve_label(&self, side: usize, list: &str, row: Property<'_>) -> Option<String> {
        let is_curve = self.class == "AnimationClip" && is_curve_list(list) && row.field("curve").is_some();
        is_curve.then(|| format!("curve {}", curve_name(list, row, &|key, value| self.readers[side].value(key, value))))
    }
}
