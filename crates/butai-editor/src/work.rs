//! Running slow work on other threads, and telling the window about it.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use eframe::egui::Context;

/// Enough for values and prefabs that nest as deeply as the limits allow. Unused stack costs nothing.
const STACK_BYTES: usize = 64 << 20;

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// If no thread can be had, `run` is dropped, which closes whatever channel its caller waits on.
pub(crate) fn spawn(run: impl FnOnce() + Send + 'static) {
    let _ = thread::Builder::new().name("butai-editor".into()).stack_size(STACK_BYTES).spawn(run);
}

#[derive(Clone)]
pub(crate) struct Progress {
    pub label: String,
    pub since: Instant,
    pub fraction: Option<f32>,
}

/// The jobs that are under way, oldest first.
#[derive(Clone)]
pub(crate) struct Work {
    pub ctx: Context,
    jobs: Arc<Mutex<Vec<Arc<Mutex<Progress>>>>>,
}

/// Stands for a job until it is dropped, which wakes the window.
pub(crate) struct Job {
    work: Work,
    progress: Arc<Mutex<Progress>>,
}

impl Work {
    pub fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), jobs: Arc::default() }
    }

    pub fn begin(&self, label: impl Into<String>) -> Job {
        let progress = Arc::new(Mutex::new(Progress { label: label.into(), since: Instant::now(), fraction: None }));
        lock(&self.jobs).push(progress.clone());
        Job { work: self.clone(), progress }
    }

    pub fn oldest(&self) -> Option<Progress> {
        lock(&self.jobs).first().map(|it| lock(it).clone())
    }
}

impl Job {
    pub fn report(&self, fraction: f32) {
        lock(&self.progress).fraction = Some(fraction);
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.work.ctx.request_repaint();
        lock(&self.work.jobs).retain(|it| !Arc::ptr_eq(it, &self.progress));
    }
}

/// A value that is worked out from a key on another thread. The last one stays until the next is ready, and only
/// one is worked on at a time, so typing quickly skips the keys in between.
pub(crate) struct Query<K, T> {
    running: Option<(K, Receiver<T>)>,
    done: Option<K>,
    value: Option<Arc<T>>,
}

impl<K, T> Default for Query<K, T> {
    fn default() -> Self {
        Self { running: None, done: None, value: None }
    }
}

impl<K: PartialEq, T: Send + Sync + 'static> Query<K, T> {
    /// The newest value, and whether it is that of `key`.
    pub fn get(
        &mut self,
        work: &Work,
        label: &str,
        key: K,
        make: impl FnOnce(&Job) -> T + Send + 'static,
    ) -> Option<(Arc<T>, bool)> {
        let mut former = None;
        if let Some((asked, answer)) = self.running.take() {
            match answer.try_recv() {
                Ok(value) => (self.done, former) = (Some(asked), self.value.replace(Arc::new(value))),
                Err(TryRecvError::Disconnected) => (self.done, self.value) = (Some(asked), None),
                Err(TryRecvError::Empty) => self.running = Some((asked, answer)),
            }
        }
        if former.is_some() {
            // Freeing a large value takes longer than a frame.
            spawn(move || drop(former));
        }
        let is_fresh = self.done.as_ref() == Some(&key);
        if !is_fresh && self.running.is_none() {
            let ((sender, answer), job) = (mpsc::channel(), work.begin(label));
            spawn(move || drop(sender.send(make(&job))));
            self.running = Some((key, answer));
        }
        self.value.clone().map(|value| (value, is_fresh))
    }
}
