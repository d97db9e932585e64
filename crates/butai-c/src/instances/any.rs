//! A manager of any kind. Instances are their bits.

use std::any::Any;

use butai_runtime::{Error, Instance, Kind, Manager, Span, Status};
use butai_scene::Transform;

use crate::assets::Claim;
use crate::boundary::{BUTAI_ERROR_STALE, BUTAI_ERROR_WRONG_TYPE, Failure, Result};

/// The parameters of every kind, to change.
pub(crate) struct Fields<'a> {
    pub transform: &'a mut Transform,
    pub speed: &'a mut f32,
    pub looping: &'a mut bool,
    pub duration: &'a mut Option<Span>,
    pub own: &'a mut dyn Any,
}

/// An instance as it is now.
pub(crate) struct Snapshot<'a> {
    pub parameters: super::instance::butai_parameters,
    pub time: f64,
    pub state: Option<&'a dyn Any>,
}

pub(crate) trait AnyManager: Any + Send {
    fn emit(&mut self, name: &str, is_unique: bool) -> Result<u64>;
    fn emit_claim(&mut self, claim: &Claim) -> Result<u64>;
    fn update(&mut self, seconds: f64);
    fn stop_all(&mut self);
    fn count(&self) -> usize;
    fn each_started(&self, visit: &mut dyn FnMut(u64));
    fn next_failure(&mut self) -> Option<(u64, Error)>;
    fn status(&self, id: u64) -> Status;
    fn snapshot(&self, id: u64) -> Result<Snapshot<'_>>;
    fn fields(&mut self, id: u64) -> Result<Fields<'_>>;
    fn set_paused(&mut self, id: u64, is_paused: bool) -> Result;
    fn stop(&mut self, id: u64) -> Result;
}

fn typed<K>(id: u64) -> Result<Instance<K>> {
    Instance::from_bits(id).ok_or_else(|| Failure::new(BUTAI_ERROR_STALE, "no manager has emitted this instance"))
}

impl<K: Kind + 'static> AnyManager for Manager<K>
where
    Self: Send,
{
    fn emit(&mut self, name: &str, is_unique: bool) -> Result<u64> {
        Ok(if is_unique { self.emit_unique(name) } else { self.emit(name) }?.to_bits())
    }

    fn emit_claim(&mut self, claim: &Claim) -> Result<u64> {
        let wrong =
            || Failure::new(BUTAI_ERROR_WRONG_TYPE, "the asset was not loaded as the kind that this manager runs");
        Ok(self.emit_handle(claim.typed().ok_or_else(wrong)?)?.to_bits())
    }

    fn update(&mut self, seconds: f64) {
        self.update(seconds);
    }

    fn stop_all(&mut self) {
        self.stop_all();
    }

    fn count(&self) -> usize {
        self.len()
    }

    fn each_started(&self, visit: &mut dyn FnMut(u64)) {
        self.iter().for_each(|(instance, ..)| visit(instance.to_bits()));
    }

    fn next_failure(&mut self) -> Option<(u64, Error)> {
        self.next_failure().map(|(instance, error)| (instance.to_bits(), error))
    }

    fn status(&self, id: u64) -> Status {
        Instance::from_bits(id).map_or(Status::Ended, |instance| self.status(instance))
    }

    fn snapshot(&self, id: u64) -> Result<Snapshot<'_>> {
        let instance = typed(id)?;
        let state = self.state(instance).map(|state| state as &dyn Any);
        Ok(Snapshot { parameters: self.parameters(instance)?.into(), time: self.time(instance)?, state })
    }

    fn fields(&mut self, id: u64) -> Result<Fields<'_>> {
        let butai_runtime::Parameters { transform, speed, looping, duration, kind, .. } =
            self.parameters_mut(typed(id)?)?;
        Ok(Fields { transform, speed, looping, duration, own: kind })
    }

    fn set_paused(&mut self, id: u64, is_paused: bool) -> Result {
        Ok(if is_paused { self.pause(typed(id)?) } else { self.resume(typed(id)?) }?)
    }

    fn stop(&mut self, id: u64) -> Result {
        Ok(self.stop(typed(id)?)?)
    }
}
