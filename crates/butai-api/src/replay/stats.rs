//! The motion in many recordings.

use std::path::{Path, PathBuf};

use butai_replay::{Labels, ObjectStats, Recording};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Totals, damage, problem, shapes};
use crate::{Call, Error, Problem, Request, Result};

/// Measures each object's path and top speed, and finds its gaps, jumps and frozen tracking.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Stats {
    /// The recordings.
    pub files: Vec<PathBuf>,
}

/// The motion in each recording.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// Those that could be read, in the order given.
    pub recordings: Vec<Motion>,
    /// Why the others could not.
    pub unread: Vec<Problem>,
    /// The damage that was found.
    pub warnings: Vec<Problem>,
}

/// The motion in one recording.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Motion {
    /// As it was given.
    pub file: PathBuf,
    /// Its size.
    pub totals: Totals,
    /// Its names and notes.
    pub labels: Labels,
    /// What was measured.
    pub stats: butai_replay::Stats,
}

fn measure(file: &Path, path: &Path) -> butai_replay::Result<(Motion, Vec<Error>)> {
    let mut recording = Recording::open(path)?;
    let (stats, labels) = (recording.stats()?, recording.labels()?);
    Ok((Motion { file: file.into(), totals: Totals::of(&recording), labels, stats }, damage(file, &recording)))
}

impl Request for Stats {
    type Response = Measured;

    fn answer(&self, call: &mut Call<'_>) -> Result<Measured> {
        let (paths, progress) = (Vec::from_iter(self.files.iter().map(|it| call.path(it))), &call.options().progress);
        let all = self.files.par_iter().zip(paths).map(|(file, path)| {
            progress.require_wanted()?;
            Ok(measure(file, &path).map_err(|error| problem(file, &error)))
        });
        let (mut recordings, mut unread, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for one in all.collect::<Result<Vec<_>>>()? {
            match one {
                Ok((motion, damage)) => {
                    recordings.push(motion);
                    warnings.extend(damage);
                }
                Err(error) => unread.push(error),
            }
        }
        if recordings.is_empty() && !unread.is_empty() {
            return Err(unread.swap_remove(0));
        }
        call.notices.warn_of_all(&unread);
        call.notices.warn_of_all(&warnings);
        Ok(Measured { recordings, unread: Problem::list(&unread), warnings: Problem::list(&warnings) })
    }
}

impl Serialize for Motion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let spans = |spans: &[[f64; 2]]| {
            spans.iter().map(|[start, end]| json!({"start": start, "end": end})).collect::<Value>()
        };
        let object = |it: &ObjectStats| {
            let jumps: Value = it.jumps.iter().map(|it| json!({"time": it.time, "metres": it.metres})).collect();
            shapes::joined(
                shapes::label(&self.labels, it.id),
                json!({
                    "start": it.span[0], "end": it.span[1], "metres": it.metres, "top_speed": it.top_speed,
                    "top_speed_time": it.top_speed_time, "gaps": spans(&it.gaps), "jumps": jumps, "frozen": spans(&it.frozen),
                }),
            )
        };
        let Totals { start, end, duration, frames, .. } = self.totals;
        let fields = json!({
            "file": self.file.to_string_lossy(), "start": start, "end": end, "duration": duration, "frames": frames,
            "rate": self.stats.rate, "scene": self.labels.scene, "notes": self.labels.notes, "gaps": spans(&self.stats.gaps),
            "objects": self.stats.objects.iter().map(object).collect::<Value>(),
        });
        fields.serialize(serializer)
    }
}
