//! Reading one connection, from its first byte to its last.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{Builder, Scope};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::incoming::Incoming;
use super::{MAGIC, Outbox, VERSION};
use crate::error::Refusal;
use crate::keeper::Keeper;
use crate::mesh::Arrays;
use crate::space::Axes;
use crate::{ViewRequest, wire};

const HELLO_TIME: Duration = Duration::from_secs(10);
const HELLO_LIMIT: usize = 64 << 10;
/// What an array costs besides its bytes.
const ARRAY_BYTES: u64 = 256;

enum End {
    /// The client has left.
    Closed,
    Refused(Refusal),
}

impl From<Refusal> for End {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<io::Error> for End {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::WouldBlock => Refusal::malformed("no `hello` came within 10 seconds").into(),
            io::ErrorKind::OutOfMemory => Refusal::too_large("the engine has no memory for the message").into(),
            _ => Self::Closed,
        }
    }
}

struct Session<'a> {
    keeper: &'a Keeper,
    outbox: &'a Arc<Outbox>,
    input: BufReader<Incoming<'a>>,
}

/// However the reader ends, the writer ends with it and the game hears of it.
impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.keeper.dismiss(self.outbox, None);
        self.outbox.close();
    }
}

pub fn serve(keeper: &Keeper, outbox: &Arc<Outbox>) {
    std::thread::scope(|scope| {
        let incoming = Incoming { outbox, deadline: Some(Instant::now() + HELLO_TIME) };
        let mut session = Session { keeper, outbox, input: BufReader::with_capacity(64 << 10, incoming) };
        let Ok(writer) = Builder::new().name("butai link writer".into()).spawn_scoped(scope, || outbox.write_all())
        else {
            return;
        };
        if let Err(End::Refused(refusal)) = session.greet(scope).and_then(|()| session.follow()) {
            keeper.dismiss(outbox, Some(&refusal));
            if send_away(scope, outbox.clone(), &refusal) {
                session.input.get_mut().deadline = None;
                let _ = io::copy(&mut session.input, &mut io::sink());
                // A client may have closed only its own direction, and still be waiting for the reason.
                let _ = writer.join();
            }
        }
    });
}

/// Returns whether the connection is sure to be closed in time.
fn send_away<'scope>(scope: &'scope Scope<'scope, '_>, outbox: Arc<Outbox>, refusal: &Refusal) -> bool {
    outbox.refuse(refusal);
    let shared = outbox.clone();
    Builder::new().spawn_scoped(scope, move || shared.close_soon()).inspect_err(|_| outbox.close()).is_ok()
}

impl Session<'_> {
    fn greet<'scope>(&mut self, scope: &'scope Scope<'scope, '_>) -> Result<(), End> {
        self.outbox.stream.set_nodelay(true)?;
        if self.fixed()? != *MAGIC {
            return Err(Refusal::malformed("this is Butai's live link, and a client begins with `BUTAILNK`").into());
        }
        let version = u32::from_le_bytes(self.fixed()?);
        if version != VERSION {
            let older = if version < VERSION { "plug-in" } else { "engine" };
            let message = format!("the plug-in speaks version {version} and the engine {VERSION}; update the {older}");
            return Err(Refusal::new("version", message).into());
        }
        let (kind, head, _) = self.message(HELLO_LIMIT)?;
        if kind != "hello" {
            return Err(Refusal::malformed(format!("the first message must be `hello`, and is `{kind}`")).into());
        }
        let hello: wire::Hello = parse("hello", &head)?;
        match (&self.keeper.options.token, &hello.token) {
            (Some(_), None) => return Err(Refusal::new("token", "the engine needs a token").into()),
            (Some(own), Some(sent)) if !is_same(own, sent) => {
                return Err(Refusal::new("token", "the token is wrong").into());
            }
            _ => self.input.get_mut().deadline = None,
        }
        let name: String = hello.client.chars().filter(|it| !it.is_control()).take(100).collect();
        let reason = Refusal::new("replaced", format!("another client has connected to the engine: {name}"));
        if let Some(replaced) = self.keeper.admit(self.outbox, name) {
            send_away(scope, replaced, &reason);
        }
        Ok(())
    }

    fn follow(&mut self) -> Result<(), End> {
        let options = &self.keeper.options;
        let (mut received, mut received_bytes, mut axes) = (Arrays::default(), 0, None);
        loop {
            let (kind, head, body) = self.message(options.message_limit)?;
            match kind.as_str() {
                "array" => {
                    let wire::Array { name } = parse("array", &head)?;
                    received_bytes += body.len() as u64 + ARRAY_BYTES;
                    if !(1..=64).contains(&name.len()) {
                        return Err(Refusal::invalid("an array's name has from 1 to 64 bytes").into());
                    } else if received_bytes > options.memory_limit {
                        let limit = options.memory_limit;
                        let problem = format!("the arrays of one update are past the engine's limit of {limit} bytes");
                        return Err(Refusal::too_large(problem).into());
                    }
                    received.insert(name, Arc::new(body));
                }
                "update" => {
                    let update: wire::Update = parse("update", &head)?;
                    if axes.is_none() && !update.complete {
                        return Err(Refusal::malformed("the first update of a connection must be complete").into());
                    }
                    axes = Some(self.keeper.apply(self.outbox, update, &std::mem::take(&mut received))?);
                    received_bytes = 0;
                }
                "view" => {
                    let axes = axes.ok_or_else(|| Refusal::malformed("a `view` must follow the first update"))?;
                    self.view(parse("view", &head)?, &axes)?;
                }
                "hello" => return Err(Refusal::malformed("`hello` came twice").into()),
                _ => {}
            }
        }
    }

    fn view(&self, sent: wire::View, axes: &Axes) -> Result<(), Refusal> {
        if sent.viewport.len() > 1024 {
            return Err(Refusal::invalid("a viewport's name has at most 1,024 bytes"));
        }
        let view = ViewRequest::read(sent, axes, self.outbox.connection);
        let problem = if self.keeper.options.frames { view.problem() } else { Some("this engine sends no pictures") };
        if let Some(problem) = problem {
            self.outbox.send(view.declined(problem));
        } else if self.keeper.is_client(self.outbox)
            && let Some(view) = self.keeper.inbox.ask(view)
        {
            self.outbox.send(view.declined("too many viewports are waiting for a picture"));
        }
        Ok(())
    }

    /// The next message's type, head and body.
    fn message(&mut self, limit: usize) -> Result<(String, Vec<u8>, Vec<u8>), End> {
        let [head, body] = [self.fixed()?, self.fixed()?].map(|it| u64::from(u32::from_le_bytes(it)));
        if head + body > limit as u64 {
            let problem = format!("a message has {} bytes, and the engine's limit is {limit}", head + body);
            return Err(Refusal::too_large(problem).into());
        }
        let head = self.bytes(head)?;
        let wire::Kind { name } = parse("message", &head)?;
        Ok((name, head, self.bytes(body)?))
    }

    fn fixed<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        self.keeper.bytes_received.fetch_add(N as u64, Ordering::Relaxed);
        Ok(bytes)
    }

    /// Memory grows with what has arrived, and not with what was announced.
    fn bytes(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < length {
            let step = (length - bytes.len() as u64).min((3 * bytes.len() as u64).max(1 << 20));
            bytes.try_reserve_exact(step as usize)?;
            if self.input.by_ref().take(step).read_to_end(&mut bytes)? as u64 != step {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        self.keeper.bytes_received.fetch_add(length, Ordering::Relaxed);
        Ok(bytes)
    }
}

fn parse<T: DeserializeOwned>(kind: &str, head: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(head).map_err(|error| Refusal::malformed(format!("cannot read the {kind}: {error}")))
}

/// Takes as long wherever the first difference is.
fn is_same(own: &str, sent: &str) -> bool {
    let differences = own.bytes().zip(sent.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    differences == 0 && own.len() == sent.len()
}
