//! Making a recording from pose JSON, or from a part of another.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use butai_replay::{Labels, Recording, RelativeTo, Settings};
use serde::{Deserialize, Serialize};

use super::output::{blame, is_standard_output, keep_input, refuse_terminal, write};
use super::{Moment, Totals, open, parse_id, problem, warn_of_damage};
use crate::{Call, Error, ErrorKind, Problem, Request, Result};

/// Makes a recording from the pose JSON that Unity's `JsonUtility` writes.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Import {
    /// The JSON, under any extension.
    pub input: PathBuf,
    /// The recording to write.
    pub output: PathBuf,
    /// How closely poses are kept.
    #[serde(default)]
    pub precision: Precision,
    /// State that the poses are relative to each object's parent, and not to the world.
    #[serde(default)]
    pub local: bool,
    /// The names of objects, by id.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
    /// Their roles, by id: `head`, `left-hand` or `right-hand`.
    #[serde(default)]
    pub roles: BTreeMap<String, String>,
    /// The scene that was played.
    pub scene: Option<String>,
    /// Anything else, such as the build and the player.
    #[serde(default)]
    pub notes: BTreeMap<String, String>,
}

/// How closely poses are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Precision {
    /// Bit for bit.
    #[default]
    Exact,
    /// Within 0.1 mm and 0.01°.
    Fine,
    /// Within 1 mm and 0.1°.
    Coarse,
}

/// Cuts a part out of a recording. Its times and poses stay as they are.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Trim {
    /// The recording.
    pub input: PathBuf,
    /// The recording to write.
    pub output: PathBuf,
    /// The first time to keep, unless that is the start.
    pub from: Option<Moment>,
    /// The last time to keep, unless that is the end.
    pub to: Option<Moment>,
}

/// What a new recording holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Converted {
    /// Its size, whose fields are serialised as those of this.
    #[serde(flatten)]
    pub totals: Totals,
    /// What was wrong with the input.
    pub warnings: Vec<Problem>,
}

impl Request for Import {
    type Response = Converted;

    fn answer(&self, call: &mut Call<'_>) -> Result<Converted> {
        keep_input(call, &self.input, &self.output)?;
        let json = File::open(call.path(&self.input)).map_err(|error| Error::io(self.input.display(), &error))?;
        let mut settings = Settings::default();
        settings.relative_to = if self.local { RelativeTo::Parent } else { RelativeTo::World };
        settings.precision = match self.precision {
            Precision::Exact => butai_replay::Precision::Exact,
            Precision::Fine => butai_replay::Precision::Fine,
            Precision::Coarse => butai_replay::Precision::Coarse,
        };
        let role = |text: &str| {
            text.parse()
                .map_err(|it: butai_replay::Error| Error::new(ErrorKind::Invalid, it.cause()).with_hint(it.hint()))
        };
        let mut labels = Labels::default();
        (labels.scene, labels.notes) = (self.scene.clone(), self.notes.clone());
        labels.names = self.names.iter().map(|(id, name)| Ok((parse_id(id)?, name.clone()))).collect::<Result<_>>()?;
        labels.roles = self.roles.iter().map(|(id, text)| Ok((parse_id(id)?, role(text)?))).collect::<Result<_>>()?;
        let import = |out: &mut dyn Write| butai_replay::import_labelled_json(json, out, settings, labels);
        let (done, totals) = write_recording(call, (&self.input, &self.output), import)?;
        let warnings: Vec<_> = done.warnings.iter().map(|warning| problem(&self.input, warning)).collect();
        call.notices.warn_of_all(&warnings);
        Ok(Converted { totals, warnings: Problem::list(&warnings) })
    }
}

impl Request for Trim {
    type Response = Converted;

    fn answer(&self, call: &mut Call<'_>) -> Result<Converted> {
        keep_input(call, &self.input, &self.output)?;
        let mut recording = open(call, &self.input)?;
        let [from, to] = Moment::span(self.from, self.to, &recording);
        let ((), totals) = write_recording(call, (&self.input, &self.output), |out| recording.trim(from, to, out))?;
        Ok(Converted { totals, warnings: warn_of_damage(call, &self.input, &recording) })
    }
}

/// Writes a recording, and returns what `fill` does with its totals.
fn write_recording<T>(
    call: &mut Call<'_>,
    (input, output): (&Path, &Path),
    fill: impl FnOnce(&mut dyn Write) -> butai_replay::Result<T>,
) -> Result<(T, Totals)> {
    let failed = |error| blame(input, output, &error);
    if is_standard_output(output) {
        refuse_terminal(output)?;
        // The totals are read back, which a pipe does not allow.
        let mut bytes = Vec::new();
        let value = fill(&mut bytes).map_err(failed)?;
        write(call, output, |out| out.write_all(&bytes).map_err(|error| Error::io("standard output", &error)))?;
        return Ok((value, Totals::of(&Recording::from_bytes(bytes).map_err(failed)?)));
    }
    let mut filled = None;
    write(call, output, |out| fill(out).map(|value| filled = Some(value)).map_err(failed))?;
    Ok((filled.expect("a file is written only once filled"), Totals::of(&open(call, output)?)))
}
