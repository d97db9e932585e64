//! Reading a recording, or two, once for what the Timeline draws.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use butai_api::replay::figure;
use butai_project::Project;
use butai_replay::{
    Aligned, Alignment, Clock, Event, EventKind, Id, Input, Item, Placer, Pose, Recording, Result, Role, Span,
};
use butai_scene::{Change, NodeId, Scene};
use eframe::egui::Color32;
use glam::{Mat4, Vec3};

use super::playback::Playback;
use crate::work::Job;

/// Of each recording.
const MOST_TRACKS: usize = 256;
/// At so many times places are taken for the bounds.
const PLACES: f64 = 500.0;
/// How many values of each input are kept.
const VALUES: f64 = 50_000.0;

pub(super) struct Track {
    pub id: Id,
    pub is_second: bool,
    pub name: String,
    pub role: Option<Role>,
    pub color: Color32,
    pub is_in_scene: bool,
    pub moves: bool,
    /// From its first pose to its last, on the first recording's clock.
    pub span: [f64; 2],
    pub bounds: [Vec3; 2],
    /// The same object's track in the other recording.
    pub partner: Option<usize>,
}

pub(super) struct Parting {
    pub span: Span,
    pub tracks: Option<[usize; 2]>,
}

pub(super) struct Survey {
    pub playback: Playback,
    pub paths: Vec<PathBuf>,
    /// To the second recording.
    pub clock: Option<Clock>,
    pub span: [f64; 2],
    pub frames: usize,
    /// Markers, pauses and losses.
    pub marks: Vec<(f64, String)>,
    /// When each patch happened.
    pub patches: Vec<f64>,
    pub inputs: Vec<(Arc<str>, Vec<(f64, Input)>)>,
    /// First the `lanes` that always have one, then the `resting`, and then the second recording's that have a partner.
    pub tracks: Vec<Track>,
    pub lanes: usize,
    pub resting: usize,
    /// The tracks of a head and its hands.
    pub bodies: Vec<[usize; 3]>,
    /// Worst first.
    pub spans: Vec<Parting>,
    pub objects: usize,
    /// How they were aligned, and the notes.
    pub about: Vec<String>,
    pub warnings: Vec<String>,
}

struct Seen {
    pose: Pose,
    moves: bool,
    span: [f64; 2],
    bounds: [Vec3; 2],
}

#[derive(Default)]
struct Reading {
    frames: usize,
    seen: BTreeMap<Id, Seen>,
    marks: Vec<(f64, String)>,
    patches: Vec<f64>,
    inputs: BTreeMap<Arc<str>, Vec<(f64, Input)>>,
    /// What is spawned from an asset or added by a patch, which the picture can show.
    made: BTreeMap<Id, Option<String>>,
}

impl Reading {
    fn of(recording: &mut Recording, project: &Project, scene: &Scene, job: &Job) -> Result<Self> {
        let (start, length) = (recording.start(), recording.end() - recording.start());
        let (placer, mut reading, mut sampled) =
            (Placer::new(recording.settings(), scene), Self::default(), f64::NEG_INFINITY);
        for item in recording.items() {
            let frame = match item? {
                Item::Frame(frame) => frame,
                Item::Event(event) => {
                    reading.note(event, project, length / VALUES);
                    continue;
                }
                _ => continue,
            };
            let is_due = frame.time - sampled >= length / PLACES;
            if is_due {
                sampled = frame.time;
                job.report(((frame.time - start) / length) as f32);
            }
            let poses = std::cell::LazyCell::new(|| foldhash::HashMap::from_iter(frame.ids.iter().zip(&frame.poses)));
            for (&id, &pose) in frame.ids.iter().zip(&frame.poses) {
                let new =
                    || Seen { pose, moves: false, span: [frame.time; 2], bounds: [Vec3::INFINITY, Vec3::NEG_INFINITY] };
                let seen = reading.seen.entry(id).or_insert_with(new);
                (seen.moves, seen.span[1]) = (seen.moves || seen.pose != pose, frame.time);
                if (is_due || !seen.bounds[0].is_finite())
                    && let Some(world) = placer.world_matrix(id, |id| poses.get(&id).map(|it| **it))
                {
                    let place = Mat4::from(world).w_axis.truncate();
                    seen.bounds = [seen.bounds[0].min(place), seen.bounds[1].max(place)];
                }
            }
            reading.frames += 1;
        }
        Ok(reading)
    }

    fn note(&mut self, Event { time, kind, .. }: Event, project: &Project, gap: f64) {
        match kind {
            EventKind::Marker(text) => self.marks.push((time, text.to_string())),
            EventKind::Pause => self.marks.push((time, "paused".into())),
            EventKind::Dropped(frames, _) => self.marks.push((time, format!("{frames} frames dropped"))),
            EventKind::Patch(patch) => {
                self.patches.push(time);
                self.made.extend(patch.changes().iter().filter_map(|change| match change {
                    Change::Add(object, _) => Some((Id::from(object.id()), Some(object.name().to_owned()))),
                    _ => None,
                }));
            }
            EventKind::Spawn(id, guid) => {
                _ = self.made.insert(id, project.asset(guid).map(|it| format!("{} {id}", it.name())))
            }
            EventKind::Input(channel, value) => {
                let values = self.inputs.entry(channel).or_default();
                if !matches!(value, Input::Button(_)) && values.len() >= 2 && time - values[values.len() - 2].0 < gap {
                    values.pop();
                }
                values.push((time, value));
            }
            _ => {}
        }
    }

    /// With a `clock`, those of the second recording.
    fn tracks(&self, recording: &mut Recording, scene: &Scene, clock: Option<Clock>) -> Result<Vec<Track>> {
        let (labels, (roles, is_guess)) = (recording.labels()?, recording.likely_roles()?);
        let track = |(nth, (&id, seen)): (usize, (&Id, &Seen))| {
            let node = || Some(scene.get(NodeId::from(id))?.node()?.name().to_owned());
            let shown = self.made.get(&id).map_or_else(node, Clone::clone);
            // A guess is only for what nothing else tells about.
            let role = roles.get(&id).copied().filter(|_| !is_guess || shown.is_none());
            let by_role =
                || role.map(|it| format!("{} {id}{}", it.name().replace('-', " "), if is_guess { "?" } else { "" }));
            let name = labels
                .names
                .get(&id)
                .cloned()
                .or(shown.clone())
                .or_else(by_role)
                .unwrap_or_else(|| format!("Object {id}"));
            let ([r, g, b], span) = (
                figure::color(role, nth, clock.is_some()),
                seen.span.map(|it| clock.map_or(it, |clock| clock.backward(it))),
            );
            let (is_second, is_in_scene, moves) = (clock.is_some(), shown.is_some() && clock.is_none(), seen.moves);
            Track {
                id,
                is_second,
                name,
                role,
                color: Color32::from_rgb(r, g, b),
                is_in_scene,
                moves,
                span,
                bounds: seen.bounds,
                partner: None,
            }
        };
        let mut tracks: Vec<_> =
            self.seen.iter().filter(|it| it.1.bounds[0].is_finite()).enumerate().map(track).collect();
        tracks.sort_by_key(|it| (it.role.is_none(), !it.moves));
        tracks.truncate(MOST_TRACKS);
        Ok(tracks)
    }
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Without any shared motion, they are laid over each other from their starts.
fn align(first: &mut Recording, second: &mut Recording, warnings: &mut Vec<String>) -> Result<Option<Aligned>> {
    let mut alignment = Alignment::default();
    if let Some(aligned) = first.align(second, &alignment)? {
        warnings.extend(aligned.is_ambiguous.then(|| "the motion repeats, so other offsets fit as well".into()));
        return Ok(Some(aligned));
    }
    warnings.push("they share no motion, so they are shown from their starts".into());
    alignment.offset = Some(second.start() - first.start());
    first.align(second, &alignment)
}

impl Survey {
    pub fn read(paths: &[PathBuf], project: &Project, scene: &Scene, job: &Job) -> Result<Self> {
        let (mut first, mut warnings) = (Recording::open(&paths[0])?, Vec::new());
        let mut second = paths.get(1).map(Recording::open).transpose()?;
        let aligned = second.as_mut().map(|it| align(&mut first, it, &mut warnings)).transpose()?.flatten();
        let (reading, clock) = (Reading::of(&mut first, project, scene, job)?, aligned.as_ref().map(|it| it.clock));
        let mut tracks = reading.tracks(&mut first, scene, None)?;
        if let Some(second) = &mut second {
            tracks.extend(Reading::of(second, project, scene, job)?.tracks(second, scene, clock)?);
        }
        let pairs = Vec::from_iter(aligned.iter().flat_map(|it| &it.pairs).map(|it| it.ids));
        let parts = |it: &Track| {
            aligned.iter().flat_map(|it| &it.spans).any(|span| span.ids[usize::from(it.is_second)] == it.id)
        };
        let rank = |it: &Track| match it.is_second && pairs.iter().any(|ids| ids[1] == it.id) {
            true => 2,
            false => u8::from(!it.moves && it.role.is_none() && !parts(it)),
        };
        tracks.sort_by_cached_key(rank);
        let [lanes, resting] = [0, 1].map(|wanted| tracks.iter().filter(|it| rank(it) == wanted).count());
        let places: BTreeMap<_, _> = tracks.iter().enumerate().map(|(at, it)| ((it.is_second, it.id), at)).collect();
        let both = |ids: [Id; 2]| Some([*places.get(&(false, ids[0]))?, *places.get(&(true, ids[1]))?]);
        for [a, b] in pairs.into_iter().filter_map(both) {
            (tracks[a].partner, tracks[b].partner, tracks[b].role) =
                (Some(b), Some(a), tracks[b].role.or(tracks[a].role));
        }
        let body = |is_second| {
            let roles = tracks.iter().filter(|it| it.is_second == is_second).filter_map(|it| Some((it.id, it.role?)));
            figure::body(&roles.collect()).map(|ids| ids.map(|id| places[&(is_second, id)]))
        };
        let mut about = Vec::from_iter(clock.map(|it| format!("offset {:+.3} s", it.offset)));
        about.extend(first.labels()?.notes.iter().map(|(key, text)| format!("{key}: {text}")));
        for recording in [&first].into_iter().chain(&second) {
            warnings.extend(recording.warnings().iter().map(ToString::to_string));
            warnings.extend((!recording.is_finished()).then(|| "the recording did not come to a proper stop".into()));
        }
        Ok(Self {
            paths: paths.into(),
            clock,
            span: [first.start(), first.end()],
            playback: Playback::new(first, [Recording::open(&paths[0])?].into_iter().chain(second).collect()),
            frames: reading.frames,
            marks: reading.marks,
            patches: reading.patches,
            inputs: reading.inputs.into_iter().collect(),
            bodies: [false, true].into_iter().filter_map(body).collect(),
            spans: aligned
                .into_iter()
                .flat_map(|it| it.spans)
                .map(|span| Parting { tracks: both(span.ids), span })
                .collect(),
            tracks,
            lanes,
            resting,
            objects: reading.seen.len(),
            about,
            warnings,
        })
    }

    /// Where some tracks are at a time of the first recording. `recordings` are those of its `paths`.
    pub fn worlds(
        &self,
        recordings: &mut [Recording],
        scene: &Scene,
        tracks: &[&Track],
        time: f64,
    ) -> Result<Vec<Option<Mat4>>> {
        let mut states = Vec::new();
        for (recording, time) in recordings.iter_mut().zip([time, self.clock.map_or(time, |it| it.forward(time))]) {
            let state = Some(recording.state_at(time)?).filter(|it| (it.time() - time).abs() < 1e-3);
            states.push(state.map(|state| (Placer::new(recording.settings(), scene), state)));
        }
        let world = |track: &&Track| {
            let (placer, state) = states[usize::from(track.is_second)].as_ref()?;
            placer.world_matrix(track.id, |id| state.pose(id)).map(Mat4::from)
        };
        Ok(tracks.iter().map(world).collect())
    }
}
