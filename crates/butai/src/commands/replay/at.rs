//! `butai replay at`

use std::io::Write;
use std::path::PathBuf;

use butai_project::{Error, ErrorKind};
use butai_replay::{Id, Pose};
use butai_scene::Patch;
use serde_json::{Value, json};

use super::wording::{self, seconds, vector, vector_json};
use super::{Moment, open, problem, warn_of_damage};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, DIM, STRONG, Safe};

/// Print the state at one time: poses, spawned objects, inputs and changed properties
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay at session.replay 12.5\n  butai replay at session.replay 50% --id 0")]
pub struct Args {
    /// The recording
    file: PathBuf,
    /// Seconds as recorded, or a share such as 50%
    #[arg(allow_negative_numbers = true)]
    time: Moment,
    /// Show only this object; may be repeated
    #[arg(long = "id", value_name = "ID", allow_hyphen_values = true)]
    ids: Vec<Id>,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut recording = open(context, &self.file)?;
        let (time, start, end) = (self.time.within(&recording), recording.start(), recording.end());
        let missing = |cause: String, hint: String| {
            Err(Error::new(ErrorKind::NotFound, cause).in_file(self.file.display(), None).with_hint(hint).into())
        };
        // `info` prints the ends to the microsecond, and those figures must work here.
        if !(start - 1e-6..=end + 1e-6).contains(&time) {
            let hint = format!("it runs from {} to {}", seconds(start), seconds(end));
            return missing(format!("{} lies outside the recording", seconds(time)), hint);
        }
        let state = recording.state_at(time).map_err(|error| problem(&self.file, &error))?;
        warn_of_damage(&self.file, &recording);
        if !state.is_recorded() {
            output::warn(format_args!("nothing was recorded at {}; this is the last state before it", seconds(time)));
        }
        let is_wanted = |id: &Id| self.ids.is_empty() || self.ids.contains(id);
        let spawned: Vec<_> = state.spawned().filter(|(id, _)| is_wanted(id)).collect();
        let poses = state.ids().iter().zip(state.poses()).filter(|(id, _)| is_wanted(id));
        let patch: Patch = state.patch().changes().iter().filter(|it| is_wanted(&it.id().into())).cloned().collect();
        let changes = wording::changes(&patch);
        let is_changed = |id: &Id| patch.changes().iter().any(|change| change.id() == (*id).into());
        let is_there = |id: &Id| state.pose(*id).is_some() || spawned.iter().any(|it| it.0 == *id) || is_changed(id);
        if let Some(id) = self.ids.iter().find(|id| !is_there(id)) {
            return missing(
                format!("there is no object {id} at {}", seconds(time)),
                "leave out --id to see all".into(),
            );
        }
        if context.json {
            let object = |(id, pose): (&Id, &Pose)| {
                let [position, rotation, scale] = [&pose.position[..], &pose.rotation, &pose.scale].map(vector_json);
                json!({"id": id.to_string(), "position": position, "rotation": rotation, "scale": scale})
            };
            let spawned = spawned.iter().map(|(id, asset)| json!({"id": id.to_string(), "guid": asset.to_string()}));
            context.out.json(&json!({
                "time": state.time(), "recorded": state.is_recorded(),
                "objects": poses.map(object).collect::<Value>(), "spawned": spawned.collect::<Value>(),
                "inputs": state.inputs().map(|(name, value)| (name, wording::input_json(value))).collect::<Value>(),
                "changes": changes,
            }))?;
            return Ok(Answer::Yes);
        }
        let out = &mut context.out;
        writeln!(out, "{}", STRONG.of(format_args!("at {}", seconds(state.time()))))?;
        for (id, Pose { position, rotation, scale }) in poses {
            let scale = if *scale == [1.0; 3] { String::new() } else { format!("  scale {}", vector(scale)) };
            writeln!(
                out,
                "{}  {id}  position {}  rotation {}{scale}",
                DIM.of("pose   "),
                vector(position),
                vector(rotation)
            )?;
        }
        spawned.iter().try_for_each(|(id, asset)| writeln!(out, "{}  {id}  from {asset}", DIM.of("spawned")))?;
        for (channel, value) in state.inputs() {
            writeln!(out, "{}  {}  {}", DIM.of("input  "), Safe(channel), wording::input(value))?;
        }
        changes.iter().try_for_each(|change| writeln!(out, "{}  {}", DIM.of("changed"), Safe(change)))?;
        Ok(Answer::Yes)
    }
}
