//! The live link in a game.

use std::ops::Deref;
use std::time::Duration;

use butai_link::{Event, Frame, Options};
use butai_manual::example;
use butai_scene::{Patch, Scene, Space};
use butai_testkit::link::{Client, at, complete};
use serde_json::json;

use crate::in_folder;

/// A link on any free port, with an artist who sends a cube and asks for a picture.
struct Link {
    real: butai_link::Link,
    artist: Client,
}

impl Link {
    fn listen(mut options: Options) -> Result<Self, butai_link::Error> {
        options.address.set_port(0);
        options.frames = true;
        let real = butai_link::Link::listen(options)?;
        let mut artist = Client::connect(real.address());
        let cube = artist.cube();
        artist.update(complete(json!({"meshes": {"m": cube}, "nodes": {"n": {"name": "Crate", "mesh": "m"}}})));
        Ok(Self { real, artist })
    }

    /// The events up to the first picture that is asked for.
    fn poll(&mut self) -> Vec<Event> {
        let view = json!({
            "type": "view", "viewport": "top", "width": 2, "height": 1, "matrix": at(0.0, 0.0, 5.0),
            "left": -1, "right": 1, "bottom": -1, "top": 1, "near": 1, "far": 9,
        });
        self.artist.send(&view, &[]);
        let mut events = Vec::new();
        while !matches!(events.last(), Some(Event::View(_))) {
            let news = self.real.wait(Duration::from_secs(60));
            assert!(!news.is_empty());
            events.extend(news);
        }
        events
    }
}

impl Deref for Link {
    type Target = butai_link::Link;

    fn deref(&self) -> &Self::Target {
        &self.real
    }
}

#[test]
fn a_scene_arrives_and_a_picture_goes_back() {
    in_folder(|_| {
        let (mut uploads, mut names) = (0, Vec::new());
        let mut upload = |_, mesh: Option<_>| uploads += usize::from(mesh.is_some());
        let mut apply = |scene: &Scene, _: &Patch| names.extend(scene.nodes().map(|it| it.name().to_owned()));
        example!("docs/link.md", 1);
        assert_eq!((uploads, names), (1, vec!["Crate".to_owned()]));

        let draw = |[width, height]: [u32; 2], _, _| vec![200; (4 * width * height) as usize];
        for event in link.poll() {
            example!("docs/link.md", 2);
        }
        link.artist.expect("applied");
        assert_eq!(link.artist.receive().1, [200; 8]);
        Ok(())
    });
}
