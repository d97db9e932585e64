//! A run of mirrors as a replay.

use std::path::Path;

use butai_link::{Changes, Mirror};
use butai_replay::{Id, Input, Pose, Recorder, RelativeTo, Result, Settings, Status};
use butai_scene::{Change, Edit, Patch, Scene, SceneBuilder, Space, Step};

use crate::{Saver, components};

/// A move takes this long in the replay if nothing came just before it, so that a pause is not played as a slow drift.
const MOVE: f64 = 1.0 / 60.0;
/// A longer gap between two frames is a pause.
const PAUSE: f64 = 0.25;

/// Records a linked scene: local poses as frames, the artist's frame number as the input `frame`, and all else of the
/// scene as patches, which begin from an empty one. Meshes and materials are referred to, and not recorded.
pub struct MirrorRecorder {
    recorder: Recorder,
    /// What the patches add up to, but for poses.
    scene: Scene,
    /// The last frame.
    time: Option<f64>,
    ids: Vec<Id>,
    poses: Vec<Pose>,
}

fn is_pose(change: &Change, scene: &Scene) -> bool {
    let Change::Edit(id, Edit::Set(path, ..)) = change else { return false };
    let Some(Step::Key(key, _)) = path.steps().first() else { return false };
    ["m_LocalPosition", "m_LocalRotation", "m_LocalScale"].contains(&key.as_str())
        && scene.get(*id).is_some_and(|part| !components::is_own(part.object()))
}

impl std::fmt::Debug for MirrorRecorder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MirrorRecorder").field("time", &self.time).finish_non_exhaustive()
    }
}

impl MirrorRecorder {
    /// Starts a recording of a link in this space. It replaces any file that is there.
    pub fn create(path: &Path, space: Space) -> Result<Self> {
        let mut settings = Settings::default();
        (settings.rate, settings.relative_to, settings.space) = (f64::INFINITY, RelativeTo::Parent, space);
        let (recorder, scene) = (Recorder::create(path, settings)?, SceneBuilder::new(space).finish());
        Ok(Self { recorder, scene, time: None, ids: Vec::new(), poses: Vec::new() })
    }

    /// Records a mirror, with its changes since the one before, at `time` seconds. With a `saver`, it is recorded as
    /// that would save it, so that a replay can show the models and materials.
    pub fn record(&mut self, time: f64, mirror: &Mirror, changes: &Changes, saver: Option<&Saver>) -> Result<()> {
        if changes.time {
            self.recorder.input(time, "frame", Input::Axis(mirror.time().frame as f32));
        }
        if self.time.is_some()
            && changes.patch.is_empty()
            && (saver.is_none() || (changes.meshes.is_empty() && !changes.rigs))
        {
            return Ok(());
        }
        if self.time.is_some_and(|last| time - last > PAUSE) {
            self.recorder.frame(time - MOVE, &self.ids, &self.poses)?;
        }
        let scene = saver.map_or_else(|| mirror.scene().clone(), |it| it.preview(mirror));
        let patch: Patch =
            self.scene.diff(&scene).changes().iter().filter(|it| !is_pose(it, &scene)).cloned().collect();
        // A pose under another parent is in another space.
        let moved = patch.changes().iter().filter(|it| matches!(it, Change::Move(..)));
        moved.for_each(|it| self.recorder.teleport(time, it.id().into()));
        if !patch.is_empty() {
            self.recorder.patch(time, patch);
        }
        self.ids = scene.nodes().map(|it| it.id().into()).collect();
        self.poses = scene.local_transforms().map(Pose::from).collect();
        (self.time, self.scene) = (Some(time), scene);
        self.recorder.frame(time, &self.ids, &self.poses).map(drop)
    }

    /// Names a moment.
    pub fn marker(&mut self, time: f64, text: &str) {
        self.recorder.marker(time, text);
    }

    /// Writes all up to now, so that it outlives the process.
    pub fn flush(&mut self) -> Result<()> {
        self.recorder.flush().wait()
    }

    /// Finishes the file.
    pub fn stop(self) -> Result<Status> {
        self.recorder.stop()
    }
}
