//! The classes that Butai makes objects of, for a model or in a file.

/// An engine class: its name and Unity's number for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Class(pub &'static str, pub u32);

pub(crate) const GAME_OBJECT: Class = Class("GameObject", 1);
pub(crate) const TRANSFORM: Class = Class("Transform", 4);
pub(crate) const CAMERA: Class = Class("Camera", 20);
pub(crate) const MATERIAL: Class = Class("Material", 21);
pub(crate) const MESH_RENDERER: Class = Class("MeshRenderer", 23);
pub(crate) const MESH_FILTER: Class = Class("MeshFilter", 33);
pub(crate) const MESH: Class = Class("Mesh", 43);
pub(crate) const MESH_COLLIDER: Class = Class("MeshCollider", 64);
pub(crate) const CLIP: Class = Class("AnimationClip", 74);
pub(crate) const AVATAR: Class = Class("Avatar", 90);
pub(crate) const ANIMATOR: Class = Class("Animator", 95);
const RENDER_SETTINGS: Class = Class("RenderSettings", 104);
pub(crate) const LIGHT: Class = Class("Light", 108);
pub(crate) const ANIMATION: Class = Class("Animation", 111);
pub(crate) const SKINNED_RENDERER: Class = Class("SkinnedMeshRenderer", 137);
pub(crate) const LOD_GROUP: Class = Class("LODGroup", 205);

/// Unity's number for one of these classes. Any other has it in the header of each of its objects.
pub fn id_of(name: &str) -> Option<u32> {
    let all = [
        GAME_OBJECT,
        TRANSFORM,
        CAMERA,
        MATERIAL,
        MESH_RENDERER,
        MESH_FILTER,
        MESH,
        MESH_COLLIDER,
        CLIP,
        AVATAR,
        ANIMATOR,
        RENDER_SETTINGS,
        LIGHT,
        ANIMATION,
        SKINNED_RENDERER,
        LOD_GROUP,
    ];
    all.into_iter().find(|class| class.0 == name).map(|class| class.1)
}
