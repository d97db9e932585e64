//! Transforms that are more than a position, a rotation and a scale.
//!
//! A modelling program can shear a node, and Unity cannot. The rest of such a matrix is one more field of the
//! transform: a 3 × 3 matrix that acts after the scale and before the rotation.

use glam::{DMat3, DMat4, DQuat, DVec3, Mat4};

use crate::{Conversion, NodeId, Object, ObjectType, Properties, PropertiesBuilder, Transform};

const KEY: &str = "shear";
const AXES: [&str; 3] = ["x", "y", "z"];
/// Less than this is what rounding leaves in a matrix that has no shear.
const NOISE: f64 = 2e-6;

pub(crate) fn read(fields: &Properties) -> Option<DMat3> {
    let field = fields.field(KEY)?;
    let [x, y, z] = AXES.map(|axis| field.field(axis)?.numbers(AXES).map(|it| DVec3::from(it.map(f64::from))));
    Some(DMat3::from_cols(x?, y?, z?)).filter(DMat3::is_finite)
}

fn write(builder: &mut PropertiesBuilder, shear: DMat3) {
    builder.open_map(KEY, 0);
    AXES.into_iter().zip(shear.as_mat3().to_cols_array_2d()).for_each(|(axis, it)| builder.vector(axis, 0, &it));
    builder.close();
}

/// Writes the shear among `fields`, if there is one, in another space.
pub(crate) fn convert(builder: &mut PropertiesBuilder, fields: &Properties, conversion: &Conversion) {
    if let Some(shear) = read(fields) {
        let converted = conversion.matrix(Mat4::from_mat3(shear.as_mat3()).into());
        write(builder, DMat3::from_mat4(Mat4::from(converted).as_dmat4()));
    }
}

/// The rotation, shear and scale whose product is `linear`, which may be flat.
fn split(linear: DMat3) -> (DQuat, DMat3, DVec3) {
    let columns = [linear.x_axis, linear.y_axis, linear.z_axis];
    let (mut scale, mut units) = (columns.map(DVec3::length), columns.map(DVec3::normalize_or_zero));
    if linear.determinant() < 0.0 {
        // Any axis could take the sign. The one that points backwards the most leaves the least rotation.
        let axis = (0..3).min_by(|&a, &b| units[a][a].total_cmp(&units[b][b])).unwrap_or(0);
        (scale[axis], units[axis]) = (-scale[axis], -units[axis]);
    }
    // Gram and Schmidt's method, from an axis that has a length.
    let first = (0..3).find(|&it| units[it] != DVec3::ZERO).unwrap_or(0);
    let [a, b, c] = [0, 1, 2].map(|step| (first + step) % 3);
    let mut frame = [units[a].normalize_or(DVec3::X); 3];
    let across = [frame[a].cross(units[b]), frame[a].cross(units[c]).cross(-frame[a]), frame[a].cross(DVec3::AXES[b])];
    frame[c] =
        across.into_iter().find(|it| it.length() > NOISE).unwrap_or(frame[a].any_orthonormal_vector()).normalize();
    frame[b] = frame[c].cross(frame[a]);
    let rotation = DMat3::from_cols(frame[0], frame[1], frame[2]);
    let [x, y, z] = [0, 1, 2].map(|it| if units[it] == DVec3::ZERO { frame[it] } else { units[it] });
    (DQuat::from_mat3(&rotation).normalize(), rotation.transpose() * DMat3::from_cols(x, y, z), scale.into())
}

impl Object {
    /// The transform component from which [`Node::local_matrix`](crate::Node::local_matrix) reads this affine matrix,
    /// which may shear, mirror or flatten. `builder` gives it its origin.
    pub fn for_matrix(id: NodeId, matrix: mint::ColumnMatrix4<f64>, builder: &mut PropertiesBuilder) -> Object {
        let matrix = DMat4::from(matrix);
        let (rotation, shear, scale) = split(DMat3::from_mat4(matrix));
        let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
        // Adding zero turns -0 into 0.
        let transform = Transform {
            position: (matrix.w_axis.truncate().as_vec3() + 0.0).into(),
            rotation: rotation.to_array().map(|it| it as f32 + 0.0).into(),
            scale: scale.as_vec3().into(),
        };
        builder.start(0);
        transform.each_field(|key, parts| builder.vector(key, 0, parts));
        if !shear.abs_diff_eq(DMat3::IDENTITY, NOISE) {
            write(builder, shear);
        }
        Object::new(id, ObjectType::new("Transform"), builder.finish())
    }
}
