//! `link.h`: the live link.

mod events;
mod mirror;
mod options;

use std::sync::Arc;

use ::butai_link::{Error, Frame, Link};
use butai_scene::Reference;
use events::butai_link_events;
use options::butai_link_options;

use crate::boundary::{BUTAI_ERROR_IO, Exclusive, Failure, Growing, In, Out, Text, butai_result, call, handle};
use crate::data::butai_data;
use crate::values::{butai_bool, butai_id, butai_reference};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_link {
    id: u64,
}
handle!(butai_link, Exclusive<Link>);

#[repr(C)]
pub struct butai_link_report {
    bytes_received: u64,
    port: u32,
    is_connected: butai_bool,
}

#[repr(C)]
pub struct butai_link_frame {
    size: usize,
    color: In<u8>,
    depth: In<f32>,
    pixel_count: usize,
    is_bottom_up: butai_bool,
    reserved: i32,
}

// SAFETY: it begins with its size, and holds only numbers and nullable pointers.
unsafe impl Growing for butai_link_frame {
    const FIRST: usize = std::mem::offset_of!(Self, reserved) + size_of::<i32>();
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Listen(..) => {
                Self::new(BUTAI_ERROR_IO, error).hint("end the program that has the port, or choose another")
            }
            Error::Folder(..) => Self::not_found(error),
            Error::NeedsToken(_) => Self::argument(error).hint("set `token`, or listen on 127.0.0.1"),
            _ => Self::argument(error),
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_listen(options: In<butai_link_options>, link: Out<butai_link>) -> butai_result {
    link.fill(|| Ok(butai_link::new(Exclusive::new(Link::listen(options.options()?.checked()?)?))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_status(link: butai_link, report: Out<butai_link_report>) -> butai_result {
    report.fill(|| {
        link.get()?.lock().map(|link| butai_link_report {
            bytes_received: link.bytes_received(),
            port: link.address().port().into(),
            is_connected: link.client().is_some().into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_poll(link: butai_link, events: Out<butai_link_events>) -> butai_result {
    events.fill(|| {
        let polled = link.get()?.lock()?.poll();
        Ok(if polled.is_empty() { butai_link_events::default() } else { butai_link_events::new(polled) })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_mirror(link: butai_link, mirror: Out<butai_data>) -> butai_result {
    mirror.fill(|| Ok(butai_data::of(Arc::new(link.get()?.lock()?.mirror().clone()))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_assign_material(
    link: butai_link,
    node: butai_id,
    slot: usize,
    material: In<butai_reference>,
) -> butai_result {
    call(|| {
        let material = Some(material.get("material")?.checked()?).filter(|it| *it != Reference::Null);
        link.get()?.lock().map(|link| link.assign_material(node.into(), slot, material))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_answer(
    link: butai_link,
    events: butai_link_events,
    index: usize,
    frame: In<butai_link_frame>,
) -> butai_result {
    call(|| {
        let (view, given) = (events.view(index)?, frame.options()?);
        if given.reserved != 0 {
            return Err(Failure::argument("`reserved` is not 0").hint("zero the struct before you set its fields"));
        }
        let mut frame = Frame::new(given.color.slice("color", given.pixel_count.saturating_mul(4))?);
        frame.depth = (!given.depth.is_null()).then(|| given.depth.slice("depth", given.pixel_count)).transpose()?;
        frame.bottom_up = given.is_bottom_up != 0;
        Ok(link.get()?.lock()?.answer(&view, frame)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_decline(
    link: butai_link,
    events: butai_link_events,
    index: usize,
    problem: Text,
) -> butai_result {
    call(|| {
        let (view, problem) = (events.view(index)?, problem.get("problem")?);
        link.get()?.lock().map(|link| link.decline(&view, problem))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_link_redraw(link: butai_link) -> butai_result {
    call(|| link.get()?.lock().map(|link| link.redraw()))
}
