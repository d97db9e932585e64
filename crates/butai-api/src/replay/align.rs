//! Where the recordings of two machines part.

use std::path::PathBuf;

use butai_replay::{Aligned, Alignment, Id, Labels, PairedBy};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{open, parse_id, shapes, warn_of_damage, which_failed};
use crate::{Call, Request, Result};

/// Finds the offset and drift between two recordings' clocks, pairs their objects, and lists where those part.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Align {
    /// One recording, in whose time the answer is.
    pub first: PathBuf,
    /// The other.
    pub second: PathBuf,
    /// The seconds to add to the first's times, if that is known.
    pub offset: Option<f64>,
    /// Ids of the first, each with its id in the second. Others are paired by name or motion.
    #[serde(default)]
    pub pairs: Vec<(String, String)>,
    /// How far apart positions may be. Without it, that is taken from the recordings.
    pub metres: Option<f64>,
    /// How far apart rotations may be, likewise.
    pub degrees: Option<f64>,
}

/// How two recordings compare on one clock.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parted {
    /// `None` if no clock was found.
    pub aligned: Option<Aligned>,
    /// Those of each recording.
    pub labels: [Labels; 2],
    /// How long each runs, of which only a part may have been compared.
    pub durations: [f64; 2],
}

impl Parted {
    /// Whether any object was compared.
    pub fn is_compared(&self) -> bool {
        self.aligned.as_ref().is_some_and(|it| !it.pairs.is_empty())
    }

    /// Whether objects were compared and agree throughout, and none is without a partner.
    pub fn is_same(&self) -> bool {
        let agrees =
            |it: &Aligned| it.spans.is_empty() && it.absences.is_empty() && it.unpaired.iter().all(Vec::is_empty);
        self.is_compared() && self.aligned.as_ref().is_some_and(agrees)
    }

    /// What either recording calls a pair.
    pub fn name(&self, ids: [Id; 2]) -> Option<&str> {
        self.labels[0].name_of(ids[0]).or_else(|| self.labels[1].name_of(ids[1]))
    }
}

impl Request for Align {
    type Response = Parted;

    fn answer(&self, call: &mut Call<'_>) -> Result<Parted> {
        let (mut first, mut second) = (open(call, &self.first)?, open(call, &self.second)?);
        let mut alignment = Alignment::default();
        (alignment.offset, alignment.metres, alignment.degrees) = (self.offset, self.metres, self.degrees);
        alignment.pairs = self.pairs.iter().map(|(a, b)| Ok([parse_id(a)?, parse_id(b)?])).collect::<Result<_>>()?;
        let durations = [&first, &second].map(|it| it.end() - it.start());
        let mut read = || {
            Ok(Parted {
                aligned: first.align(&mut second, &alignment)?,
                labels: [first.labels()?, second.labels()?],
                durations,
            })
        };
        let parted = read().map_err(|error| which_failed(call, &[&self.first, &self.second], &error))?;
        warn_of_damage(call, &self.first, &first);
        warn_of_damage(call, &self.second, &second);
        if let Some(aligned) = &parted.aligned {
            for [a, b] in alignment.pairs.iter().filter(|ids| aligned.pairs.iter().all(|it| it.ids != **ids)) {
                call.notices
                    .warn(format_args!("the pair {a}={b} was never compared: an id is wrong, or no frame has both"));
            }
            if aligned.is_ambiguous {
                call.notices.warn("the motion repeats, so other offsets fit as well; --offset chooses one");
            }
        }
        Ok(parted)
    }
}

/// How a pair was found, in a word.
#[doc(hidden)]
pub fn paired_by(by: PairedBy) -> &'static str {
    match by {
        PairedBy::Map => "map",
        PairedBy::Name => "name",
        PairedBy::Id => "id",
        _ => "motion",
    }
}

impl Serialize for Parted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = json!({"same": self.is_same(), "compared": self.is_compared(), "offset": null, "spans": []});
        let Some(aligned) = &self.aligned else { return fields.serialize(serializer) };
        let about = |ids: [Id; 2], more| {
            shapes::joined(
                json!({"id": ids[0].to_string(), "second_id": ids[1].to_string(), "name": self.name(ids)}),
                more,
            )
        };
        let amounts =
            |[metres, degrees]: [f64; 2]| json!({"metres": shapes::number(metres), "degrees": shapes::number(degrees)});
        let spans = aligned.spans.iter().map(|it| {
            about(it.ids, shapes::joined(json!({"start": it.start, "end": it.end}), amounts([it.metres, it.degrees])))
        });
        let absences = aligned.absences.iter().map(|it| {
            about(
                it.ids,
                json!({"start": it.start, "end": it.end, "only_in": if it.is_in_first { "first" } else { "second" }}),
            )
        });
        let pairs = aligned.pairs.iter().map(|it| about(it.ids, json!({"by": paired_by(it.by), "frames": it.frames})));
        let [first, second] = aligned.unpaired.each_ref().map(|ids| ids.iter().map(Id::to_string).collect::<Value>());
        fields = shapes::joined(
            fields,
            json!({
                "offset": aligned.clock.offset, "spans": spans.collect::<Value>(), "absences": absences.collect::<Value>(),
                "omitted": aligned.omitted, "drift": aligned.clock.drift, "ambiguous": aligned.is_ambiguous, "seconds": aligned.seconds,
                "durations": self.durations,
                "typical": amounts(aligned.typical), "thresholds": amounts(aligned.thresholds),
                "pairs": pairs.collect::<Value>(), "unpaired": {"first": first, "second": second},
            }),
        );
        fields.serialize(serializer)
    }
}
