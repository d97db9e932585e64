//! Where two recordings part.

use std::path::PathBuf;

use butai_replay::{Comparison, Difference, Divergence};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{open, shapes, warn_of_damage, which_failed, words};
use crate::{Call, Request, Result};

/// Finds the first moment and object at which two recordings part.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Compare {
    /// One recording.
    pub first: PathBuf,
    /// The other.
    pub second: PathBuf,
    /// How far apart positions may be. Without it: what the two precisions allow.
    pub metres: Option<f64>,
    /// How far apart rotations may be, likewise.
    pub degrees: Option<f64>,
    /// Leave out inputs, spawns, patches and markers.
    #[serde(default)]
    pub poses_only: bool,
}

/// How two recordings compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compared {
    /// The first difference, if there is one.
    pub divergence: Option<Divergence>,
    /// False if they share no moment.
    pub compared: bool,
}

impl Request for Compare {
    type Response = Compared;

    fn answer(&self, call: &mut Call<'_>) -> Result<Compared> {
        let (mut first, mut second) = (open(call, &self.first)?, open(call, &self.second)?);
        let mut comparison = Comparison::default();
        (comparison.metres, comparison.degrees, comparison.is_poses_only) =
            (self.metres, self.degrees, self.poses_only);
        let divergence = first
            .first_difference(&mut second, comparison)
            .map_err(|error| which_failed(call, &[&self.first, &self.second], &error))?;
        warn_of_damage(call, &self.first, &first);
        warn_of_damage(call, &self.second, &second);
        let have_items = first.summary().chunks > 0 && second.summary().chunks > 0;
        Ok(Compared {
            divergence,
            compared: have_items && first.start() <= second.end() && second.start() <= first.end(),
        })
    }
}

impl Serialize for Compared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let with_doubt =
            |fields| if self.compared { fields } else { shapes::joined(fields, json!({"compared": false})) };
        let Some(Divergence { time, object, difference, .. }) = &self.divergence else {
            return with_doubt(json!({"same": true})).serialize(serializer);
        };
        let [first, second] = match difference {
            Difference::Position(sides, _) | Difference::Scale(sides) => sides.map(|side| shapes::vector(&side)),
            Difference::Rotation(sides, _) => sides.map(|side| shapes::vector(&side)),
            Difference::Presence(sides) => sides.map(Value::from),
            Difference::Event(sides) => sides.each_ref().map(|side| side.as_ref().map_or(Value::Null, shapes::event)),
            Difference::Start(sides) | Difference::End(sides) => sides.map(Value::from),
            _ => Default::default(),
        };
        let (id, (kind, apart)) = (object.map(|id| id.to_string()), words::difference(difference));
        let mut fields = json!({"same": false, "time": time, "id": id, "kind": kind, "first": first, "second": second});
        apart.inspect(|&(amount, unit)| fields[unit] = shapes::number(amount));
        with_doubt(fields).serialize(serializer)
    }
}
