//! Made-up games to record.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use butai_replay::{Event, Frame, Id, Item, Pose, Precision, Recorder, Recording, Settings};
use butai_scene::AssetId;

pub const A: Id = Id { instance: 0, object: 1 };
pub const B: Id = Id { instance: 0, object: 2 };
pub const BOAT: AssetId = AssetId::from_bytes([7; 16]);

/// A disk in memory. It is full when it holds `room` bytes, and a write waits while the test holds its lock.
#[derive(Clone)]
pub struct Disk(pub Arc<Mutex<(Vec<u8>, usize)>>);

impl Disk {
    pub fn with_room(room: usize) -> Self {
        Self(Arc::new(Mutex::new((Vec::new(), room))))
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().0.clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (held, room) = &mut *self.0.lock().unwrap();
        let count = bytes.len().min(*room - held.len());
        held.extend(&bytes[..count]);
        if count == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(count) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn every_frame(precision: Precision) -> Settings {
    let mut settings = Settings::default();
    (settings.precision, settings.rate) = (precision, f64::INFINITY);
    settings
}

pub fn bytes_of(settings: Settings, play: impl FnOnce(&mut Recorder)) -> Vec<u8> {
    let disk = Disk::with_room(usize::MAX);
    let mut recorder = Recorder::to_writer(disk.clone(), settings).unwrap();
    play(&mut recorder);
    recorder.stop().unwrap();
    disk.bytes()
}

pub fn record(play: impl FnOnce(&mut Recorder)) -> Recording {
    open(bytes_of(every_frame(Precision::Exact), play))
}

pub fn open(bytes: Vec<u8>) -> Recording {
    Recording::from_bytes(bytes).unwrap()
}

pub fn at(x: f64) -> Pose {
    Pose { position: [x as f32, 0.0, 0.0], ..Pose::IDENTITY }
}

/// Turned about y.
pub fn turned(degrees: f64) -> Pose {
    let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
    Pose { rotation: [0.0, sine as f32, 0.0, cosine as f32], ..Pose::IDENTITY }
}

/// `A` walks along x at 1 m/s, four frames a second.
pub fn walk(recorder: &mut Recorder, frames: std::ops::Range<u32>) {
    for time in frames.map(|frame| f64::from(frame) / 4.0) {
        recorder.frame(time, &[A], &[at(time)]).unwrap();
    }
}

pub fn x_at(recording: &mut Recording, time: f64, id: Id) -> Option<f32> {
    recording.state_at(time).unwrap().pose(id).map(|pose| pose.position[0])
}

pub fn frames(recording: &mut Recording) -> Vec<Frame> {
    recording.items().filter_map(|item| if let Item::Frame(it) = item.unwrap() { Some(it) } else { None }).collect()
}

pub fn times(recording: &mut Recording) -> Vec<f64> {
    frames(recording).iter().map(|frame| frame.time).collect()
}

pub fn events(recording: &mut Recording) -> Vec<Event> {
    recording.events_between(f64::MIN, f64::MAX).unwrap()
}

pub fn bits(pose: &Pose) -> Vec<u32> {
    pose.position.iter().chain(&pose.rotation).chain(&pose.scale).map(|part| part.to_bits()).collect()
}
