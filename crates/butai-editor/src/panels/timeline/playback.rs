//! Working a [`Player`] from the window. It reads and decodes as it moves, so the window only leaves cues for it,
//! which another thread carries out.

use std::sync::{Arc, Mutex};

use butai_api::replay::figure::TRAIL_SECONDS;
use butai_replay::{Placer, Player, Recording, RelativeTo, Result, State};
use butai_scene::{Patch, Scene};
use glam::{Mat4, Vec3};

use super::survey::Survey;
use crate::picture::{Placed, Replayed};
use crate::work::lock;

#[derive(Clone, Copy)]
pub(super) enum Cue {
    Seek(f64),
    Step(i64),
    /// Goes to the other end, if there is nothing left to play at this speed.
    Rewind(f64),
    Play {
        seconds: f64,
        speed: f64,
        is_looping: bool,
    },
}

pub(super) struct Playback {
    player: Mutex<Player>,
    /// Each recording, for looking at other times than the player's.
    readers: Mutex<Vec<Recording>>,
    /// Each with its ticket.
    cues: Mutex<Vec<(u64, Cue)>>,
}

/// The recording at one time, placed in the scene.
pub(super) struct Moment {
    pub state: State,
    /// The ticket of the last cue that has been carried out.
    pub done: u64,
    pub has_ended: bool,
    pub replayed: Arc<Replayed>,
    /// The number of patches so far with the version of the file, and what they make of that.
    pub patch: ((usize, u64), Arc<Patch>),
    /// Of each track that has a pose now.
    pub worlds: Vec<Option<Mat4>>,
    /// Where each has just been, latest first.
    pub trails: Vec<Vec<Vec3>>,
}

impl Playback {
    pub fn new(recording: Recording, readers: Vec<Recording>) -> Self {
        Self { player: Mutex::new(Player::new(recording)), readers: readers.into(), cues: Mutex::default() }
    }

    pub fn cue(&self, ticket: u64, cue: Cue) {
        lock(&self.cues).push((ticket, cue));
    }
}

fn carry_out(player: &mut Player, cue: Cue) -> Result<()> {
    match cue {
        Cue::Seek(time) => player.seek(time),
        Cue::Step(frames) => player.step(frames).map(drop),
        Cue::Rewind(speed) if player.fraction() == f64::from(speed >= 0.0) => {
            player.seek_fraction(f64::from(speed < 0.0))
        }
        Cue::Rewind(_) => Ok(()),
        Cue::Play { seconds, speed, is_looping } => {
            player.set_looping(is_looping);
            player.set_speed(speed)?;
            player.advance(seconds).map(drop)
        }
    }
}

impl Moment {
    /// Carries out the cues that wait. `last` is the moment before, of the same survey.
    pub fn next(survey: &Survey, scene: &Scene, version: u64, last: Option<&Self>) -> Result<Self> {
        let (mut player, cues) = (lock(&survey.playback.player), std::mem::take(&mut *lock(&survey.playback.cues)));
        cues.iter().try_for_each(|(_, cue)| carry_out(&mut player, *cue))?;
        let (state, settings) = (player.state()?, *player.recording().settings());
        let placer = Placer::new(&settings, scene);
        let placed = |id, pose| match settings.relative_to {
            RelativeTo::Parent => placer.transform(pose).map(Placed::Local),
            _ => placer.world_matrix(id, |_| Some(pose)).map(|it| Placed::World(it.into())),
        };
        let poses =
            state.ids().iter().zip(state.poses()).filter_map(|(&id, &pose)| Some((id.into(), placed(id, pose)?)));
        let spawned = state.spawned().map(|(id, asset)| (id.into(), asset));
        let key = (survey.patches.partition_point(|it| *it <= state.time()), version);
        let patch = last.map(|it| it.patch.clone()).filter(|it| it.0 == key);
        let (tracks, mut readers) = (Vec::from_iter(&survey.tracks), lock(&survey.playback.readers));
        let (worlds, mut trails) =
            (survey.worlds(&mut readers, scene, &tracks, state.time())?, vec![Vec::new(); tracks.len()]);
        // Each point takes the state of all objects.
        let points = (30_000 / state.ids().len().max(1)).min(24);
        for age in 0..points {
            let time = state.time() - TRAIL_SECONDS * age as f64 / points as f64;
            for (trail, world) in trails.iter_mut().zip(survey.worlds(&mut readers, scene, &tracks, time)?) {
                trail.extend(world.filter(|_| trail.len() == age).map(|it| it.w_axis.truncate()));
            }
        }
        let replayed = Arc::new(Replayed { poses: poses.collect(), spawned: spawned.collect() });
        let patch = patch.unwrap_or_else(|| (key, Arc::new(placer.patch(&state).unwrap_or_default())));
        let done = cues.last().map(|it| it.0).or(last.map(|it| it.done)).unwrap_or(0);
        Ok(Self { state, done, has_ended: player.has_ended(), replayed, patch, worlds, trails })
    }
}
