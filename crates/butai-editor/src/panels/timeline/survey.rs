//! Reading a recording once for what the Timeline draws, and placing its poses in a scene.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use butai_project::{AssetType, Project};
use butai_replay::{EventKind, Id, Input, Item, Pose, Recording, RelativeTo, Settings};
use butai_scene::{NodeId, ObjectId, Scene, Space, Transform};
use glam::{Mat4, Quat, Vec3};

use crate::picture::Placed;
use crate::work::Job;

const MOST_TRAILS: usize = 256;
/// How many points of a trail, and of each input's graph, are kept.
const POINTS: f64 = 1_500.0;

pub(super) struct Track {
    pub id: Id,
    pub name: String,
    pub is_in_scene: bool,
    pub trail: Vec<(f64, Vec3)>,
}

pub(super) struct Survey {
    pub recording: Mutex<Recording>,
    pub settings: Settings,
    pub span: [f64; 2],
    pub frames: Vec<f64>,
    /// Markers, pauses and losses.
    pub marks: Vec<(f64, String)>,
    /// When each patch happened.
    pub patches: Vec<f64>,
    pub inputs: Vec<(Arc<str>, Vec<(f64, Input)>)>,
    pub tracks: Vec<Track>,
    pub objects: usize,
    pub warnings: Vec<String>,
}

/// Takes recorded poses into a scene's space.
pub(super) struct Placer<'a> {
    pub scene: Option<&'a Scene>,
    pub settings: &'a Settings,
}

fn matrix(it: Transform) -> Mat4 {
    Mat4::from_scale_rotation_translation(it.scale.into(), it.rotation.into(), it.position.into())
}

impl Placer<'_> {
    /// A recording may hold any bits.
    fn transform(&self, pose: Pose) -> Option<Transform> {
        let rotation = glam::Vec4::from(pose.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        let transform =
            Transform { position: pose.position.into(), rotation: rotation.into(), scale: pose.scale.into() };
        let is_finite = pose.position.iter().chain(&pose.scale).all(|it| it.is_finite());
        is_finite.then(|| self.settings.space.to(self.scene.map_or(Space::UNITY, Scene::space)).transform(transform))
    }

    pub fn placed(&self, pose: Pose) -> Option<Placed> {
        let transform = self.transform(pose)?;
        Some(if self.settings.relative_to == RelativeTo::Parent {
            Placed::Local(transform)
        } else {
            Placed::World(matrix(transform))
        })
    }

    /// `pose_of` gives the poses of one moment, among which may be those of the object's parents.
    pub fn world(&self, id: Id, pose_of: impl Fn(Id) -> Option<Pose>) -> Option<Mat4> {
        let own = matrix(self.transform(pose_of(id)?)?);
        let node = self
            .scene
            .filter(|_| self.settings.relative_to == RelativeTo::Parent)
            .and_then(|it| it.get(id.into())?.node());
        let above = std::iter::successors(node.and_then(|it| it.parent()), |it| it.parent());
        Some(above.fold(own, |below, node| {
            matrix(
                pose_of(node.id().into()).and_then(|it| self.transform(it)).unwrap_or_else(|| node.local_transform()),
            ) * below
        }))
    }
}

impl Survey {
    pub fn read(path: &Path, project: &Project, scene: Option<&Scene>, job: &Job) -> butai_replay::Result<Self> {
        let mut recording = Recording::open(path)?;
        let (settings, span) = (*recording.settings(), [recording.start(), recording.end()]);
        let (placer, gap) = (Placer { scene, settings: &settings }, (span[1] - span[0]) / POINTS);
        let (mut frames, mut marks, mut patches) = (Vec::new(), Vec::new(), Vec::new());
        let (mut trails, mut inputs) = (BTreeMap::<Id, Vec<_>>::new(), BTreeMap::<_, Vec<(f64, Input)>>::new());
        let (mut spawned, mut sampled, mut all) = (BTreeMap::new(), f64::NEG_INFINITY, foldhash::HashSet::default());
        for item in recording.items() {
            match item? {
                Item::Frame(frame) => {
                    frames.push(frame.time);
                    if frame.time - sampled < gap {
                        continue;
                    }
                    sampled = frame.time;
                    job.report(((frame.time - span[0]) / (span[1] - span[0])) as f32);
                    let poses: foldhash::HashMap<_, _> = frame.ids.iter().copied().zip(frame.poses).collect();
                    all.extend(frame.ids.iter().copied());
                    for id in frame.ids {
                        if trails.len() < MOST_TRAILS || trails.contains_key(&id) {
                            let world = placer.world(id, |id| poses.get(&id).copied());
                            trails.entry(id).or_default().extend(world.map(|it| (frame.time, it.w_axis.truncate())));
                        }
                    }
                }
                Item::Event(event) => match event.kind {
                    EventKind::Marker(text) => marks.push((event.time, text.to_string())),
                    EventKind::Pause => marks.push((event.time, "paused".into())),
                    EventKind::Dropped(frames, _) => marks.push((event.time, format!("{frames} frames dropped"))),
                    EventKind::Patch(_) => patches.push(event.time),
                    EventKind::Spawn(id, asset) => drop(spawned.insert(id, asset)),
                    EventKind::Input(channel, value) => {
                        let values = inputs.entry(channel).or_default();
                        if matches!(value, Input::Button(_))
                            || values.len() < 2
                            || event.time - values[values.len() - 2].0 >= gap
                        {
                            values.push((event.time, value));
                        } else if let Some(last) = values.last_mut() {
                            *last = (event.time, value);
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        let track = |(id, trail)| {
            let node = scene.and_then(|it| it.get(NodeId::from(id))?.node()).filter(|_| !spawned.contains_key(&id));
            let asset = spawned.get(&id).and_then(|guid| project.asset(*guid));
            let name = node.map(|it| it.name().to_owned()).or(asset.map(|it| format!("{} {id}", it.name())));
            Track { id, is_in_scene: name.is_some(), name: name.unwrap_or_else(|| format!("Object {id}")), trail }
        };
        let mut warnings: Vec<_> = recording.warnings().iter().map(ToString::to_string).collect();
        warnings.extend((!recording.is_finished()).then(|| "the recording did not come to a proper stop".into()));
        let (inputs, tracks) = (inputs.into_iter().collect(), trails.into_iter().map(track).collect());
        Ok(Self {
            recording: Mutex::new(recording),
            settings,
            span,
            frames,
            marks,
            patches,
            inputs,
            tracks,
            objects: all.len(),
            warnings,
        })
    }
}

/// A recording does not name its scene, so it is the one that holds most of its first objects. Ids as small as a
/// game's own counters prove nothing.
pub(super) fn scene_of(path: &Path, project: &Project, preferred: Option<&str>, job: &Job) -> Option<String> {
    let mut recording = Recording::open(path).ok()?;
    let state = recording.state_at(recording.start()).ok()?;
    let written = state.ids().iter().map(|id| if id.instance == 0 { id.object } else { id.instance });
    let ids: Vec<_> = written.filter(|id| id.unsigned_abs() > 1_000).take(64).map(ObjectId).collect();
    let scenes: Vec<_> = project.assets().filter(|it| it.asset_type() == AssetType::Scene && !ids.is_empty()).collect();
    let scores = scenes.iter().enumerate().filter_map(|(at, asset)| {
        job.report(at as f32 / scenes.len() as f32);
        let (document, path) = (asset.document().ok()?, asset.path());
        Some((ids.iter().filter(|id| document.object(**id).is_some()).count(), Some(path.as_str()) == preferred, path))
    });
    scores.filter(|(count, ..)| *count > 0).max().map(|(.., path)| path)
}
