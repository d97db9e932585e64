//! What holds for anything that a decoder has accepted.

use std::hint::black_box;

use butai_scene::{Mesh, PropertyPath, Scene, Space};

/// A scene answers every question, goes to another space, and comes back whole from its stored form.
pub fn scene(scene: &Scene) {
    for found in scene.objects() {
        assert!(scene.get(found.object().id()).is_some());
        black_box(scene.find(&found.path()).is_ok());
        PropertyPath::walk(found.object().properties().fields(), |_, value| {
            black_box((value.origin().line(), value.text(), value.reference()));
            true
        });
    }
    for node in scene.nodes() {
        black_box((node.mesh(), node.light(), node.camera(), node.sprite()));
        black_box((node.sounds().count(), node.effects().count()));
    }
    black_box(scene.clone().into_space(Space::BLENDER).world_matrices());
    let stored = scene.encode();
    assert!(Scene::decode(&stored).expect("what was encoded decodes").encode() == stored);
}

/// A renderer can index a mesh without checking.
pub fn mesh(mesh: &Mesh) {
    let count = mesh.positions.len();
    let lengths = [mesh.normals.len(), mesh.tangents.len(), mesh.colors.len()];
    assert!(lengths.into_iter().chain(mesh.uv_sets.iter().map(Vec::len)).all(|it| it == 0 || it == count));
    assert!(mesh.indices.len().is_multiple_of(3) && mesh.indices.iter().all(|&it| (it as usize) < count));
    assert!(mesh.parts.iter().all(|it| it.start <= it.end && it.end as usize <= mesh.indices.len()));
}
