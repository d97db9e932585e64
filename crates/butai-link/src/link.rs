//! The game's handle on the link.

use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use butai_scene::{NodeId, Reference};

use crate::keeper::{Assignment, Keeper};
use crate::net::{Listener, Message};
use crate::{Error, Event, Frame, Mirror, Options, ViewRequest};

/// Listens for Maya or Blender, and mirrors its scene. Dropping it closes the connection and frees the port.
pub struct Link {
    keeper: Arc<Keeper>,
    mirror: Mirror,
    client: Option<String>,
    listener: Listener,
    tender: Option<(mpsc::Sender<Assignment>, JoinHandle<()>)>,
}

impl Link {
    /// Begins to listen, on threads of its own.
    pub fn listen(mut options: Options) -> Result<Self, Error> {
        let address = options.address;
        options.token.take_if(|it| it.is_empty());
        if options.token.is_none() && !address.ip().is_loopback() {
            return Err(Error::NeedsToken(address));
        }
        let (keeper, mirror) = Keeper::new(options)?;
        let keeper = Arc::new(keeper);
        let failed = |error| Error::Listen(address, error);
        let listener = Listener::start(keeper.clone()).map_err(failed)?;
        let ((sender, receiver), shared) = (mpsc::channel(), keeper.clone());
        let thread = std::thread::Builder::new().name("butai link files".into()).spawn(move || shared.tend(&receiver));
        Ok(Self { keeper, mirror, client: None, listener, tender: Some((sender, thread.map_err(failed)?)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// Takes the newest mirror, and returns what has happened. It never waits for the network or for welding.
    pub fn poll(&mut self) -> Vec<Event> {
        self.take(None)
    }

    /// Like [`poll`](Self::poll), but first waits up to `timeout` for something to happen.
    pub fn wait(&mut self, timeout: Duration) -> Vec<Event> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        self.take(Some(Instant::now() + timeout.min(YEAR)))
    }

    fn take(&mut self, deadline: Option<Instant>) -> Vec<Event> {
        let delivery = self.keeper.inbox.take(deadline);
        delivery.receipt.into_iter().for_each(|it| it.send());
        if let Some(mirror) = delivery.mirror {
            self.mirror = mirror;
        }
        for event in &delivery.events {
            match event {
                Event::Connected(name) => self.client = Some(name.clone()),
                Event::Disconnected => self.client = None,
                _ => {}
            }
        }
        delivery.events.into_iter().chain(delivery.views.into_iter().map(Event::View)).collect()
    }

    /// The linked scene as of the last poll. It is empty until a client has sent one.
    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    /// The name of the client that was connected at the last poll.
    pub fn client(&self) -> Option<&str> {
        self.client.as_deref()
    }

    /// The bytes of all messages so far, of all clients.
    pub fn bytes_received(&self) -> u64 {
        self.keeper.bytes_received.load(Ordering::Relaxed)
    }

    /// Sends a picture to the viewport that asked. It only copies, and does nothing if that client has gone.
    pub fn answer(&self, view: &ViewRequest, frame: Frame<'_>) -> Result<(), Error> {
        view.answered(frame).map(|message| self.reply(view, message))
    }

    /// Tells the artist why there is no picture.
    pub fn decline(&self, view: &ViewRequest, problem: &str) {
        self.reply(view, view.declined(problem));
    }

    fn reply(&self, view: &ViewRequest, message: Message) {
        if let Some(client) = self.keeper.client().filter(|it| it.connection == view.connection) {
            client.send(message);
        }
    }

    /// Has the viewports ask again, because the game's picture has changed by itself.
    pub fn redraw(&self) {
        if let Some(client) = self.keeper.client() {
            client.send(Message::new(serde_json::json!({"type": "redraw"})));
        }
    }

    /// Puts one of the game's own materials in a node's slot, or with `None` gives the slot back to the artist.
    ///
    /// A later poll shows it. It outlasts edits and reconnects, and a deletion that is undone.
    pub fn assign_material(&self, node: NodeId, slot: usize, material: Option<Reference>) {
        if let Some((sender, _)) = &self.tender {
            // The receiver lives as long as the link.
            let _ = sender.send(Assignment(node, slot, material));
        }
    }
}

impl std::fmt::Debug for Link {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Link").field("address", &self.address()).field("client", &self.client).finish_non_exhaustive()
    }
}

impl Drop for Link {
    /// Waits for the threads, since the library that holds their code may be unloaded next.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.tender.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
