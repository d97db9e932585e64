//! Kinds of instance that the game runs through callbacks.

use std::marker::PhantomData;

use butai_runtime::{Asset, Assets, Data, Error, Flow, Kind, Manager, Parameters, Step};

use super::instance::{butai_instance, butai_parameters};
use super::{AnyManager, butai_manager};
use crate::assets::{butai_assets, butai_kind, kind_of};
use crate::boundary::{Failure, Growing, Host, In, Out, Owned, Result, answer, butai_result, in_callback};
use crate::data::butai_data;
use crate::values::butai_bool;

const WHAT: &str = "of a kind with callbacks";

#[repr(C)]
pub struct butai_manager_callbacks {
    size: usize,
    user: Host,
    start: Option<extern "C" fn(Host, butai_data, *const butai_parameters, *mut Host, *mut f64) -> butai_result>,
    apply: Option<extern "C" fn(Host, Host, *const butai_parameters, butai_bool)>,
    advance: Option<extern "C" fn(Host, Host, *const butai_parameters, f64, f64) -> butai_bool>,
    restart: Option<extern "C" fn(Host, Host, *const butai_parameters, f64)>,
    stop: Option<extern "C" fn(Host, Host)>,
    updated: Option<extern "C" fn(Host, f64)>,
    destroy: Option<extern "C" fn(Host)>,
}

// SAFETY: it begins with its size, and holds only nullable pointers.
unsafe impl Growing for butai_manager_callbacks {
    const FIRST: usize = std::mem::offset_of!(Self, destroy) + size_of::<Host>();
}

/// The callbacks of a manager that exists. Dropping it ends their use.
pub(crate) struct Callbacks(butai_manager_callbacks);

struct Hosted<T>(Callbacks, PhantomData<T>);

struct State {
    pointer: Host,
    length: f64,
    _data: Owned,
}

pub(crate) fn hosted_manager<T: Asset>(assets: &Assets, callbacks: Callbacks) -> Box<dyn AnyManager> {
    Box::new(Manager::new(assets, Hosted::<T>(callbacks, PhantomData)))
}

impl Callbacks {
    fn start(&self, data: butai_data, parameters: &Parameters<Host>) -> Result<State, Error> {
        let (start, user) = (self.0.start.expect("creating the manager checks it"), self.0.user);
        let (lent, mut pointer, mut length) = (Owned(data.id), Host::default(), -1.0);
        answer(|| {
            in_callback(|| start(user, data, &butai_parameters::from(parameters), &raw mut pointer, &raw mut length))
        })?;
        Ok(State { pointer, length, _data: lent })
    }
}

impl Drop for Callbacks {
    fn drop(&mut self) {
        if let Some(destroy) = self.0.destroy {
            in_callback(|| destroy(self.0.user));
        }
    }
}

impl<T: Asset> Kind for Hosted<T> {
    type Data = T;
    type Parameters = Host;
    type State = State;

    fn start(&mut self, data: &Data<T>, parameters: &Parameters<Host>) -> Result<State, Error> {
        self.0.start(butai_data::of(data.clone()), parameters)
    }

    fn length(&self, state: &State) -> Option<f64> {
        (state.length >= 0.0).then_some(state.length)
    }

    fn apply(&mut self, state: &mut State, parameters: &Parameters<Host>, is_paused: bool) {
        if let butai_manager_callbacks { apply: Some(apply), user, .. } = self.0.0 {
            in_callback(|| apply(user, state.pointer, &butai_parameters::from(parameters), is_paused.into()));
        }
    }

    fn advance(&mut self, state: &mut State, parameters: &Parameters<Host>, step: Step) -> Flow {
        let butai_manager_callbacks { advance: Some(advance), user, .. } = self.0.0 else { return Flow::Running };
        match in_callback(|| advance(user, state.pointer, &butai_parameters::from(parameters), step.time, step.delta)) {
            0 => Flow::Finished,
            _ => Flow::Running,
        }
    }

    fn restart(&mut self, state: &mut State, parameters: &Parameters<Host>, time: f64) {
        if let butai_manager_callbacks { restart: Some(restart), user, .. } = self.0.0 {
            in_callback(|| restart(user, state.pointer, &butai_parameters::from(parameters), time));
        }
    }

    fn stop(&mut self, state: State) {
        if let butai_manager_callbacks { stop: Some(stop), user, .. } = self.0.0 {
            in_callback(|| stop(user, state.pointer));
        }
    }

    fn updated(&mut self, seconds: f64) {
        if let butai_manager_callbacks { updated: Some(updated), user, .. } = self.0.0 {
            in_callback(|| updated(user, seconds));
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_manager_create(
    assets: butai_assets,
    kind: butai_kind,
    callbacks: In<butai_manager_callbacks>,
    manager: Out<butai_manager>,
) -> butai_result {
    manager.fill(|| {
        let (kind, callbacks) = (kind_of(kind)?, callbacks.options()?);
        callbacks.start.ok_or_else(|| Failure::argument("the callback `start` is null"))?;
        butai_manager::create(assets, |assets| Ok(kind.manager(assets, Callbacks(callbacks))))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_set_user(instance: butai_instance, user: Host) -> butai_result {
    instance.change_own(WHAT, |own| {
        *own = user;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_instance_state(instance: butai_instance, state: Out<Host>) -> butai_result {
    state.fill(|| Ok(instance.read(WHAT, |state: &State| Ok(state.pointer))?.unwrap_or_default()))
}
