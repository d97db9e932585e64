//! Accepting connections, and ending them all.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use super::{Outbox, session};
use crate::keeper::Keeper;

/// Past this, the oldest connection that is not the client's is closed, so that silent ones keep nobody out.
const MOST_CONNECTIONS: usize = 16;

pub struct Listener {
    pub address: SocketAddr,
    is_stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn start(keeper: Arc<Keeper>) -> io::Result<Self> {
        let socket = TcpListener::bind(keeper.options.address)?;
        let (address, is_stopping) = (socket.local_addr()?, Arc::new(AtomicBool::new(false)));
        let flag = is_stopping.clone();
        let thread = Builder::new().name("butai link".into()).spawn(move || accept(&socket, &keeper, &flag))?;
        Ok(Self { address, is_stopping, thread: Some(thread) })
    }
}

fn accept(socket: &TcpListener, keeper: &Arc<Keeper>, is_stopping: &AtomicBool) {
    let mut open: Vec<(Arc<Outbox>, JoinHandle<()>)> = Vec::new();
    let mut ending = Vec::new();
    for (connection, stream) in (0..).zip(socket.incoming()) {
        if is_stopping.load(Ordering::Acquire) {
            break;
        }
        let Ok(stream) = stream else {
            // Such as too many open files, which would make this spin.
            std::thread::sleep(Duration::from_millis(50));
            continue;
        };
        open.retain(|it| !it.1.is_finished());
        ending.retain(|it: &JoinHandle<()>| !it.is_finished());
        if open.len() >= MOST_CONNECTIONS {
            let (outbox, thread) = open.remove(usize::from(keeper.is_client(&open[0].0)));
            outbox.close();
            ending.push(thread);
        }
        let outbox = Arc::new(Outbox::new(connection, stream));
        let (keeper, shared) = (keeper.clone(), outbox.clone());
        let thread = Builder::new().name("butai link reader".into()).spawn(move || session::serve(&keeper, &shared));
        open.extend(thread.map(|thread| (outbox, thread)));
    }
    open.iter().for_each(|it| it.0.close());
    open.into_iter().map(|it| it.1).chain(ending).for_each(|thread| drop(thread.join()));
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::Release);
        // Nothing but a connection wakes `accept` on every system.
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        if TcpStream::connect_timeout(&address, Duration::from_secs(1)).is_ok() {
            let _ = self.thread.take().map(JoinHandle::join);
        }
    }
}
