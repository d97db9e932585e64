//! Vectors, colours and rotations, whose parts change as one.

use butai_scene::Edit;
use butai_unity::noise::is_same_rotation;
use butai_unity::schema::{Meaning, Schema};

use super::properties::Edited;
use super::trail::Level;
use super::{Difference, Kind, Noise};

/// The keys of their parts, in order.
pub(super) const PARTS: [&str; 8] = ["x", "y", "z", "w", "r", "g", "b", "a"];

/// The text of each of the [`PARTS`] that there is.
type Parts<'a> = [Option<&'a str>; 8];

impl Edited<'_> {
    /// One change for all `edits` of `level`, if that is a rotation, or several parts of a vector change.
    pub fn vector(&self, level: &Level<'_>, edits: &[&Edit]) -> Option<Difference> {
        let slot = |key: Option<&str>| PARTS.iter().position(|part| Some(*part) == key);
        let mut new = Parts::default();
        for part in &level.entries {
            new[slot(part.key())?] = Some(part.text()?);
        }
        let mut old = new;
        for edit in edits {
            match edit {
                Edit::Set(_, was, _) | Edit::Remove(_, _, was) => old[slot(was.get().key())?] = Some(was.get().text()?),
                Edit::Insert(_, _, part) => old[slot(part.get().key())?] = None,
                _ => return None,
            }
        }
        // Overrides may give only some parts of a rotation.
        let (schema, path) = (Schema::of(self.class), &level.path.exact);
        let is_rotation =
            schema.meaning(path) == Some(Meaning::Rotation) || (new[3].is_some() && schema.is_rotation(path));
        if level.path.exact.is_empty() || (edits.len() < 2 && !is_rotation) {
            return None;
        }

        let noise_of = |at: usize| {
            let path = level.path.key(PARTS[at]);
            let rounding = old[at].zip(new[at]).and_then(|(a, b)| self.rules().changed(self.site(&path), a, b));
            rounding.or_else(|| self.noise_at(&path))
        };
        let verdicts: Vec<_> = (0..PARTS.len()).filter(|&at| old[at] != new[at]).map(noise_of).collect();
        let real = verdicts.iter().filter(|it| it.is_none()).count();
        if real == 1 && !is_rotation {
            return None;
        }
        let turn = quaternion(old).zip(quaternion(new)).filter(|_| is_rotation);
        let is_still = turn.is_some_and(|(a, b)| is_same_rotation(a, b));
        let noise = if real == 0 { *verdicts.first()? } else { is_still.then_some(Noise::Rounding) };
        let is_whole = old.iter().zip(new).all(|(a, b)| a.is_some() == b.is_some()) && new.iter().flatten().count() > 1;
        let tuples = (is_whole && (new[0].and(new[1]).or(new[4].and(new[5]).and(new[6])).is_some())).then(|| {
            [old, new].map(|parts| format!("({})", parts.into_iter().flatten().collect::<Vec<_>>().join(", ")))
        });
        let angles = turn.map(|(a, b)| [angles(a), angles(b)]).filter(|[a, b]| a != b);
        let whole = self.at(Kind::Changed, level.path.clone());
        Some(Difference { old: Some(spell(old)), new: Some(spell(new)), friendly: angles.or(tuples), noise, ..whole })
    }
}

fn spell(parts: Parts<'_>) -> String {
    let present: Vec<_> = PARTS.iter().zip(parts).filter_map(|(key, text)| Some(format!("{key}: {}", text?))).collect();
    format!("{{{}}}", present.join(", "))
}

fn quaternion(parts: Parts<'_>) -> Option<[f64; 4]> {
    let number = |at: usize| parts[at]?.parse().ok().filter(|it: &f64| it.is_finite());
    Some([number(0)?, number(1)?, number(2)?, number(3)?])
}

/// The angles that Unity's inspector shows: it turns about z, then x, then y.
pub(super) fn angles([x, y, z, w]: [f64; 4]) -> String {
    let square = (x * x + y * y + z * z + w * w).max(f64::MIN_POSITIVE);
    let sine = (2.0 * (w * x - y * z) / square).clamp(-1.0, 1.0);
    let (yaw, roll) = match sine.abs() > 1.0 - 1e-9 {
        true => ((2.0 * (w * y - x * z)).atan2(square - 2.0 * (y * y + z * z)), 0.0),
        false => (
            (2.0 * (w * y + x * z)).atan2(square - 2.0 * (x * x + y * y)),
            (2.0 * (w * z + x * y)).atan2(square - 2.0 * (x * x + z * z)),
        ),
    };
    // Adding zero turns -0 into 0.
    let [x, y, z] = [sine.asin(), yaw, roll].map(|angle| (angle.to_degrees() * 100.0).round() / 100.0 + 0.0);
    format!("({x}°, {y}°, {z}°)")
}
