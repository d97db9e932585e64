//! Typed views, written and read again.

use butai_scene::{
    AssetId, AudioView, CameraView, Color, EffectView, LightShape, LightView, MeshView, NodeId, ObjectId, Projection,
    PropertiesBuilder, Reference, Space, SpriteDrawing, SpriteView, Transform,
};

use crate::made_up::{object, scene};

#[test]
fn views_are_read_as_written_and_their_lengths_follow_the_unit() {
    let (id, fields) = (NodeId::own(ObjectId(1)), &mut PropertiesBuilder::new("link".into()));
    let target = |number| Reference::Asset(AssetId::from_bytes([9; 16]), ObjectId(number));
    let red = Color::from_srgb([1.0, 0.25, 0.0, 0.5]);
    let place = Transform { position: [1.0, 2.0, 3.0].into(), ..Transform::IDENTITY };
    let mut mesh = MeshView::new(target(1), vec![target(2), Reference::Null]);
    let mut light = LightView::new(LightShape::Area);
    (light.color, light.intensity, light.range, light.spot_angle) = (red, 3.0, 7.0, 50.0);
    let mut camera = CameraView::new(Projection::Orthographic(2.0));
    (camera.background, camera.layers, camera.near, camera.order) = (Some(red), 5, 0.5, -1.0);
    let mut sprite = SpriteView::new(target(3));
    (sprite.flip, sprite.drawing, sprite.sorting_order) = ([false, true], SpriteDrawing::Tiled([2.0, 3.0]), -4);
    let mut sound = AudioView::new(target(4));
    (sound.spatial_blend, sound.looping, sound.volume) = (0.75, true, 0.5);
    let mut effect = EffectView::new(target(5));
    (effect.speed, effect.enabled) = (2.0, false);
    for skinned in [false, true] {
        mesh.skinned = skinned;
        let mut components = mesh.to_components(id, id, fields);
        components.extend([
            place.to_component(id, fields),
            light.to_component(id, fields),
            camera.to_component(id, fields),
            sprite.to_component(id, fields),
            sound.to_component(id, fields),
            effect.to_component(id, fields),
        ]);
        let scene = scene(vec![(0, "All", components)], Vec::new());
        let node = scene.nodes().next().unwrap();
        assert_eq!((node.local_transform(), node.mesh().as_ref()), (place, Some(&mesh)));
        assert_eq!((node.light(), node.camera(), node.sprite()), (Some(light), Some(camera), Some(sprite)));
        assert_eq!((node.sounds().collect(), node.effects().collect()), (vec![sound], vec![effect]));

        let scene = scene.into_space(Space::UNREAL);
        let node = scene.nodes().next().unwrap();
        let camera = node.camera().unwrap();
        assert_eq!((camera.near, camera.projection), (50.0, Projection::Orthographic(200.0)));
        assert_eq!((node.light().unwrap().range, node.sounds().next().unwrap().near), (700.0, 100.0));
        assert_eq!(node.sprite().unwrap().drawing, SpriteDrawing::Tiled([200.0, 300.0]));
    }
}

#[test]
fn absent_fields_have_unity_s_defaults() {
    let bare = ["Light", "Camera", "MeshRenderer", "MonoBehaviour"].map(|class| object(class, "", &[]));
    let scene = scene(vec![(0, "Bare", bare.to_vec())], Vec::new());
    let node = scene.nodes().next().unwrap();
    assert_eq!(node.light(), Some(LightView::new(LightShape::Point)));
    assert_eq!(node.camera(), Some(CameraView::new(Projection::Perspective(60.0))));
    assert_eq!((node.mesh(), node.sprite(), node.effects().count()), (None, None, 0));
    assert_eq!(scene.into_space(Space::UNREAL).nodes().next().unwrap().light().unwrap().range, 1000.0);
}

#[test]
fn colours_convert_both_ways() {
    let [grey, white, black, alpha] = Color::from_srgb([0.5, 1.0, 0.0, 0.5]).to_linear();
    assert!((grey - 0.21404).abs() < 1e-5);
    assert_eq!([white, black, alpha], [1.0, 0.0, 0.5]);
    assert!((Color::from_linear([grey; 4]).to_srgb()[0] - 0.5).abs() < 1e-6);
    assert_eq!(Color::from_linear([1.0; 4]), Color::WHITE);
}
