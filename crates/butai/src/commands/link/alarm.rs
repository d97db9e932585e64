//! Sleeping until the link has news, or the user interrupts.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

type Bell = Arc<dyn Fn() + Send + Sync>;

pub struct Alarm {
    bell: Bell,
    rings: mpsc::Receiver<()>,
    is_interrupted: Arc<AtomicBool>,
}

impl Alarm {
    pub fn new() -> Self {
        let (sender, rings) = mpsc::sync_channel(1);
        let bell = move || {
            // One ring that waits is as good as two.
            let _ = sender.try_send(());
        };
        Self { bell: Arc::new(bell), rings, is_interrupted: Arc::default() }
    }

    /// What ends a [`sleep`](Self::sleep), from any thread.
    pub fn bell(&self) -> Bell {
        self.bell.clone()
    }

    /// From now on the first interruption rings the bell. The second ends the process at once.
    pub fn catch_interruption(&self) -> io::Result<()> {
        for signal in SIGNALS {
            flag::register_conditional_default(signal, self.is_interrupted.clone())?;
            flag::register(signal, self.is_interrupted.clone())?;
        }
        let (wait, bell) = (self.waiter()?, self.bell());
        let ring = move || {
            wait();
            bell();
        };
        std::thread::Builder::new().name("butai signals".into()).spawn(ring).map(drop)
    }

    #[cfg(unix)]
    fn waiter(&self) -> io::Result<impl FnOnce() + Send + use<>> {
        let (mut signals, is_interrupted) =
            (signal_hook::iterator::Signals::new(SIGNALS)?, self.is_interrupted.clone());
        Ok(move || {
            if !is_interrupted.load(Ordering::SeqCst) {
                signals.forever().next();
            }
        })
    }

    /// Here signal-hook can only raise a flag.
    #[cfg(not(unix))]
    fn waiter(&self) -> io::Result<impl FnOnce() + Send + use<>> {
        let is_interrupted = self.is_interrupted.clone();
        Ok(move || {
            while !is_interrupted.load(Ordering::SeqCst) {
                std::thread::sleep(std::time::Duration::from_millis(200));
            }
        })
    }

    /// Waits for the bell, at most until the deadline. Returns whether the user has interrupted.
    pub fn sleep(&self, deadline: Option<Instant>) -> bool {
        let _ = match deadline {
            Some(deadline) => self.rings.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
            None => self.rings.recv().ok(),
        };
        self.is_interrupted.load(Ordering::SeqCst)
    }
}
