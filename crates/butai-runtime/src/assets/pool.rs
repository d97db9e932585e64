//! The threads that load and reload, from their start to their end.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use super::{Shared, reload, run};
use crate::{Error, ErrorKind, Reload, Result, Watch};

pub(super) struct Pool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
    /// The lock only makes it shareable.
    watch: Mutex<Option<(Watch, SyncSender<()>)>>,
}

impl Pool {
    pub fn start(shared: &Arc<Shared>) -> Result<Self> {
        let mut pool = Self { shared: shared.clone(), threads: Vec::new(), watch: Mutex::new(None) };
        for _ in 0..shared.options.threads.max(1) {
            pool.spawn("butai-load", |shared| {
                while let Some(slot) = shared.queue.pop() {
                    run::attempt(&slot);
                }
            })?;
        }
        if shared.options.reload == Reload::OnChange {
            let (sender, changes) = sync_channel(1);
            let waker = sender.clone();
            // A full channel already holds the hint.
            if let Some(watch) = shared.source().watch(Arc::new(move || _ = waker.try_send(())))? {
                // For what changed between opening the source and watching it.
                _ = sender.try_send(());
                *pool.watch.get_mut() = Some((watch, sender));
                pool.spawn("butai-reload", move |shared| reload::follow(shared, &changes))?;
            }
        }
        Ok(pool)
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce(&Shared) + Send + 'static) -> Result<()> {
        let shared = self.shared.clone();
        let thread = thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(move || work(&shared));
        self.threads.push(thread.map_err(|cause| {
            Error::new(ErrorKind::Io, format_args!("cannot start a thread: {cause}")).with_hint("ask for fewer")
        })?);
        Ok(())
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.queue.close();
        if let Some((_watch, sender)) = self.watch.get_mut().take() {
            _ = sender.try_send(());
        }
        // Data that holds the last `Assets` can be freed on one of these threads.
        for thread in self.threads.drain(..).filter(|it| it.thread().id() != thread::current().id()) {
            _ = thread.join();
        }
        self.shared.idle.clear();
    }
}
