//! Writing where a node is. Only the numbers that change are touched.

use butai_project::Project;
use butai_scene::{Node, NodeId, PropertyPath, Transform};
use butai_unity::schema::field;
use glam::{DMat3, DMat4, DQuat, DVec3, Mat4, Quat, Vec3};

use super::action::{node, transform};
use crate::Version;
use crate::edit::{Attempt, Edited, refusal};
use crate::set::{self, Value};

type Values = Vec<(PropertyPath, Value)>;

/// A place relative to a parent.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub position: DVec3,
    rotation: DQuat,
    scale: DVec3,
}

impl From<Transform> for Local {
    fn from(transform: Transform) -> Self {
        let (position, scale) = (Vec3::from(transform.position).as_dvec3(), Vec3::from(transform.scale).as_dvec3());
        Self { position, rotation: Quat::from(transform.rotation).as_dquat(), scale }
    }
}

fn world(node: Option<Node<'_>>) -> DMat4 {
    node.map_or(DMat4::IDENTITY, |node| Mat4::from(node.world_matrix()).as_dmat4())
}

/// From the world's space to that of `parent`, unless a scale of 0 has flattened it.
pub(super) fn into_space_of(parent: Option<Node<'_>>) -> Option<DMat4> {
    let matrix = world(parent);
    matrix.determinant().is_normal().then(|| matrix.inverse())
}

/// Gives nodes these places relative to their parents.
pub(super) fn place(project: &Project, file: Version<'_>, places: &[(NodeId, Transform)]) -> Attempt<Edited> {
    let texts = |&(id, target): &(NodeId, Transform)| {
        let (node, target) = (node(file.resolved, id)?, Local::from(target));
        if !(target.position.is_finite() && target.scale.is_finite() && target.rotation.is_normalized()) {
            return Err(refusal(
                format!("`{}` cannot be put there", node.path()),
                "check its parents for a scale of 0",
            )
            .into());
        }
        let (transform, values) = (transform(node)?, values(node, target)?);
        // A rectangle's local position always follows from its other values.
        let mut paths = values.iter().map(|it| it.0.to_string()).filter(|it| !it.starts_with(field::POSITION));
        if paths.any(|path| butai_scene::ui::is_driven(transform, &path)) {
            let cause = format!("a layout decides where `{}` is", node.path());
            return Err(refusal(cause, "change the layout, or the order of its siblings").into());
        }
        Ok((transform, values))
    };
    set::many::assigned(project, file, &places.iter().map(texts).collect::<Attempt<Vec<_>>>()?)
}

pub(super) fn shift(project: &Project, file: Version<'_>, node: Node<'_>, offset: Vec3) -> Attempt<Edited> {
    let inward = into_space_of(node.parent()).filter(|_| offset.is_finite()).ok_or_else(|| {
        refusal(format!("`{}` cannot be moved there", node.path()), "check its parents for a scale of 0")
    })?;
    let mut local = Local::from(node.local_transform());
    local.position += inward.transform_vector3(offset.as_dvec3());
    set::assigned(project, file, transform(node)?, &values(node, local)?)
}

/// The place under `parent` that keeps `node` where it is. As in Unity, shear is lost.
pub(super) fn kept(node: Node<'_>, parent: Option<Node<'_>>) -> Local {
    let local = Local::from(node.local_transform());
    let change = into_space_of(parent).map(|inward| inward * world(node.parent()));
    let Some(change) = change.filter(|matrix| matrix.determinant().is_normal()) else { return local };
    let rotation = (change.to_scale_rotation_translation().1.normalize() * local.rotation).normalize();
    let axes = DMat3::from_quat(rotation.inverse()) * DMat3::from_mat4(change) * DMat3::from_quat(local.rotation);
    let scale = local.scale * DVec3::new(axes.x_axis.x, axes.y_axis.y, axes.z_axis.z);
    Local { position: change.transform_point3(local.position), rotation, scale }
}

/// The values of the node's Transform that put it at `target`.
pub(super) fn values(node: Node<'_>, target: Local) -> Attempt<Values> {
    let (object, now) = (transform(node)?.object(), Local::from(node.local_transform()));
    let mut values = Values::new();
    let mut add = |path: String, change: f64, least: f64| {
        let Some((path, present)) = PropertyPath::locate(&path, object.properties().fields()) else { return };
        let present = present.number().unwrap_or(0.0);
        if change.abs() > least * present.abs().max(1.0) {
            let rounded = ((present + change) / least).round() * least;
            // Adding 0 turns -0 into 0.
            values.push((path, Value::Text((rounded as f32 + 0.0).to_string())));
        }
    };
    let is_rect = object.object_type().class() == "RectTransform";
    for (at, axis) in ["x", "y", "z"].into_iter().enumerate() {
        let position = if is_rect && at < 2 { field::ANCHORED_POSITION } else { field::POSITION };
        add(format!("{position}.{axis}"), (target.position - now.position)[at], 1e-6);
        add(format!("{}.{axis}", field::SCALE), (target.scale - now.scale)[at], 1e-6);
    }
    if !target.rotation.abs_diff_eq(now.rotation, 1e-6) && !target.rotation.abs_diff_eq(-now.rotation, 1e-6) {
        for (axis, part) in ["x", "y", "z", "w"].into_iter().zip(target.rotation.to_array()) {
            let path = format!("{}.{axis}", field::ROTATION);
            let present = object.properties().get(&path).and_then(|value| value.number()).unwrap_or(0.0);
            add(path, part - present, 1e-7);
        }
    }
    Ok(values)
}
