//! What one poll gave.

use butai_link::{Changes, Event, ViewRequest};

use crate::assets::{BUTAI_KIND_MATERIAL, BUTAI_KIND_MESH, BUTAI_KIND_TEXTURE, butai_kind};
use crate::boundary::{Failure, Out, Result, butai_result, handle, list};
use crate::scene::{Listed, butai_patch};
use crate::values::{butai_bool, butai_reference, butai_string};

pub const BUTAI_LINK_CONNECTED: i32 = 1;
pub const BUTAI_LINK_DISCONNECTED: i32 = 2;
pub const BUTAI_LINK_REFUSED: i32 = 3;
pub const BUTAI_LINK_WARNING: i32 = 4;
pub const BUTAI_LINK_CHANGED: i32 = 5;
pub const BUTAI_LINK_VIEW: i32 = 6;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct butai_link_events {
    id: u64,
}
handle!(butai_link_events, Vec<Event>);

#[repr(C)]
pub struct butai_link_event {
    what: i32,
    time_changed: butai_bool,
    settings_changed: butai_bool,
    text: butai_string,
}

#[repr(C)]
pub struct butai_link_view {
    width: u32,
    height: u32,
    camera: [f32; 16],
    view: [f32; 16],
    projection: [f32; 16],
    left: f32,
    right: f32,
    bottom: f32,
    top: f32,
    near_plane: f32,
    far_plane: f32,
    is_orthographic: butai_bool,
    wants_depth: butai_bool,
}

impl butai_link_events {
    pub(super) fn view(self, index: usize) -> Result<ViewRequest> {
        match self.get()?.get(index) {
            Some(Event::View(view)) => Ok(view.clone()),
            _ => Err(Failure::argument(format_args!("event {index} is no BUTAI_LINK_VIEW"))),
        }
    }
}

fn changes(event: &Event) -> Option<&Changes> {
    if let Event::Changed(changes) = event { Some(changes) } else { None }
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_events_list(
    events: butai_link_events,
    items: Out<butai_link_event>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(items, capacity, count, |items| {
        items.extend(events.get()?.iter(), |event| {
            let (what, text) = match event {
                Event::Connected(name) => (BUTAI_LINK_CONNECTED, name.as_str()),
                Event::Disconnected => (BUTAI_LINK_DISCONNECTED, ""),
                Event::Refused(reason) => (BUTAI_LINK_REFUSED, reason.as_str()),
                Event::Warning(warning) => (BUTAI_LINK_WARNING, warning.as_str()),
                Event::Changed(_) => (BUTAI_LINK_CHANGED, ""),
                Event::View(view) => (BUTAI_LINK_VIEW, view.viewport()),
                _ => (0, ""),
            };
            let (time, settings) = changes(event).map_or((false, false), |it| (it.time, it.settings));
            butai_link_event { what, time_changed: time.into(), settings_changed: settings.into(), text: text.into() }
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_events_patch(events: butai_link_events, patch: Out<butai_patch>) -> butai_result {
    patch.fill(|| {
        let found = events.get()?.iter().find_map(changes).map(|it| it.patch.clone());
        Ok(butai_patch::new(Listed::from(found.unwrap_or_default())))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_events_changed(
    events: butai_link_events,
    kind: butai_kind,
    references: Out<butai_reference>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(references, capacity, count, |items| {
        let (events, none) = (events.get()?, Changes::default());
        let changes = events.iter().find_map(changes).unwrap_or(&none);
        let changed = match kind {
            BUTAI_KIND_MESH => &changes.meshes,
            BUTAI_KIND_MATERIAL => &changes.materials,
            BUTAI_KIND_TEXTURE => &changes.textures,
            _ => return Err(Failure::argument("a link has only meshes, materials and textures")),
        };
        items.extend(changed, |&it| it.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_events_view(
    events: butai_link_events,
    index: usize,
    view: Out<butai_link_view>,
) -> butai_result {
    view.fill(|| {
        let request = events.view(index)?;
        let ([width, height], frustum) = (request.size(), request.frustum());
        Ok(butai_link_view {
            width,
            height,
            camera: request.camera_matrix().into(),
            view: request.view_matrix().into(),
            projection: request.projection_matrix().into(),
            left: frustum.left,
            right: frustum.right,
            bottom: frustum.bottom,
            top: frustum.top,
            near_plane: frustum.near,
            far_plane: frustum.far,
            is_orthographic: frustum.orthographic.into(),
            wants_depth: request.wants_depth().into(),
        })
    })
}
