//! One instance: its status, its parameters and its controls.

use std::any::Any;

use butai_runtime::{Parameters, Span, Status};

use super::any::Fields;
use super::{amount, butai_manager};
use crate::boundary::{BUTAI_ERROR_WRONG_TYPE, Failure, Host, In, Out, Result, butai_result, call};
use crate::values::{butai_bool, butai_transform};

pub const BUTAI_STATUS_ENDED: i32 = 0;
pub const BUTAI_STATUS_WAITING: i32 = 1;
pub const BUTAI_STATUS_PLAYING: i32 = 2;
pub const BUTAI_STATUS_PAUSED: i32 = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_instance {
    pub(super) manager: butai_manager,
    pub(super) id: u64,
}

#[repr(C)]
pub struct butai_parameters {
    transform: butai_transform,
    speed: f32,
    looping: butai_bool,
    duration: f64,
    user: Host,
}

impl<K: Any> From<&Parameters<K>> for butai_parameters {
    fn from(it: &Parameters<K>) -> Self {
        Self {
            transform: it.transform.into(),
            speed: it.speed,
            looping: it.looping.into(),
            duration: it.duration.map_or(-1.0, Span::seconds),
            user: (&it.kind as &dyn Any).downcast_ref().copied().unwrap_or_default(),
        }
    }
}

fn is_not(what: &str) -> Failure {
    Failure::new(BUTAI_ERROR_WRONG_TYPE, format_args!("the instance is not {what}"))
}

impl butai_instance {
    fn change(self, body: impl FnOnce(Fields<'_>) -> Result) -> butai_result {
        call(|| self.manager.with(|manager| body(manager.fields(self.id)?)))
    }

    /// Changes the parameters that the kind `what` adds.
    pub(super) fn change_own<P: Any>(self, what: &str, body: impl FnOnce(&mut P) -> Result) -> butai_result {
        self.change(|fields| body(fields.own.downcast_mut().ok_or_else(|| is_not(what))?))
    }

    /// Reads the state of an instance of the kind `what`. There is none before it has started.
    pub(super) fn read<S: Any, R>(self, what: &str, body: impl FnOnce(&S) -> Result<R>) -> Result<Option<R>> {
        self.manager.with(|manager| {
            let state = manager.snapshot(self.id)?.state;
            state.map(|state| body(state.downcast_ref().ok_or_else(|| is_not(what))?)).transpose()
        })
    }

    pub(super) fn read_started<S: Any, R>(self, what: &str, body: impl FnOnce(&S) -> Result<R>) -> Result<R> {
        let early = || Failure::not_found("the instance has not started").hint("wait until its status is playing");
        self.read(what, body)?.ok_or_else(early)
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_status(instance: butai_instance, status: Out<i32>) -> butai_result {
    status.fill(|| {
        instance.manager.with(|manager| {
            Ok(match manager.status(instance.id) {
                Status::Waiting => BUTAI_STATUS_WAITING,
                Status::Playing => BUTAI_STATUS_PLAYING,
                Status::Paused => BUTAI_STATUS_PAUSED,
                _ => BUTAI_STATUS_ENDED,
            })
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_time(instance: butai_instance, seconds: Out<f64>) -> butai_result {
    seconds.fill(|| instance.manager.with(|manager| Ok(manager.snapshot(instance.id)?.time)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_parameters(instance: butai_instance, parameters: Out<butai_parameters>) -> butai_result {
    parameters.fill(|| instance.manager.with(|manager| Ok(manager.snapshot(instance.id)?.parameters)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_transform(instance: butai_instance, transform: In<butai_transform>) -> butai_result {
    instance.change(|fields| transform.get("transform")?.checked().map(|it| *fields.transform = it))
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_position(instance: butai_instance, x: f32, y: f32, z: f32) -> butai_result {
    instance.change(|fields| {
        let moved = butai_scene::Transform { position: [x, y, z].into(), ..*fields.transform };
        butai_transform::from(moved).checked().map(|it| *fields.transform = it)
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_speed(instance: butai_instance, speed: f32) -> butai_result {
    instance.change(|fields| amount("speed", speed.into()).map(|_| *fields.speed = speed))
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_looping(instance: butai_instance, looping: butai_bool) -> butai_result {
    instance.change(|fields| {
        *fields.looping = looping != 0;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_duration(instance: butai_instance, seconds: f64) -> butai_result {
    instance.change(|fields| {
        if seconds.is_nan() {
            return Err(Failure::argument("`seconds` is not a number"));
        }
        *fields.duration = (seconds >= 0.0).then_some(Span::Seconds(seconds));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_frames(instance: butai_instance, frames: u32) -> butai_result {
    butai_instance_set_duration(instance, Span::Frames(frames).seconds())
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_pause(instance: butai_instance) -> butai_result {
    call(|| instance.manager.with(|manager| manager.set_paused(instance.id, true)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_resume(instance: butai_instance) -> butai_result {
    call(|| instance.manager.with(|manager| manager.set_paused(instance.id, false)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_stop(instance: butai_instance) -> butai_result {
    call(|| instance.manager.with(|manager| manager.stop(instance.id)))
}
