//! Work that a recorder's worker has been asked to do.

use butai_replay::{Error, Pending, Recording};

use super::failed;
use super::player::butai_player;
use crate::boundary::{Exclusive, Failure, Out, Result, butai_result, call, handle};
use crate::values::butai_bool;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_pending {
    id: u64,
}
handle!(butai_pending, Exclusive<Work>);

pub(crate) enum Work {
    Writing(Pending<()>),
    Gathering(Box<Pending<Recording>>),
    /// With the recording, until a player takes it.
    Done(Option<Box<Recording>>),
    Failed(Error),
}

impl From<Work> for butai_pending {
    fn from(work: Work) -> Self {
        Self::new(Exclusive::new(work))
    }
}

impl Work {
    fn is_done(&mut self) -> bool {
        match self {
            Self::Writing(pending) => pending.is_done(),
            Self::Gathering(pending) => pending.is_done(),
            Self::Done(_) | Self::Failed(_) => true,
        }
    }

    fn wait(&mut self) -> Result {
        *self = match std::mem::replace(self, Self::Done(None)) {
            Self::Writing(pending) => pending.wait().map_or_else(Self::Failed, |()| Self::Done(None)),
            Self::Gathering(pending) => pending.wait().map_or_else(Self::Failed, |it| Self::Done(Some(Box::new(it)))),
            ended => ended,
        };
        if let Self::Failed(error) = self { Err(failed(error.clone())) } else { Ok(()) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_pending_is_done(pending: butai_pending, is_done: Out<butai_bool>) -> butai_result {
    is_done.fill(|| Ok(pending.get()?.lock()?.is_done().into()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_pending_wait(pending: butai_pending) -> butai_result {
    call(|| pending.get()?.lock()?.wait())
}

#[unsafe(no_mangle)]
extern "C" fn butai_pending_player(pending: butai_pending, player: Out<butai_player>) -> butai_result {
    player.fill(|| {
        let shared = pending.get()?;
        let mut work = shared.lock()?;
        work.wait()?;
        let recording = if let Work::Done(recording) = &mut *work { recording.take() } else { None };
        recording.map(|it| butai_player::start(*it)).ok_or_else(|| {
            Failure::argument("this work has no recording to give").hint("`butai_recorder_recent` gives one, once")
        })
    })
}
