//! A run through a level of your own, such as one that `butai link --save` wrote.

use std::f32::consts::TAU;
use std::path::Path;

use butai_formats::{Prefabs, SceneAsset};
use butai_replay::{Recorder, RelativeTo, Settings};
use butai_runtime::{Assets, Error, Manager, Result};

use crate::FRAME;

const FRAMES: u16 = 300;

/// Walks the node `Player` once round a circle, in five seconds of game time.
pub fn run(assets: &Assets, name: &str, recording: Option<&Path>) -> Result<()> {
    let level = assets.load::<SceneAsset>(name).wait()?;
    level.problems().iter().for_each(|problem| eprintln!("warning: {problem}"));
    let scene = level.scene();

    let mut world = Manager::new(assets, Prefabs::default());
    let placed = world.emit(name)?;
    world.update(0.0);
    let meshes = world.state(placed).map_or(0, |it| it.meshes().count());
    println!("{name}: {} nodes, {meshes} meshes", scene.nodes().len());

    // The project's own components go by the names in its butai-components.toml.
    for node in scene.nodes() {
        for own in node.components().iter().filter(|it| it.object_type().class() == "MonoBehaviour") {
            let fields = own.properties().fields().filter_map(|field| Some((field.key()?, field.text()?)));
            let fields: Vec<_> =
                fields.filter(|(key, _)| !key.starts_with("m_")).map(|(key, text)| format!("{key} {text}")).collect();
            println!("{}: {} with {}", node.name(), own.object_type().name(), fields.join(", "));
        }
    }

    let Some(player) = scene.nodes().find(|it| it.name() == "Player") else {
        return Err(Error::invalid("the level has no node called Player").with_hint("give an object that name"));
    };
    let mut settings = Settings::default();
    (settings.relative_to, settings.space) = (RelativeTo::Parent, scene.space());
    let failed = |error: butai_replay::Error| Error::invalid(format!("cannot record: {error}"));
    let mut recorder = recording.map(|file| Recorder::create(file, settings)).transpose().map_err(failed)?;

    for frame in 0..=FRAMES {
        let (sin, cos) = (TAU * f32::from(frame) / f32::from(FRAMES)).sin_cos();
        let mut transform = player.local_transform();
        transform.position.x += 2.0 * sin;
        transform.position.z += 2.0 * (1.0 - cos);
        world.parameters_mut(placed)?.kind.set_transform(player.id(), transform);
        world.update(FRAME);
        // The node's own id lets the editor find the level, and move that node in it.
        if let Some(recorder) = &mut recorder {
            recorder.frame(f64::from(frame) * FRAME, &[player.id().into()], &[transform.into()]).map_err(failed)?;
        }
    }
    println!("Player: one lap");
    if let Some((recorder, file)) = recorder.zip(recording) {
        recorder.stop().map_err(failed)?;
        println!("recorded {}", file.display());
    }
    Ok(())
}
