//! Taking recorded poses into a scene.

use butai_scene::{Conversion, Patch, Scene, SceneBuilder, Transform};
use glam::{DQuat, Mat4};

use crate::pose::unit;
use crate::{Id, Pose, RelativeTo, Settings, State};

/// Tells where recorded objects are in a scene, whatever the space of the recording and whatever its poses are
/// measured from.
#[derive(Clone, Copy, Debug)]
pub struct Placer<'a> {
    scene: &'a Scene,
    conversion: Conversion,
    relative_to: RelativeTo,
}

impl<'a> Placer<'a> {
    /// For a recording with these [`settings`](crate::Recording::settings).
    pub fn new(settings: &Settings, scene: &'a Scene) -> Self {
        Self { scene, conversion: settings.space.to(scene.space()), relative_to: settings.relative_to }
    }

    /// A pose in the scene's axes and unit, unless its position or scale is not finite. Its rotation is normalised.
    pub fn transform(&self, pose: Pose) -> Option<Transform> {
        let rotation = unit(pose.rotation).map_or(DQuat::IDENTITY, DQuat::from_vec4).as_quat().into();
        let transform = Transform { position: pose.position.into(), rotation, scale: pose.scale.into() };
        pose.position.iter().chain(&pose.scale).all(|it| it.is_finite()).then(|| self.conversion.transform(transform))
    }

    /// The world matrix of an object that has a pose. `pose_of` gives the poses of one moment, as
    /// [`State::pose`](crate::State::pose) does. A parent that has none is where the scene has it.
    pub fn world_matrix(&self, id: Id, pose_of: impl Fn(Id) -> Option<Pose>) -> Option<mint::ColumnMatrix4<f32>> {
        let posed = |id| {
            let Transform { position, rotation, scale } = self.transform(pose_of(id)?)?;
            Some(Mat4::from_scale_rotation_translation(scale.into(), rotation.into(), position.into()))
        };
        let is_local = self.relative_to == RelativeTo::Parent;
        let parent = is_local.then(|| self.scene.get(id.into())?.node()?.parent()).flatten();
        let above = std::iter::successors(parent, |it| it.parent());
        let above = above.map(|node| posed(node.id().into()).unwrap_or_else(|| node.local_matrix().into()));
        Some(above.fold(posed(id)?, |below, parent| parent * below).into())
    }

    /// The way from the scene to how it is in `state`, unless the recorded changes do not fit it. They fit if they
    /// began from this scene, or if they build one from nothing, as those of a live link do.
    pub fn patch(&self, state: &State) -> Option<Patch> {
        let (recorded, mut built) = (state.patch(), SceneBuilder::new(self.scene.space()).finish());
        if recorded.is_empty() || self.scene.clone().apply(&recorded).is_ok() {
            return Some(recorded);
        }
        built.apply(&recorded).ok().map(|_| self.scene.diff(&built))
    }
}

#[cfg(test)]
mod tests {
    use butai_scene::{NodeId, Object, ObjectId, PropertiesBuilder, SceneBuilder, Space};

    use super::*;

    #[test]
    fn local_poses_follow_recorded_and_unrecorded_parents() {
        let (mut scene, fields) = (SceneBuilder::new(Space::UNITY), &mut PropertiesBuilder::new("a.unity".into()));
        for depth in 0..3 {
            let id = |offset: i64| NodeId::own(ObjectId(depth as i64 + offset));
            let place = Transform { position: [0.0, 10.0, 0.0].into(), ..Transform::IDENTITY };
            let components = vec![place.to_component(id(10), fields)];
            scene.add_node(depth, Object::for_node(id(1), "Node", true, fields), components, None);
        }
        let (scene, mut settings) = (scene.finish(), Settings { space: Space::MAYA, ..Settings::default() });
        // The middle node is not recorded.
        let pose_of = |id: Id| (id.object != 2).then_some(Pose { position: [100.0, 0.0, 0.0], ..Pose::IDENTITY });
        let position = |settings: &Settings, id: i64| {
            Placer::new(settings, &scene).world_matrix(id.into(), pose_of).map(|it| [it.w.x, it.w.y, it.w.z])
        };
        assert_eq!(position(&settings, 3), Some([-1.0, 0.0, 0.0]));
        settings.relative_to = RelativeTo::Parent;
        assert_eq!((position(&settings, 3), position(&settings, 2)), (Some([-2.0, 10.0, 0.0]), None));
        assert_eq!(Placer::new(&settings, &scene).transform(Pose { scale: [f32::NAN; 3], ..Pose::IDENTITY }), None);
    }
}
