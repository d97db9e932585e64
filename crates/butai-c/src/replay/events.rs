//! The events that one move of a player passed.

use butai_replay::{Event, EventKind};

use super::butai_input;
use crate::boundary::{Failure, Out, butai_result, handle, list};
use crate::scene::{Listed, butai_patch};
use crate::values::{butai_guid, butai_id, butai_string};

pub const BUTAI_REPLAY_SPAWN: i32 = 1;
pub const BUTAI_REPLAY_DESPAWN: i32 = 2;
pub const BUTAI_REPLAY_TELEPORT: i32 = 3;
pub const BUTAI_REPLAY_PATCH: i32 = 4;
pub const BUTAI_REPLAY_INPUT: i32 = 5;
pub const BUTAI_REPLAY_MARKER: i32 = 6;
pub const BUTAI_REPLAY_PAUSE: i32 = 7;
pub const BUTAI_REPLAY_RESUME: i32 = 8;
pub const BUTAI_REPLAY_DROPPED: i32 = 9;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_replay_events {
    id: u64,
}
handle!(butai_replay_events, Vec<Event>);

#[repr(C)]
#[derive(Default)]
pub struct butai_replay_event {
    time: f64,
    id: butai_id,
    asset: butai_guid,
    text: butai_string,
    input: butai_input,
    dropped_frames: u64,
    dropped_events: u64,
    what: i32,
}

impl butai_replay_event {
    fn new(event: &Event) -> Self {
        let id = event.kind.object().map(Into::into).unwrap_or_default();
        let mut it = Self { time: event.time, id, ..Self::default() };
        match &event.kind {
            EventKind::Spawn(_, asset) => (it.what, it.asset) = (BUTAI_REPLAY_SPAWN, (*asset).into()),
            EventKind::Despawn(_) => it.what = BUTAI_REPLAY_DESPAWN,
            EventKind::Teleport(_) => it.what = BUTAI_REPLAY_TELEPORT,
            EventKind::Patch(_) => it.what = BUTAI_REPLAY_PATCH,
            EventKind::Input(channel, value) => {
                (it.what, it.text, it.input) = (BUTAI_REPLAY_INPUT, (&**channel).into(), (*value).into());
            }
            EventKind::Marker(text) => (it.what, it.text) = (BUTAI_REPLAY_MARKER, (&**text).into()),
            EventKind::Pause => it.what = BUTAI_REPLAY_PAUSE,
            EventKind::Resume => it.what = BUTAI_REPLAY_RESUME,
            EventKind::Dropped(frames, events) => {
                (it.what, it.dropped_frames, it.dropped_events) = (BUTAI_REPLAY_DROPPED, *frames, *events);
            }
            _ => {}
        }
        it
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_events_list(
    events: butai_replay_events,
    items: Out<butai_replay_event>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(items, capacity, count, |items| items.extend(events.get()?.iter(), butai_replay_event::new))
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_events_patch(
    events: butai_replay_events,
    index: usize,
    patch: Out<butai_patch>,
) -> butai_result {
    patch.fill(|| match events.get()?.get(index).map(|event| &event.kind) {
        Some(EventKind::Patch(patch)) => Ok(butai_patch::new(Listed::from(patch.clone()))),
        _ => Err(Failure::argument(format_args!("there is no patch at index {index} of these events"))),
    })
}
