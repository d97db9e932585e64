//! Reading the pose JSON that Unity's `JsonUtility` writes.

use std::collections::BTreeSet;
use std::io::{Read, Write};

use super::json::{Json, Parsed, Stop};
use crate::codec::Steps;
use crate::file::Writer;
use crate::record::Builder;
use crate::{Error, Id, Labels, Pose, Result, Settings};

/// What an import did.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The frames that were read.
    pub frames: u64,
    /// The poses in them.
    pub poses: u64,
    /// The length of the recording.
    pub bytes: u64,
    /// What was amiss, such as a cut file.
    pub warnings: Vec<Error>,
}

/// Converts pose JSON to a recording, a frame at a time. Every frame is kept, whatever the rate in `settings`.
///
/// The text is UTF-8 or UTF-16. A cut file gives its whole frames and a warning. Errors count frames from 0, and
/// leave `out` incomplete.
pub fn import_json(input: impl Read, out: impl Write, settings: Settings) -> Result<Imported> {
    import_labelled_json(input, out, settings, Labels::default())
}

/// Like [`import_json`], and gives the recording `labels`. One for an id that no frame has gives a warning.
pub fn import_labelled_json(input: impl Read, out: impl Write, settings: Settings, labels: Labels) -> Result<Imported> {
    let mut unseen: BTreeSet<Id> = labels.names.keys().chain(labels.roles.keys()).copied().collect();
    let settings = Settings { rate: f64::INFINITY, ..settings }.checked()?;
    let (mut builder, mut writer) = (Builder::new(Steps::of(&settings)), Writer::new(out, &settings));
    writer.label(labels);
    let (mut json, mut done, mut frame) = (Json::new(input), Imported::default(), Draft::default());
    let (mut has_frames, mut before) = (false, f64::NEG_INFINITY);
    let mut add_frame = |json: &mut Json<_>| {
        let time = frame.read(json, before).map_err(|stop| match stop {
            Stop::Failed(error) => Stop::Failed(error.in_frame(done.frames)),
            Stop::Cut => Stop::Cut,
        })?;
        if !unseen.is_empty() {
            frame.ids.iter().for_each(|id| _ = unseen.remove(id));
        }
        let closed = builder.listed_frame(time, &frame.ids, &frame.poses);
        (done.frames, done.poses, before) = (done.frames + 1, done.poses + frame.ids.len() as u64, time);
        closed.map_or(Ok(()), |block| writer.add(&block)).map_err(Stop::Failed)
    };
    let parsed = json.object(&["frames"], |json, _| {
        has_frames = true;
        json.list(&mut add_frame)
    });
    let parsed = parsed.and_then(|()| match json.peek() {
        Ok(_) => json.fail("more text follows the end of the JSON"),
        Err(Stop::Cut) => Ok(()),
        Err(failed) => Err(failed),
    });
    match parsed {
        Err(Stop::Failed(error)) => return Err(error),
        _ if !has_frames => return Err(Error::invalid("there is no list of `frames`", "name a file of pose JSON")),
        Err(Stop::Cut) => {
            let cause = format!("the file is cut short; whole frames before the cut: {}", done.frames);
            done.warnings.push(Error::damaged(cause, "those were imported").at_line(json.line()));
        }
        Ok(()) if done.poses == 0 && done.frames > 0 => {
            done.warnings.push(Error::invalid("no frame has any pose", "list them under `objectPoses`"));
        }
        Ok(()) => {}
    }
    let stray = |id| Error::invalid(format!("no pose has the id {id}, which was given a name or role"), "check the id");
    done.warnings.extend(unseen.into_iter().map(stray));
    builder.close().map_or(Ok(()), |block| writer.add(&block))?;
    writer.finish()?;
    Ok(Imported { bytes: writer.written(), ..done })
}

#[derive(Default)]
struct Draft {
    ids: Vec<Id>,
    poses: Vec<Pose>,
}

impl Draft {
    /// Returns the frame's time.
    fn read(&mut self, json: &mut Json<impl Read>, before: f64) -> Parsed<f64> {
        self.ids.clear();
        self.poses.clear();
        let mut time = None;
        json.object(&["time", "objectPoses"], |json, key| match key {
            0 => read_time(json, before).map(|read| time = Some(read)),
            _ => json.list(|json| self.read_pose(json)),
        })?;
        let mut sorted = self.ids.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            let error = Error::invalid(format!("two poses have the id {}", pair[0]), "give each object its own id");
            return Err(Stop::Failed(error.at_line(json.line())));
        }
        time.map_or_else(|| json.fail("it has no `time`"), Ok)
    }

    fn read_pose(&mut self, json: &mut Json<impl Read>) -> Parsed<()> {
        const KEYS: [&str; 4] = ["position", "rotation", "id", "scale"];
        let (mut id, mut pose, mut seen) = (Id::default(), Pose::IDENTITY, [false, false, false, true]);
        json.object(&KEYS, |json, key| {
            match key {
                0 => pose.position = read_vector(json, KEYS[key])?,
                1 => pose.rotation = read_vector(json, KEYS[key])?,
                2 => id = read_id(json)?,
                _ => pose.scale = read_scale(json)?,
            }
            seen[key] = true;
            Ok(())
        })?;
        if let Some(missing) = seen.iter().position(|seen| !seen) {
            return json.fail(format!("a pose has no `{}`", KEYS[missing]));
        }
        self.ids.push(id);
        self.poses.push(pose);
        Ok(())
    }
}

/// Reads a scalar that `parse` must accept.
fn read_as<T>(json: &mut Json<impl Read>, what: &str, parse: impl Fn(&str) -> Option<T>) -> Parsed<T> {
    let text = json.scalar()?;
    parse(text).ok_or_else(|| format!("`{text}` is not {what}")).or_else(|cause| json.fail(cause))
}

fn read_time(json: &mut Json<impl Read>, before: f64) -> Parsed<f64> {
    let time = read_as(json, "a time", |text| text.parse().ok().filter(|time: &f64| time.is_finite()))?;
    if time < before {
        let cause = format!("time runs backwards, from {before} s to {time} s");
        let hint = "sort the frames, or split the file where its clock restarts";
        return Err(Stop::Failed(Error::invalid(cause, hint).at_line(json.line())));
    }
    Ok(time)
}

fn read_id(json: &mut Json<impl Read>) -> Parsed<Id> {
    let whole = |text: &str| text.parse::<f64>().ok().filter(|it| it.fract() == 0.0 && it.abs() < 9e15);
    read_as(json, "an integer id", |text| text.parse().ok().or_else(|| whole(text).map(|it| Id::from(it as i64))))
}

/// A number too large for a float must not pass for infinity.
fn float(text: &str) -> Option<f32> {
    text.parse().ok().filter(|number: &f32| !number.is_infinite() || !text.contains(|it: char| it.is_ascii_digit()))
}

const AXES: [&str; 4] = ["x", "y", "z", "w"];

fn read_vector<const N: usize>(json: &mut Json<impl Read>, name: &str) -> Parsed<[f32; N]> {
    let mut parts = [None; N];
    json.object(&AXES[..N], |json, at| read_as(json, "a 32-bit float", float).map(|part| parts[at] = Some(part)))?;
    match parts.iter().position(Option::is_none) {
        Some(missing) => json.fail(format!("a {name} has no `{}`", AXES[missing])),
        None => Ok(parts.map(Option::unwrap_or_default)),
    }
}

/// `scale` is no part of Unity's form, so anything but a vector there is just one more extra field.
fn read_scale(json: &mut Json<impl Read>) -> Parsed<[f32; 3]> {
    let mut parts = [None; 3];
    if json.peek()? == b'{' {
        json.object(&AXES[..3], |json, at| match json.peek()? {
            b'{' | b'[' => json.skip(),
            _ => json.scalar().map(|text| parts[at] = float(text)),
        })?;
    } else {
        json.skip()?;
    }
    Ok(if let [Some(x), Some(y), Some(z)] = parts { [x, y, z] } else { Pose::IDENTITY.scale })
}
