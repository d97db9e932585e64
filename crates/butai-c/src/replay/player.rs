//! The player, and the recording that it plays.

use butai_replay::{Player, Recording, RelativeTo};

use super::events::butai_replay_events;
use super::state::butai_replay_state;
use super::{PRECISIONS, failed, refused};
use crate::assets::butai_space;
use crate::boundary::{Exclusive, Failure, In, Out, Result, Text, butai_result, call, handle, list};
use crate::values::{butai_bool, butai_id, butai_string};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_player {
    id: u64,
}
handle!(butai_player, Exclusive<Playback>);

#[repr(C)]
pub struct butai_recording_info {
    start: f64,
    end: f64,
    rate: f64,
    space: butai_space,
    bytes: u64,
    chunks: u64,
    frames: u64,
    poses: u64,
    events: u64,
    warnings: u64,
    precision: i32,
    is_local: butai_bool,
    is_finished: butai_bool,
}

#[repr(C)]
pub struct butai_replay_clock {
    time: f64,
    fraction: f64,
    speed: f64,
    is_paused: butai_bool,
    has_ended: butai_bool,
    has_jumped: butai_bool,
}

/// A player, with the texts that C holds pointers to.
pub(crate) struct Playback {
    player: Player,
    warnings: Vec<String>,
}

impl butai_player {
    pub(super) fn start(recording: Recording) -> Self {
        Self::new(Exclusive::new(Playback { player: Player::new(recording), warnings: Vec::new() }))
    }

    fn with<T>(self, body: impl FnOnce(&mut Player) -> T) -> Result<T> {
        Ok(body(&mut self.get()?.lock()?.player))
    }
}

fn time(number: f64) -> Result<f64> {
    if number.is_nan() { Err(Failure::argument("NaN is not a time").hint("give seconds")) } else { Ok(number) }
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_open(path: Text, player: Out<butai_player>) -> butai_result {
    player.fill(|| Recording::open(path.get("path")?).map(butai_player::start).map_err(failed))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_from_bytes(bytes: In<u8>, length: usize, player: Out<butai_player>) -> butai_result {
    player.fill(|| Recording::from_bytes(bytes.slice("bytes", length)?.into()).map(butai_player::start).map_err(failed))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_refresh(player: butai_player, has_grown: Out<butai_bool>) -> butai_result {
    has_grown.fill(|| player.with(|it| it.recording_mut().refresh())?.map(Into::into).map_err(failed))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_info(player: butai_player, info: Out<butai_recording_info>) -> butai_result {
    let describe = |recording: &Recording| {
        let (settings, summary) = (recording.settings(), recording.summary());
        butai_recording_info {
            start: recording.start(),
            end: recording.end(),
            rate: settings.rate,
            space: settings.space.into(),
            bytes: summary.bytes,
            chunks: summary.chunks,
            frames: summary.frames,
            poses: summary.poses,
            events: summary.events,
            warnings: recording.warnings().len() as u64,
            precision: PRECISIONS.iter().find(|it| it.1 == settings.precision).map_or(-1, |it| it.0),
            is_local: (settings.relative_to == RelativeTo::Parent).into(),
            is_finished: recording.is_finished().into(),
        }
    };
    info.fill(|| player.with(|it| describe(it.recording())))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_warnings(
    player: butai_player,
    warnings: Out<butai_string>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(warnings, capacity, count, |items| {
        let shared = player.get()?;
        let mut playback = shared.lock()?;
        let Playback { player, warnings } = &mut *playback;
        let known = warnings.len();
        warnings.extend(player.recording().warnings().iter().skip(known).map(ToString::to_string));
        items.extend(warnings.iter(), |text| text.as_str().into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_set_chunk_limit(player: butai_player, bytes: usize) -> butai_result {
    call(|| player.with(|it| it.recording_mut().set_chunk_limit(bytes)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_clock(player: butai_player, clock: Out<butai_replay_clock>) -> butai_result {
    clock.fill(|| {
        player.with(|it| butai_replay_clock {
            time: it.time(),
            fraction: it.fraction(),
            speed: it.speed(),
            is_paused: it.is_paused().into(),
            has_ended: it.has_ended().into(),
            has_jumped: it.has_jumped().into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_seek(player: butai_player, time: f64) -> butai_result {
    call(|| player.with(|it| it.seek(time))?.map_err(refused))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_seek_fraction(player: butai_player, fraction: f64) -> butai_result {
    call(|| player.with(|it| it.seek_fraction(fraction))?.map_err(refused))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_set_speed(player: butai_player, speed: f64) -> butai_result {
    call(|| player.with(|it| it.set_speed(speed))?.map_err(refused))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_set_looping(player: butai_player, is_looping: butai_bool) -> butai_result {
    call(|| player.with(|it| it.set_looping(is_looping != 0)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_set_paused(player: butai_player, is_paused: butai_bool) -> butai_result {
    call(|| player.with(|it| it.set_paused(is_paused != 0)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_set_skips_pauses(player: butai_player, skips_pauses: butai_bool) -> butai_result {
    call(|| player.with(|it| it.set_skips_pauses(skips_pauses != 0)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_bind(player: butai_player, recorded: butai_id, target: butai_id) -> butai_result {
    call(|| player.with(|it| it.bind(recorded.into(), target.into())))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_unbind(player: butai_player, recorded: butai_id) -> butai_result {
    call(|| player.with(|it| it.unbind(recorded.into())))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_clear_bindings(player: butai_player) -> butai_result {
    call(|| player.with(Player::clear_bindings))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_advance(
    player: butai_player,
    seconds: f64,
    events: Out<butai_replay_events>,
) -> butai_result {
    events.fill(|| {
        let passed = player.with(|it| {
            let blame = if (seconds * it.speed()).is_finite() { failed } else { refused };
            it.advance(seconds).map_err(blame)
        })??;
        Ok(butai_replay_events::new(passed))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_step(player: butai_player, frames: i64, events: Out<butai_replay_events>) -> butai_result {
    events.fill(|| player.with(|it| it.step(frames))?.map(butai_replay_events::new).map_err(failed))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_events_between(
    player: butai_player,
    from: f64,
    to: f64,
    events: Out<butai_replay_events>,
) -> butai_result {
    events.fill(|| {
        let (from, to) = (time(from)?, time(to)?);
        player.with(|it| it.recording_mut().events_between(from, to))?.map(butai_replay_events::new).map_err(failed)
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_state(player: butai_player, state: Out<butai_replay_state>) -> butai_result {
    state.fill(|| player.with(Player::state)?.map(butai_replay_state::new).map_err(failed))
}

#[unsafe(no_mangle)]
extern "C" fn butai_player_state_at(player: butai_player, at: f64, state: Out<butai_replay_state>) -> butai_result {
    state.fill(|| {
        let at = time(at)?;
        player.with(|it| it.recording_mut().state_at(at))?.map(butai_replay_state::new).map_err(failed)
    })
}
