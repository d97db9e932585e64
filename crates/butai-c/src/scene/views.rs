//! The components that a game acts on, as structs.

use butai_scene::{LightShape, Node, Projection, SpriteDrawing};

use crate::boundary::{Out, butai_result, list};
use crate::data::butai_data;
use crate::values::{butai_bool, butai_id, butai_reference};

pub const BUTAI_LIGHT_SPOT: i32 = 0;
pub const BUTAI_LIGHT_DIRECTIONAL: i32 = 1;
pub const BUTAI_LIGHT_POINT: i32 = 2;
pub const BUTAI_LIGHT_AREA: i32 = 3;

pub const BUTAI_DRAWING_SIMPLE: i32 = 0;
pub const BUTAI_DRAWING_SLICED: i32 = 1;
pub const BUTAI_DRAWING_TILED: i32 = 2;

#[repr(C)]
#[derive(Default)]
pub struct butai_mesh_view {
    exists: butai_bool,
    enabled: butai_bool,
    mesh: butai_reference,
    material_count: u32,
    skinned: butai_bool,
}

#[repr(C)]
#[derive(Default)]
pub struct butai_sprite_view {
    exists: butai_bool,
    enabled: butai_bool,
    sprite: butai_reference,
    material: butai_reference,
    color: [f32; 4],
    flip: [butai_bool; 2],
    drawing: i32,
    extent: [f32; 2],
    sorting_layer: i32,
    sorting_order: i32,
}

#[repr(C)]
#[derive(Default)]
pub struct butai_light_view {
    exists: butai_bool,
    enabled: butai_bool,
    shape: i32,
    color: [f32; 4],
    intensity: f32,
    range: f32,
    spot_angle: f32,
    inner_spot_angle: f32,
}

#[repr(C)]
#[derive(Default)]
pub struct butai_camera_view {
    exists: butai_bool,
    enabled: butai_bool,
    orthographic: butai_bool,
    extent: f32,
    near_distance: f32,
    far_distance: f32,
    has_background: butai_bool,
    background: [f32; 4],
    order: f32,
    layers: u32,
}

#[repr(C)]
pub struct butai_sound_view {
    clip: butai_reference,
    enabled: butai_bool,
    plays_at_start: butai_bool,
    looping: butai_bool,
    muted: butai_bool,
    volume: f32,
    speed: f32,
    spatial_blend: f32,
    near_distance: f32,
    far_distance: f32,
}

#[repr(C)]
pub struct butai_effect_view {
    effect: butai_reference,
    enabled: butai_bool,
    plays_at_start: butai_bool,
    looping: butai_bool,
    speed: f32,
}

fn give<V: Default>(scene: butai_data, node: butai_id, view: Out<V>, of: fn(Node<'_>) -> Option<V>) -> butai_result {
    view.fill(|| Ok(of(scene.get()?.node(node)?).unwrap_or_default()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_mesh_view(scene: butai_data, node: butai_id, view: Out<butai_mesh_view>) -> butai_result {
    give(scene, node, view, |node| {
        node.mesh().map(|it| butai_mesh_view {
            exists: 1,
            enabled: it.enabled.into(),
            mesh: it.mesh.into(),
            material_count: it.materials.len() as u32,
            skinned: it.skinned.into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_sprite_view(scene: butai_data, node: butai_id, view: Out<butai_sprite_view>) -> butai_result {
    give(scene, node, view, |node| {
        let it = node.sprite()?;
        let (drawing, extent) = match it.drawing {
            SpriteDrawing::Sliced(extent) => (BUTAI_DRAWING_SLICED, extent),
            SpriteDrawing::Tiled(extent) => (BUTAI_DRAWING_TILED, extent),
            _ => (BUTAI_DRAWING_SIMPLE, [0.0; 2]),
        };
        Some(butai_sprite_view {
            exists: 1,
            enabled: it.enabled.into(),
            sprite: it.sprite.into(),
            material: it.material.into(),
            color: it.color.to_linear(),
            flip: it.flip.map(Into::into),
            drawing,
            extent,
            sorting_layer: it.sorting_layer,
            sorting_order: it.sorting_order,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_light_view(scene: butai_data, node: butai_id, view: Out<butai_light_view>) -> butai_result {
    give(scene, node, view, |node| {
        node.light().map(|it| butai_light_view {
            exists: 1,
            enabled: it.enabled.into(),
            shape: match it.shape {
                LightShape::Spot => BUTAI_LIGHT_SPOT,
                LightShape::Directional => BUTAI_LIGHT_DIRECTIONAL,
                LightShape::Area => BUTAI_LIGHT_AREA,
                _ => BUTAI_LIGHT_POINT,
            },
            color: it.color.to_linear(),
            intensity: it.intensity,
            range: it.range,
            spot_angle: it.spot_angle,
            inner_spot_angle: it.inner_spot_angle,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_camera_view(scene: butai_data, node: butai_id, view: Out<butai_camera_view>) -> butai_result {
    give(scene, node, view, |node| {
        let it = node.camera()?;
        let (orthographic, extent) = match it.projection {
            Projection::Perspective(angle) => (0, angle),
            Projection::Orthographic(half_height) => (1, half_height),
            _ => return None,
        };
        Some(butai_camera_view {
            exists: 1,
            enabled: it.enabled.into(),
            orthographic,
            extent,
            near_distance: it.near,
            far_distance: it.far,
            has_background: it.background.is_some().into(),
            background: it.background.map(|color| color.to_linear()).unwrap_or_default(),
            order: it.order,
            layers: it.layers,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_sound_views(
    scene: butai_data,
    node: butai_id,
    views: Out<butai_sound_view>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(views, capacity, count, |items| {
        items.extend(scene.get()?.node(node)?.sounds(), |it| butai_sound_view {
            clip: it.clip.into(),
            enabled: it.enabled.into(),
            plays_at_start: it.plays_at_start.into(),
            looping: it.looping.into(),
            muted: it.muted.into(),
            volume: it.volume,
            speed: it.speed,
            spatial_blend: it.spatial_blend,
            near_distance: it.near,
            far_distance: it.far,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_effect_views(
    scene: butai_data,
    node: butai_id,
    views: Out<butai_effect_view>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(views, capacity, count, |items| {
        items.extend(scene.get()?.node(node)?.effects(), |it| butai_effect_view {
            effect: it.effect.into(),
            enabled: it.enabled.into(),
            plays_at_start: it.plays_at_start.into(),
            looping: it.looping.into(),
            speed: it.speed,
        })
    })
}
