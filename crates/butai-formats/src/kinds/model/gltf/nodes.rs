//! The hierarchy of a glTF file, and the cameras and lights in it.

use butai_runtime::Result;
use butai_scene::{CameraView, Color, LightShape, LightView, Projection, Transform};
use glam::{Mat4, Quat, Vec3};
use gltf_json::{Index, Node};

use super::file::File;
use crate::kinds::damaged;

/// The nodes of the default scene with their depths, parents first; and the world matrix of every node.
pub(super) struct Hierarchy {
    pub shown: Vec<(usize, usize)>,
    pub worlds: Vec<Mat4>,
}

impl Hierarchy {
    pub fn read(file: &File) -> Result<Self> {
        let nodes = &file.json.nodes;
        let mut has_parent = vec![false; nodes.len()];
        for &child in nodes.iter().flat_map(children) {
            file.get(child, "node")?;
            if std::mem::replace(&mut has_parent[child.value()], true) {
                return Err(damaged(format_args!("node {child} has two parents")));
            }
        }
        let tops: Vec<_> = (0..nodes.len()).filter(|&at| !has_parent[at]).collect();
        let (mut worlds, mut reached) = (vec![Mat4::IDENTITY; nodes.len()], 0);
        for (at, _, parent) in walk(nodes, &tops) {
            let Transform { position, rotation, scale } = transform(&nodes[at]);
            let local = Mat4::from_scale_rotation_translation(scale.into(), rotation.into(), position.into());
            worlds[at] = parent.map_or(local, |parent| worlds[parent] * local);
            reached += 1;
        }
        if reached < nodes.len() {
            return Err(damaged("a node is its own ancestor"));
        }

        let scene = file.json.scene.map(|scene| file.get(scene, "scene")).transpose()?.or(file.json.scenes.first());
        let mut roots = Vec::new();
        for &root in scene.iter().flat_map(|scene| &scene.nodes) {
            file.get(root, "node")?;
            // Some exporters list a child, or one root twice.
            roots.extend((!std::mem::replace(&mut has_parent[root.value()], true)).then_some(root.value()));
        }
        let shown =
            walk(nodes, if scene.is_some() { &roots } else { &tops }).map(|(at, depth, _)| (at, depth)).collect();
        Ok(Self { shown, worlds })
    }
}

fn children(node: &Node) -> &[Index<Node>] {
    node.children.as_deref().unwrap_or_default()
}

/// Each node's position, depth and parent.
fn walk<'a>(nodes: &'a [Node], roots: &[usize]) -> impl Iterator<Item = (usize, usize, Option<usize>)> + use<'a> {
    let mut pending: Vec<_> = roots.iter().rev().map(|&at| (at, 0, None)).collect();
    std::iter::from_fn(move || {
        let (at, depth, parent) = pending.pop()?;
        pending.extend(children(&nodes[at]).iter().rev().map(|child| (child.value(), depth + 1, Some(at))));
        Some((at, depth, parent))
    })
}

pub(super) fn transform(node: &Node) -> Transform {
    let (scale, rotation, position) = match node.matrix.as_ref().map(Mat4::from_cols_array) {
        Some(matrix) => matrix.to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    let rotation = if rotation.length_squared().is_normal() { rotation.normalize() } else { Quat::IDENTITY };
    Transform { position: position.into(), rotation: rotation.into(), scale: scale.into() }
}

pub(super) fn camera(file: &File, node: &Node) -> Result<Option<CameraView>> {
    let Some(camera) = node.camera.map(|camera| file.get(camera, "camera")).transpose()? else { return Ok(None) };
    let perspective =
        camera.perspective.as_ref().map(|it| (Projection::Perspective(it.yfov.to_degrees()), it.znear, it.zfar));
    let orthographic =
        camera.orthographic.as_ref().map(|it| (Projection::Orthographic(it.ymag), it.znear, Some(it.zfar)));
    Ok(perspective.or(orthographic).map(|(projection, near, far)| {
        let mut view = CameraView::new(projection);
        (view.near, view.far) = (near, far.unwrap_or(view.far.max(near * 1e6)));
        view
    }))
}

pub(super) fn light(file: &File, node: &Node) -> Option<LightView> {
    const EXTENSION: &str = "KHR_lights_punctual";
    let index = node.extensions.as_ref()?.others.get(EXTENSION)?["light"].as_u64()?;
    let light = file.json.extensions.as_ref()?.others.get(EXTENSION)?["lights"].get(index as usize)?;
    let mut view = LightView::new(match light["type"].as_str()? {
        "directional" => LightShape::Directional,
        "spot" => LightShape::Spot,
        _ => LightShape::Point,
    });
    let number = |value: &serde_json::Value, default: f32| value.as_f64().map_or(default, |number| number as f32);
    view.color = Color::from_linear([0, 1, 2, 3].map(|at| number(&light["color"][at], 1.0)));
    // A white surface shows as white under π lux.
    view.intensity = number(&light["intensity"], 1.0) / std::f32::consts::PI;
    // A light without a range ends where a thousandth is left.
    view.range = number(&light["range"], (view.intensity.max(0.0) * 1000.0).sqrt());
    view.spot_angle = 2.0 * number(&light["spot"]["outerConeAngle"], std::f32::consts::FRAC_PI_4).to_degrees();
    view.inner_spot_angle = 2.0 * number(&light["spot"]["innerConeAngle"], 0.0).to_degrees();
    Some(view)
}
