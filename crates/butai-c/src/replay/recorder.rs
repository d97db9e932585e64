//! The recorder.

use butai_replay::{Id, Pose, Recorder, RelativeTo, Settings, Status};

use super::pending::{Work, butai_pending};
use super::{PRECISIONS, butai_input, failed, refused};
use crate::assets::butai_space;
use crate::boundary::{
    BUTAI_ERROR_STALE, Exclusive, Failure, Growing, In, Out, Result, Text, butai_result, call, handle,
};
use crate::scene::butai_patch;
use crate::values::{butai_bool, butai_guid, butai_id, butai_transform};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_recorder {
    id: u64,
}
handle!(butai_recorder, Exclusive<Session>);

#[repr(C)]
pub struct butai_recorder_options {
    size: usize,
    space: butai_space,
    rate: f64,
    queue_bytes: u64,
    precision: i32,
    is_local: butai_bool,
}

// SAFETY: it begins with its size, and holds only numbers.
unsafe impl Growing for butai_recorder_options {
    const FIRST: usize = std::mem::offset_of!(Self, is_local) + size_of::<butai_bool>();
}

#[repr(C)]
pub struct butai_recorder_report {
    frames: u64,
    dropped_frames: u64,
    dropped_events: u64,
    duplicate_poses: u64,
    queued_bytes: u64,
    stored_bytes: u64,
    lost_chunks: u64,
    has_failed: butai_bool,
    is_paused: butai_bool,
}

/// A recorder, which its handles outlive.
pub(crate) struct Session {
    running: Option<Recorder>,
    last_status: Status,
    is_rolling: bool,
}

impl Session {
    fn status(&self) -> Status {
        self.running.as_ref().map_or_else(|| self.last_status.clone(), Recorder::status)
    }

    fn check(&self) -> Result {
        self.status().error.map(failed).map_or(Ok(()), Err)
    }
}

impl butai_recorder_options {
    fn checked(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        let precision = PRECISIONS.iter().find(|it| it.0 == self.precision);
        settings.precision = precision.ok_or_else(|| Failure::unknown("BUTAI_PRECISION_", self.precision))?.1;
        settings.space = self.space.checked()?;
        if self.rate != 0.0 {
            settings.rate = self.rate;
        }
        if self.queue_bytes != 0 {
            settings.queue_bytes = self.queue_bytes.try_into().unwrap_or(usize::MAX);
        }
        if self.is_local != 0 {
            settings.relative_to = RelativeTo::Parent;
        }
        Ok(settings)
    }
}

impl butai_recorder {
    fn start(recorder: butai_replay::Result<Recorder>, is_rolling: bool) -> Result<Self> {
        let session = Session { running: Some(recorder.map_err(refused)?), last_status: Status::default(), is_rolling };
        Ok(Self::new(Exclusive::new(session)))
    }

    fn with<T>(self, body: impl FnOnce(&mut Recorder) -> T) -> Result<T> {
        let stopped = || Failure::new(BUTAI_ERROR_STALE, "the recorder has been stopped").hint("start a new one");
        self.get()?.lock()?.running.as_mut().map(body).ok_or_else(stopped)
    }

    fn rolling(self) -> Result<Self> {
        if !self.get()?.lock()?.is_rolling {
            let failure = Failure::argument("this recorder keeps nothing in memory");
            return Err(failure.hint("start a rolling recorder, or flush this one and open its file"));
        }
        Ok(self)
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_create(
    path: Text,
    options: In<butai_recorder_options>,
    recorder: Out<butai_recorder>,
) -> butai_result {
    recorder.fill(|| butai_recorder::start(Recorder::create(path.get("path")?, options.options()?.checked()?), false))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_rolling(
    seconds: f64,
    options: In<butai_recorder_options>,
    recorder: Out<butai_recorder>,
) -> butai_result {
    recorder.fill(|| butai_recorder::start(Recorder::rolling(seconds, options.options()?.checked()?), true))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_is_due(recorder: butai_recorder, time: f64, is_due: Out<butai_bool>) -> butai_result {
    is_due.fill(|| recorder.with(|it| it.is_due(time).into()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_frame(
    recorder: butai_recorder,
    time: f64,
    ids: In<butai_id>,
    poses: In<butai_transform>,
    count: usize,
    kept: Out<butai_bool>,
) -> butai_result {
    const { assert!(size_of::<butai_id>() == size_of::<Id>() && size_of::<butai_transform>() == size_of::<Pose>()) };
    call(|| {
        kept.set(|| 0);
        let (ids, poses) = (ids.slice("ids", count)?, poses.slice("poses", count)?);
        // SAFETY: each pair of types is `repr(C)` with the same numbers as fields, so the frame is copied only once.
        let (ids, poses) = unsafe {
            (
                std::slice::from_raw_parts(ids.as_ptr().cast::<Id>(), count),
                std::slice::from_raw_parts(poses.as_ptr().cast::<Pose>(), count),
            )
        };
        let is_kept = recorder.with(|it| it.frame(time, ids, poses))?.map_err(refused)?;
        kept.set(|| is_kept.into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_spawn(
    recorder: butai_recorder,
    time: f64,
    id: butai_id,
    asset: In<butai_guid>,
) -> butai_result {
    call(|| asset.get("asset").and_then(|asset| recorder.with(|it| it.spawn(time, id.into(), asset.into()))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_despawn(recorder: butai_recorder, time: f64, id: butai_id) -> butai_result {
    call(|| recorder.with(|it| it.despawn(time, id.into())))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_teleport(recorder: butai_recorder, time: f64, id: butai_id) -> butai_result {
    call(|| recorder.with(|it| it.teleport(time, id.into())))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_patch(recorder: butai_recorder, time: f64, patch: butai_patch) -> butai_result {
    call(|| patch.get().and_then(|listed| recorder.with(|it| it.patch(time, listed.patch.clone()))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_input(
    recorder: butai_recorder,
    time: f64,
    channel: Text,
    value: In<butai_input>,
) -> butai_result {
    call(|| {
        let (channel, value) = (channel.get("channel")?, value.get("value")?.checked()?);
        recorder.with(|it| it.input(time, channel, value))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_marker(recorder: butai_recorder, time: f64, text: Text) -> butai_result {
    call(|| text.get("text").and_then(|text| recorder.with(|it| it.marker(time, text))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_set_name(recorder: butai_recorder, id: butai_id, name: Text) -> butai_result {
    call(|| name.get("name").and_then(|name| recorder.with(|it| it.set_name(id.into(), name))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_set_role(recorder: butai_recorder, id: butai_id, role: i32) -> butai_result {
    call(|| super::role(role).and_then(|role| recorder.with(|it| it.set_role(id.into(), role))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_set_scene(recorder: butai_recorder, scene: Text) -> butai_result {
    call(|| scene.get("scene").and_then(|scene| recorder.with(|it| it.set_scene(scene))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_set_note(recorder: butai_recorder, key: Text, text: Text) -> butai_result {
    call(|| {
        let (key, text) = (key.get("key")?, text.get("text")?);
        recorder.with(|it| it.set_note(key, text))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_pause(recorder: butai_recorder, time: f64) -> butai_result {
    call(|| recorder.with(|it| it.pause(time)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_resume(recorder: butai_recorder, time: f64) -> butai_result {
    call(|| recorder.with(|it| it.resume(time)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_flush(recorder: butai_recorder, pending: Out<butai_pending>) -> butai_result {
    pending.fill(|| recorder.with(|it| Work::Writing(it.flush()).into()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_save(recorder: butai_recorder, path: Text, pending: Out<butai_pending>) -> butai_result {
    pending.fill(|| {
        let path = path.get("path")?;
        recorder.rolling()?.with(|it| Work::Writing(it.save(path)).into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_recent(recorder: butai_recorder, pending: Out<butai_pending>) -> butai_result {
    pending.fill(|| recorder.rolling()?.with(|it| Work::Gathering(Box::new(it.recent())).into()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_status(recorder: butai_recorder, report: Out<butai_recorder_report>) -> butai_result {
    report.fill(|| {
        let shared = recorder.get()?;
        let session = shared.lock()?;
        let status = session.status();
        Ok(butai_recorder_report {
            frames: status.frames,
            dropped_frames: status.dropped_frames,
            dropped_events: status.dropped_events,
            duplicate_poses: status.duplicate_poses,
            queued_bytes: status.queued_bytes as u64,
            stored_bytes: status.stored_bytes,
            lost_chunks: status.lost_chunks,
            has_failed: status.error.is_some().into(),
            is_paused: session.running.as_ref().is_some_and(Recorder::is_paused).into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_check(recorder: butai_recorder) -> butai_result {
    call(|| recorder.get()?.lock()?.check())
}

#[unsafe(no_mangle)]
extern "C" fn butai_recorder_stop(recorder: butai_recorder) -> butai_result {
    call(|| {
        let shared = recorder.get()?;
        let mut session = shared.lock()?;
        if let Some(mut running) = session.running.take() {
            // A stop that fails gives only its error, so the counts are taken just before.
            drop(running.flush().wait());
            session.last_status = running.status();
            match running.stop() {
                Ok(status) => session.last_status = status,
                Err(error) => session.last_status.error = Some(error),
            }
        }
        session.check()
    })
}
