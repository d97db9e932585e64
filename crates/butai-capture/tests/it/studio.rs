//! An artist, a link and a project.

use std::sync::Arc;
use std::time::Duration;

use butai_capture::{SaveReport, Saver};
use butai_link::{Changes, Event, Link};
use butai_project::{Project, ProjectSource};
use butai_runtime::Assets;
use butai_testkit::Scratch;
use butai_testkit::link::{Client, at, complete};
use serde_json::{Value, json};

pub const SCENE: &str = "Assets/Levels/Dock.unity";

pub struct Studio {
    pub scratch: Scratch,
    pub link: Link,
    pub client: Client,
    pub saver: Saver,
    /// The artist's file, which a test edits.
    pub scene: Value,
}

pub fn options(scratch: &Scratch) -> butai_project::Options {
    let mut options = butai_project::Options::default();
    options.cache = Some(scratch.cache());
    options
}

pub fn saver(scratch: &Scratch, scene: &str) -> butai_project::Result<Saver> {
    Saver::new(&Project::open_with(scratch.root(), options(scratch))?, options(scratch), scene)
}

impl Studio {
    pub fn new(scratch: Scratch) -> Self {
        let mut options = butai_link::Options::default();
        options.address.set_port(0);
        options.folders = vec![scratch.root()];
        let link = Link::listen(options).unwrap();
        let mut client = Client::connect(link.address());
        let scene = complete(json!({
            "meshes": {"cube": client.cube()},
            "materials": {"wood": {"name": "Wood", "base_color": [0.5, 0.25, 0, 1]}, "lid": {"name": "Lid"}},
            "nodes": {
                "pier": {"name": "Pier", "matrix": at(1.0, 2.0, 3.0)},
                "crate": {"name": "Crate", "parent": "pier", "mesh": "cube", "materials": ["wood", "lid"]},
                "sun": {"name": "Sun", "light": {"shape": "directional", "intensity": 2}},
                "eye": {"name": "Eye", "camera": {"field_of_view": 40}},
            },
        }));
        Self { saver: saver(&scratch, SCENE).unwrap(), scratch, link, client, scene }
    }

    pub fn send(&mut self) -> Changes {
        self.client.update(self.scene.clone());
        for _ in 0..30 {
            for event in self.link.wait(Duration::from_secs(1)) {
                match event {
                    Event::Changed(changes) => return changes,
                    Event::Refused(reason) => panic!("{reason}"),
                    _ => {}
                }
            }
        }
        panic!("the update never came")
    }

    /// Sends and saves. The project must be sound afterwards.
    #[track_caller]
    pub fn save(&mut self) -> SaveReport {
        self.send();
        let report = self.saver.save(self.link.mirror()).unwrap();
        let findings = self.project().check().findings;
        assert!(findings.iter().all(|it| !it.path().contains("Levels")), "{findings:#?}");
        report
    }

    pub fn project(&self) -> Project {
        Project::open_with(self.scratch.root(), options(&self.scratch)).unwrap()
    }

    pub fn assets(&self) -> Assets {
        Assets::new(Arc::new(ProjectSource::new(self.project()))).unwrap()
    }
}
