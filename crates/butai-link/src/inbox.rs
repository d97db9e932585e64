//! What waits for the game's next poll. It cannot grow without bound, and its lock is never held for long.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use crate::net::{Message, Outbox};
use crate::{Changes, Mirror, ViewRequest};

const MOST_EVENTS: usize = 256;
const MOST_WARNINGS: usize = 32;
pub(crate) const MOST_VIEWPORTS: usize = 16;

/// What has happened since the last poll.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A client has been let in. The text is its name, such as `Blender 4.5.1`.
    Connected(String),
    /// That client has gone. The mirror stays.
    Disconnected,
    /// A client was sent away for this reason, and the mirror is as it was.
    Refused(String),
    /// Something that the artist should mend, such as a missing texture.
    Warning(String),
    /// The mirror has been replaced. One poll gives at most one of these, however many updates came.
    Changed(Changes),
    /// A viewport wants a picture of the mirror as it now is. These come last.
    View(ViewRequest),
}

/// Whom to tell once the game has taken a mirror.
pub(crate) struct Receipt {
    pub outbox: Arc<Outbox>,
    /// The number of the newest update, unless the engine alone has changed the mirror.
    pub number: Option<u64>,
    pub warnings: Vec<String>,
}

impl Receipt {
    pub fn send(self) {
        self.outbox.send(Message::new(match self.number {
            Some(number) => serde_json::json!({"type": "applied", "number": number, "warnings": self.warnings}),
            None => serde_json::json!({"type": "redraw"}),
        }));
    }
}

#[derive(Default)]
pub(crate) struct Delivery {
    pub events: VecDeque<Event>,
    pub mirror: Option<Mirror>,
    pub receipt: Option<Receipt>,
    pub views: Vec<ViewRequest>,
}

struct Contents {
    waiting: Delivery,
    /// The mirror that the game has.
    taken: Mirror,
}

pub(crate) struct Inbox {
    contents: Mutex<Contents>,
    filled: Condvar,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Inbox {
    pub fn new(taken: Mirror, wake: Option<Arc<dyn Fn() + Send + Sync>>) -> Self {
        Self { contents: Mutex::new(Contents { waiting: Delivery::default(), taken }), filled: Condvar::new(), wake }
    }

    fn ring(&self) {
        self.filled.notify_all();
        self.wake.iter().for_each(|wake| wake());
    }

    pub fn tell(&self, event: Event) {
        self.tell_together([event]);
    }

    /// One poll takes all of these, or none.
    pub fn tell_together(&self, news: impl IntoIterator<Item = Event>) {
        let mut contents = self.contents.lock();
        let Delivery { events, views, .. } = &mut contents.waiting;
        for event in news {
            if matches!(event, Event::Disconnected) {
                views.clear();
            }
            if events.len() >= MOST_EVENTS {
                // The oldest remark goes, and only for want of one the oldest coming or going.
                let remark = events.iter().position(|it| matches!(it, Event::Warning(_) | Event::Refused(_)));
                events.remove(remark.unwrap_or(usize::from(matches!(events[0], Event::Changed(_)))));
            }
            events.push_back(event);
        }
        drop(contents);
        self.ring();
    }

    /// Returns the request if too many viewports are waiting.
    pub fn ask(&self, view: ViewRequest) -> Option<ViewRequest> {
        let mut contents = self.contents.lock();
        let views = &mut contents.waiting.views;
        views.retain(|it| it.viewport() != view.viewport());
        if views.len() >= MOST_VIEWPORTS {
            return Some(view);
        }
        views.push(view);
        drop(contents);
        self.ring();
        None
    }

    /// Puts a mirror in place of any that still waits. Only one thread may do so at a time.
    pub fn publish(&self, mirror: Mirror, mut receipt: Option<Receipt>) {
        // The comparison runs without the lock. Meanwhile the game may take the mirror that waits, but only once.
        let (mut contents, changes) = loop {
            let base = self.contents.lock().taken.clone();
            let changes = mirror.changes_since(&base);
            let contents = self.contents.lock();
            if Arc::ptr_eq(&contents.taken.scene, &base.scene) {
                break (contents, changes);
            }
        };
        let waiting = &mut contents.waiting;
        if let Some((new, mut old)) = receipt.as_mut().zip(waiting.receipt.take())
            && Arc::ptr_eq(&new.outbox, &old.outbox)
        {
            new.number = new.number.or(old.number);
            new.warnings.append(&mut old.warnings);
        }
        receipt.iter_mut().for_each(|it| it.warnings.truncate(MOST_WARNINGS));
        waiting.receipt = receipt;
        let stale = waiting.events.iter().position(|it| matches!(it, Event::Changed(_)));
        let stale = (stale.and_then(|at| waiting.events.remove(at)), waiting.mirror.replace(mirror));
        waiting.events.push_back(Event::Changed(changes));
        drop(contents);
        drop(stale);
        self.ring();
    }

    /// Takes all that waits. With a `deadline`, it first waits until then for there to be something.
    pub fn take(&self, deadline: Option<Instant>) -> Delivery {
        let mut contents = self.contents.lock();
        if let Some(deadline) = deadline {
            let is_empty = |it: &mut Contents| it.waiting.events.is_empty() && it.waiting.views.is_empty();
            self.filled.wait_while_until(&mut contents, is_empty, deadline);
        }
        let delivery = std::mem::take(&mut contents.waiting);
        if let Some(mirror) = &delivery.mirror {
            contents.taken = mirror.clone();
        }
        delivery
    }
}
