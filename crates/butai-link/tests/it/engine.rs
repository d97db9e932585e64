//! A game that polls when a test says so.

use std::time::{Duration, Instant};

use butai_link::{Changes, Event, Link, Options};
use butai_scene::{Node, Scene, Space};
use butai_testkit::link::Client;
use glam::{Mat4, Vec3};
use serde_json::Value;

pub struct Engine {
    pub link: Link,
    /// All but the changes that it has seen.
    pub events: Vec<Event>,
    /// The sum of all patches, which must always be the mirror's scene.
    patched: Scene,
}

impl Engine {
    /// In Blender's space, like the tests' client, unless `adjust` says otherwise.
    pub fn with(adjust: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::default();
        options.address.set_port(0);
        options.space = Space::BLENDER;
        adjust(&mut options);
        let link = Link::listen(options).unwrap();
        Self { patched: link.mirror().scene().clone(), link, events: Vec::new() }
    }

    pub fn connected(adjust: impl FnOnce(&mut Options)) -> (Self, Client) {
        let engine = Self::with(adjust);
        let client = engine.client();
        (engine, client)
    }

    pub fn client(&self) -> Client {
        Client::connect(self.link.address())
    }

    /// Polls until an event is picked.
    #[track_caller]
    pub fn until<T>(&mut self, pick: impl Fn(&Event) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            assert!(start.elapsed().as_secs() < 30, "it never came: {:?}", self.events);
            let events = self.link.wait(Duration::from_secs(1));
            let picked = events.iter().find_map(&pick);
            for event in events {
                match event {
                    Event::Changed(changes) => drop(self.patched.apply(&changes.patch).unwrap()),
                    other => self.events.push(other),
                }
            }
            assert!(self.patched.diff(self.link.mirror().scene()).is_empty());
            if let Some(picked) = picked {
                return picked;
            }
        }
    }

    #[track_caller]
    pub fn changes(&mut self) -> Changes {
        self.until(|it| if let Event::Changed(changes) = it { Some(changes.clone()) } else { None })
    }

    /// Takes one update all the way, and returns what it changed.
    #[track_caller]
    pub fn apply(&mut self, client: &mut Client, update: Value) -> Changes {
        client.update(update);
        let changes = self.changes();
        client.expect("applied");
        changes
    }

    pub fn node(&self, path: &str) -> Node<'_> {
        self.link.mirror().scene().find(path).unwrap().node().unwrap()
    }

    pub fn mesh(&self, path: &str) -> std::sync::Arc<butai_scene::Mesh> {
        self.link.mirror().mesh(self.node(path).mesh().unwrap().mesh).unwrap().clone()
    }

    pub fn world(&self, path: &str) -> Mat4 {
        self.node(path).world_matrix().into()
    }
}

#[track_caller]
pub fn assert_near(actual: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(actual.abs_diff_eq(expected, 1e-3), "{actual} is not {expected}");
}
