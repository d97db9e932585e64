//! For testing clients: what the runtime makes of a saved rig.
//!
//! `poser PROJECT SPACE ASSET [MODEL CLIP SECONDS]`, where the space is `blender` or `maya`.
//!
//! It loads `ASSET` as an `AnimatedModel`, poses it by a clip of `MODEL`, and prints a line of JSON with the asset's
//! `nodes`, its `clips` with their lengths, and for each of its `meshes` the `points` and the names of the `materials`.

use std::error::Error;
use std::sync::Arc;

use butai_formats::{AnimatedModel, Pose};
use butai_project::{Project, ProjectSource};
use butai_runtime::{Assets, Options};
use butai_scene::Space;
use serde_json::{Map, json};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [project, space, asset, playing @ ..] = &arguments[..] else {
        return Err("usage: poser PROJECT SPACE ASSET [MODEL CLIP SECONDS]".into());
    };
    let mut options = Options::default();
    options.space = if space == "maya" { Space::MAYA } else { Space::BLENDER };
    let assets = Assets::with_options(Arc::new(ProjectSource::new(Project::open(project)?)), options)?;
    let model = assets.load::<AnimatedModel>(asset.as_str()).wait()?;
    let mut pose = Pose::new(&model);
    if let [owner, clip, seconds] = playing {
        pose.sample(assets.load::<AnimatedModel>(owner.as_str()).wait()?.clip(clip)?, seconds.parse()?);
    }
    let (mut meshes, rig) = (Map::new(), model.rig());
    for mesh in model.meshes().iter().filter(|mesh| mesh.is_visible) {
        let points = mesh.deformed(pose.joint_matrices(mesh), pose.morph_weights(mesh)).positions;
        let materials: Vec<_> = mesh.materials.iter().flatten().map(|material| material.name.clone()).collect();
        meshes
            .insert(rig.name(mesh.node).unwrap_or_default().into(), json!({"points": points, "materials": materials}));
    }
    let clips: Map<_, _> = model.clips().iter().map(|clip| (clip.name().into(), clip.duration().into())).collect();
    let nodes: Vec<_> = (0..rig.node_count()).map(|node| rig.name(node)).collect();
    println!("{}", json!({"nodes": nodes, "clips": clips, "meshes": meshes}));
    Ok(())
}
