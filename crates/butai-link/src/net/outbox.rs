//! What waits to be sent to one client. A newer message replaces an older of its kind, so that a client that does
//! not read costs bounded memory, and never blocks the game.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};

use super::{MAGIC, VERSION};
use crate::error::Refusal;
use crate::inbox::MOST_VIEWPORTS;

/// How long a refused client has to read why. To close at once on bytes that were not read would reset the
/// connection, and the reason would be lost.
const GRACE: Duration = Duration::from_secs(3);

pub struct Message {
    pub head: Value,
    pub body: Vec<u8>,
}

impl Message {
    pub fn new(head: Value) -> Self {
        Self { head, body: Vec::new() }
    }
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Message>,
    /// Nothing more is taken.
    is_closing: bool,
    is_closed: bool,
}

pub struct Outbox {
    pub connection: u64,
    pub stream: TcpStream,
    queue: Mutex<Queue>,
    changed: Condvar,
}

impl Outbox {
    pub fn new(connection: u64, stream: TcpStream) -> Self {
        Self { connection, stream, queue: Mutex::default(), changed: Condvar::new() }
    }

    pub fn send(&self, message: Message) {
        let mut queue = self.queue.lock();
        if queue.is_closing {
            return;
        }
        queue.messages.retain(|it| ["type", "viewport"].iter().any(|key| it.head[key] != message.head[key]));
        let mut frames = queue.messages.iter().enumerate().filter(|(_, it)| it.head["type"] == "frame").map(|it| it.0);
        if let Some(oldest) = frames.next().filter(|_| frames.count() >= 2 * MOST_VIEWPORTS) {
            queue.messages.remove(oldest);
        }
        queue.messages.push_back(message);
        self.changed.notify_all();
    }

    /// Sends the last message.
    pub fn refuse(&self, refusal: &Refusal) {
        let mut queue = self.queue.lock();
        if !std::mem::replace(&mut queue.is_closing, true) {
            queue.messages.retain(|it| it.body.is_empty());
            let head = json!({"type": "error", "code": refusal.code, "message": refusal.message});
            queue.messages.push_back(Message::new(head));
            self.changed.notify_all();
        }
    }

    /// Ends the connection, which wakes both of its threads.
    pub fn close(&self) {
        *self.queue.lock() = Queue { messages: VecDeque::new(), is_closing: true, is_closed: true };
        self.changed.notify_all();
        let _ = self.stream.shutdown(Shutdown::Both);
    }

    pub fn is_closed(&self) -> bool {
        self.queue.lock().is_closed
    }

    /// Ends the connection once the client has, or has had its time.
    pub fn close_soon(&self) {
        self.changed.wait_while_for(&mut self.queue.lock(), |it| !it.is_closed, GRACE);
        self.close();
    }

    /// Writes until the connection ends.
    pub fn write_all(&self) -> io::Result<()> {
        let mut stream = &self.stream;
        let mut start = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        loop {
            let mut queue = self.queue.lock();
            self.changed.wait_while(&mut queue, |it| it.messages.is_empty() && !it.is_closing);
            let Some(Message { head, body }) = queue.messages.pop_front() else { break };
            drop(queue);
            let head = head.to_string();
            start.extend([head.len(), body.len()].into_iter().flat_map(|it| (it as u32).to_le_bytes()));
            start.extend(head.as_bytes());
            stream.write_all(&std::mem::take(&mut start))?;
            stream.write_all(&body)?;
        }
        stream.shutdown(Shutdown::Write)
    }
}
