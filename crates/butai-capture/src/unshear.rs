//! Taking the shear out of a hierarchy, since Unity's transforms cannot hold it.
//!
//! A node keeps its position, rotation and scale. The rest of its matrix goes into its own mesh, and on to its
//! children. So the hierarchy stays as it is, and every vertex where it was.

use butai_scene::{Mesh, NodeId, Object, PropertiesBuilder, Scene, Transform};
use glam::{DMat3, DMat4, Mat3, Mat4, Quat, Vec3};

/// A node's transform, and what its mesh must undergo first.
pub struct Placement(pub Transform, pub Option<Mat3>);

/// For each node, in order.
pub fn placements(scene: &Scene) -> Vec<Placement> {
    let (mut fields, mut ancestors) = (PropertiesBuilder::new("".into()), vec![None]);
    let place = |node: butai_scene::Node<'_>| {
        ancestors.truncate(node.depth() + 1);
        let inherited: Option<DMat3> = ancestors[node.depth()];
        let matrix =
            || inherited.map_or(DMat4::IDENTITY, DMat4::from_mat3) * Mat4::from(node.local_matrix()).as_dmat4();
        let redone =
            inherited.map(|_| Object::for_matrix(NodeId::own(node.id().object()), matrix().into(), &mut fields));
        let (mut transform, is_sheared) = read(redone.as_ref().unwrap_or(&node.components()[0]));
        let rest = is_sheared.then(|| {
            if !Vec3::from(transform.scale).recip().is_finite() {
                transform.scale = Vec3::ONE.into();
            }
            let unscale = DMat3::from_diagonal(Vec3::from(transform.scale).as_dvec3().recip());
            unscale
                * DMat3::from_quat(Quat::from(transform.rotation).as_dquat()).transpose()
                * DMat3::from_mat4(matrix())
        });
        ancestors.push(rest);
        Placement(transform, rest.map(|it| it.as_mat3()))
    };
    scene.nodes().map(place).collect()
}

/// The numbers as they are written, and whether there is more to the component.
fn read(component: &Object) -> (Transform, bool) {
    let (fields, mut transform) = (component.properties(), Transform::IDENTITY);
    let vector = |key| fields.field(key).and_then(|it| it.numbers(["x", "y", "z"])).map(Into::into);
    let rotation = fields.field("m_LocalRotation").and_then(|it| it.numbers(["x", "y", "z", "w"]));
    transform.position = vector("m_LocalPosition").unwrap_or(transform.position);
    transform.rotation = rotation.map_or(transform.rotation, Into::into);
    transform.scale = vector("m_LocalScale").unwrap_or(transform.scale);
    (transform, fields.field("shear").is_some())
}

/// Applies a matrix that does not mirror.
pub fn bake(mesh: &mut Mesh, matrix: Mat3) {
    // The cofactors, which unlike the inverse exist for a flat matrix too.
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let for_normals = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let turned = |by: Mat3, it: Vec3| (by * it).normalize_or(it);
    mesh.positions.iter_mut().for_each(|it| *it = (matrix * Vec3::from(*it)).into());
    mesh.normals.iter_mut().for_each(|it| *it = turned(for_normals, Vec3::from(*it)).into());
    mesh.tangents.iter_mut().for_each(|it| *it = turned(matrix, Vec3::from_slice(it)).extend(it[3]).into());
}
