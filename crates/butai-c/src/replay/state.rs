//! All that holds at one moment of a recording.

use butai_replay::{Id, State};

use super::butai_input;
use crate::boundary::{Failure, Out, Text, butai_result, handle, list};
use crate::scene::{Listed, butai_patch};
use crate::values::{butai_bool, butai_guid, butai_id, butai_string, butai_transform, start_of};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_replay_state {
    id: u64,
}
handle!(butai_replay_state, State);

#[repr(C)]
pub struct butai_replay_frame {
    time: f64,
    ids: *const butai_id,
    poses: *const butai_transform,
    count: usize,
    is_recorded: butai_bool,
}

#[repr(C)]
pub struct butai_spawned {
    id: butai_id,
    asset: butai_guid,
}

#[repr(C)]
pub struct butai_channel {
    name: butai_string,
    value: butai_input,
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_state_frame(state: butai_replay_state, frame: Out<butai_replay_frame>) -> butai_result {
    frame.fill(|| {
        let state = state.get()?;
        Ok(butai_replay_frame {
            time: state.time(),
            ids: start_of(state.ids()),
            poses: start_of(state.poses()),
            count: state.ids().len(),
            is_recorded: state.is_recorded().into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_state_pose(
    state: butai_replay_state,
    id: butai_id,
    pose: Out<butai_transform>,
) -> butai_result {
    pose.fill(|| {
        let (state, id) = (state.get()?, Id::from(id));
        let absent = || Failure::not_found(format_args!("the object {id} has no pose at {} s", state.time()));
        let pose = state.pose(id).ok_or_else(absent)?;
        Ok(butai_transform { position: pose.position, rotation: pose.rotation, scale: pose.scale })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_state_spawned(
    state: butai_replay_state,
    spawned: Out<butai_spawned>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(spawned, capacity, count, |items| {
        items.extend(state.get()?.spawned(), |(id, asset)| butai_spawned { id: id.into(), asset: asset.into() })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_state_inputs(
    state: butai_replay_state,
    channels: Out<butai_channel>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(channels, capacity, count, |items| {
        items.extend(state.get()?.inputs(), |(name, value)| butai_channel { name: name.into(), value: value.into() })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_state_input(
    state: butai_replay_state,
    channel: Text,
    value: Out<butai_input>,
) -> butai_result {
    value.fill(|| Ok(state.get()?.input(channel.get("channel")?).map(Into::into).unwrap_or_default()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_replay_state_patch(state: butai_replay_state, patch: Out<butai_patch>) -> butai_result {
    patch.fill(|| Ok(butai_patch::new(Listed::from(state.get()?.patch()))))
}
