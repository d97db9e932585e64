//! What the link's threads share, and the only place where the mirror changes.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use butai_scene::{NodeId, Reference, SceneBuilder};
use parking_lot::Mutex;

use crate::error::Refusal;
use crate::inbox::{Inbox, Receipt};
use crate::mesh::Arrays;
use crate::mirror::nodes::Composer;
use crate::mirror::state::{Applying, State};
use crate::net::Outbox;
use crate::space::Axes;
use crate::texture::Folders;
use crate::{Error, Event, Mirror, Options, Setting, wire};

/// How often the textures' files are looked at.
const WATCH: Duration = Duration::from_millis(250);

/// The most of a client's own warnings that one update brings to the game.
const MOST_REMARKS: usize = 200;

/// The game's own material for a node's slot, or the end of that.
pub struct Assignment(pub NodeId, pub usize, pub Option<Reference>);

struct Newest {
    state: Arc<State>,
    composer: Composer,
}

pub struct Keeper {
    pub options: Options,
    pub folders: Folders,
    pub inbox: Inbox,
    pub bytes_received: AtomicU64,
    /// Held for the whole of an update, so the game's thread never takes it.
    newest: Mutex<Newest>,
    /// It changes only under the lock of `newest`.
    client: Mutex<Option<Arc<Outbox>>>,
}

impl Keeper {
    /// The keeper, and its first mirror.
    pub fn new(mut options: Options) -> Result<(Self, Mirror), Error> {
        options.settings = Setting::complete(options.settings);
        let state = Arc::new(State::empty(&options));
        let mirror = Mirror { state: state.clone(), scene: Arc::new(SceneBuilder::new(options.space).finish()) };
        let keeper = Self {
            folders: Folders::new(&options)?,
            inbox: Inbox::new(mirror.clone(), options.wake.clone()),
            bytes_received: AtomicU64::new(0),
            newest: Mutex::new(Newest { state, composer: Composer::default() }),
            client: Mutex::new(None),
            options,
        };
        Ok((keeper, mirror))
    }

    pub fn client(&self) -> Option<Arc<Outbox>> {
        self.client.lock().clone()
    }

    pub fn is_client(&self, outbox: &Outbox) -> bool {
        self.client().is_some_and(|it| it.connection == outbox.connection)
    }

    /// Makes this the one client, and welcomes it. Returns the one whom it replaces.
    pub fn admit(&self, outbox: &Arc<Outbox>, name: String) -> Option<Arc<Outbox>> {
        let newest = self.newest.lock();
        outbox.send(crate::net::Message::new(serde_json::json!({
            "type": "welcome",
            "engine": self.options.name,
            "arrays": newest.state.arrays.keys().collect::<Vec<_>>(),
            "frames": self.options.frames,
            "rigs": self.options.rigs,
            "folders": self.folders.names(),
            "message_limit": self.options.message_limit,
            "settings": self.options.settings.iter().map(Setting::declaration).collect::<Vec<_>>(),
        })));
        let replaced = self.client.lock().replace(outbox.clone());
        if replaced.is_some() {
            self.inbox.tell(Event::Disconnected);
        }
        self.inbox.tell(Event::Connected(name));
        replaced
    }

    /// A client's refusal arrives with its end, so that the game can tell it from a stranger's.
    pub fn dismiss(&self, outbox: &Outbox, refusal: Option<&Refusal>) {
        let newest = self.is_client(outbox).then(|| self.newest.lock());
        let has_left =
            newest.is_some() && self.client.lock().take_if(|it| it.connection == outbox.connection).is_some();
        if has_left || refusal.is_some() {
            let refused = refusal.map(|it| Event::Refused(it.message.clone()));
            self.inbox.tell_together(refused.into_iter().chain(has_left.then_some(Event::Disconnected)));
        }
    }

    /// Applies an update, whole or not at all, and returns the client's axes.
    pub fn apply(&self, from: &Outbox, mut update: wire::Update, received: &Arrays) -> Result<Axes, Refusal> {
        let mut newest = self.newest.lock();
        if self.is_client(from) {
            let (number, mut with) = (update.number, self.applying(received));
            let remarks = std::mem::take(&mut update.warnings);
            let state = newest.state.updated(update, &mut with)?;
            remarks.iter().take(MOST_REMARKS).for_each(|it| self.inbox.tell(Event::Warning(format!("{it:.1000}"))));
            // The old arrays are freed only once the game can have the new mirror.
            let _old = std::mem::replace(&mut newest.state, Arc::new(state));
            self.publish(&mut newest, Some(number), with.warnings);
        }
        Ok(newest.state.axes)
    }

    fn applying<'a>(&'a self, received: &'a Arrays) -> Applying<'a> {
        Applying { options: &self.options, folders: &self.folders, received, warnings: Vec::new() }
    }

    fn publish(&self, newest: &mut Newest, number: Option<u64>, warnings: Vec<String>) {
        let scene = Arc::new(newest.composer.scene(&newest.state, self.options.space));
        warnings.iter().for_each(|it| self.inbox.tell(Event::Warning(it.clone())));
        let receipt = self.client().map(|outbox| Receipt { outbox, number, warnings });
        self.inbox.publish(Mirror { state: newest.state.clone(), scene }, receipt);
    }

    /// Makes the engine's own changes to the mirror, until the link is dropped.
    pub fn tend(&self, assignments: &Receiver<Assignment>) {
        loop {
            match assignments.recv_timeout(WATCH) {
                Ok(first) => self.assign(std::iter::once(first).chain(assignments.try_iter())),
                Err(RecvTimeoutError::Timeout) => self.reload(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn assign(&self, assignments: impl Iterator<Item = Assignment>) {
        let mut newest = self.newest.lock();
        for Assignment(node, slot, material) in assignments {
            let slots = Arc::make_mut(&mut Arc::make_mut(&mut newest.state).assigned).entry(node).or_default();
            slots.retain(|it| it.0 != slot);
            slots.extend(material.map(|it| (slot, it)));
        }
        self.publish(&mut newest, None, Vec::new());
    }

    fn reload(&self) {
        // A slow disk must not hold up an update.
        let textures = self.newest.lock().state.textures.clone();
        let stale: Vec<_> =
            textures.iter().filter(|(_, it)| self.folders.is_stale(&it.value)).map(|it| *it.0).collect();
        if !stale.is_empty() {
            let (mut newest, none) = (self.newest.lock(), Arrays::default());
            let mut with = self.applying(&none);
            Arc::make_mut(&mut newest.state).reload(&stale, &mut with);
            self.publish(&mut newest, None, with.warnings);
        }
    }
}
