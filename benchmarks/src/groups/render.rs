//! Drawing: moving one node must cost the same, however large the scene is.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use butai_project::ProjectSource;
use butai_render::{Renderer, Settings, Stage};
use butai_runtime::Assets;
use butai_scene::{NodeId, Object, ObjectId, Patch, Scene, SceneBuilder};

use crate::bench::Bench;
use crate::measure::compare;
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

const NODES: usize = 50_000;
const MOVES: u16 = 2_000;

/// Runs the group.
pub fn jobs(bench: &Bench) {
    bench.job("Moving one node of 50,000 with a patch, in the scene and on the stage", || {
        let [mut large, mut sample] = Shown::both()?;
        let medians = compare(|| large.time_moves(), || sample.time_moves())?;
        Ok(Row::new(medians, Unit::Nanoseconds, "the sample", AtMost(1.25)))
    });
    bench.job("Data sent to the graphics device for that move", || {
        let [mut large, mut sample] = Shown::both()?;
        let medians = compare(|| large.send_move(), || sample.send_move())?;
        Ok(Row::new(medians, Unit::BytesPerPose, "the sample", AtMost(1.0)))
    });
}

struct Shown {
    renderer: Renderer,
    scene: Scene,
    stage: Stage,
    /// The player's node, and its transform.
    moved: [NodeId; 2],
    x: f32,
}

impl Shown {
    /// The large scene, and the sample.
    fn both() -> Result<[Self; 2]> {
        let mut options = butai_project::Options::default();
        options.cache = None;
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/butai/sample");
        let assets = Assets::new(Arc::new(ProjectSource::open_with(folder, options)?))?;
        let sample = (*assets.load::<Scene>("harbour").wait()?).clone();
        let transform = sample.find("Player:Transform")?;
        let moved = [transform.node().context("a transform has a node")?.id(), transform.object().id()];
        let renderer = Renderer::headless()?;
        Ok([repeated(&sample), sample].map(|scene| {
            let mut stage = Stage::new(&renderer, Some(&assets));
            stage.set_scene(&scene);
            stage.wait();
            Self { renderer: renderer.clone(), scene, stage, moved, x: 0.0 }
        }))
    }

    fn step(&mut self) -> Result<()> {
        self.x = (self.x + 0.25) % 10.0;
        let transform = self.scene.get(self.moved[1]).context("the player is gone")?;
        let patch = Patch::set(transform.object(), "m_LocalPosition.x", self.x)?;
        self.scene.apply(&patch)?;
        self.stage.apply(&self.scene, &patch);
        Ok(())
    }

    /// The seconds for one move.
    fn time_moves(&mut self) -> Result<f64> {
        let start = Instant::now();
        (0..MOVES).try_for_each(|_| self.step())?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(self.stage.world_matrix(self.moved[0]).map(|it| it.w.x) == Some(self.x), "the stage did not follow");
        Ok(seconds / f64::from(MOVES))
    }

    /// The bytes for one move. The picture is of the empty sky, which spares a renderer without a GPU the wait.
    fn send_move(&mut self) -> Result<f64> {
        let (before, mut orbit) = (self.renderer.uploaded_bytes(), butai_render::Orbit::new(self.scene.space()));
        (orbit.target.y, orbit.pitch) = (1000.0, -90.0);
        self.step()?;
        self.stage.capture(&orbit.view(1.0), [16, 16], &Settings::default())?;
        let sent = self.renderer.uploaded_bytes() - before;
        ensure!(sent > 0, "the move sent nothing");
        Ok(sent as f64)
    }
}

/// The sample, and then copies of it under new ids until there are enough nodes.
fn repeated(sample: &Scene) -> Scene {
    let (mut scene, mut last) = (SceneBuilder::new(sample.space()), 0);
    for (at, node) in sample.nodes().cycle().take(NODES).enumerate() {
        let mut copy = |object: &Object| {
            last += 1;
            let id = if at < sample.nodes().len() { object.id() } else { NodeId::own(ObjectId(i64::MIN + last)) };
            Object::new(id, object.object_type().clone(), object.properties().clone())
        };
        scene.add_node(node.depth(), copy(node.object()), node.components().iter().map(copy).collect(), None);
    }
    sample.loose_objects().for_each(|loose| scene.add_loose(loose.object().clone()));
    scene.finish()
}
