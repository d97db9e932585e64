//! Effects and particle systems, at one moment.

use std::sync::Arc;

use butai_formats::Effect;
use butai_runtime::{Data, Parameters};
use butai_scene::{EffectView, Space, Transform};
use glam::{Mat4, Vec3};

use crate::bounds::Extent;
use crate::gpu::Shape;
use crate::read::{ParticleSystem, Sorting, Speck};
use crate::view::between;

pub(super) enum Source {
    /// With the space in which it was loaded.
    Effect(Data<Effect>, EffectView, Space),
    System(Arc<ParticleSystem>),
}

pub(super) struct Emitter {
    source: Source,
    pub shape: Shape,
    pub sorting: Sorting,
    /// If the shape is a mesh and no square, the matrix from its space to the scene's.
    pub solid: Option<Mat4>,
    /// From the space in which the source works to the scene's.
    to_scene: Mat4,
}

impl Emitter {
    pub fn new(source: Source, shape: Shape, sorting: Sorting, scene: Space) -> Self {
        let own = if let Source::Effect(.., space) = source { space } else { Space::UNITY };
        Self { source, shape, sorting, solid: None, to_scene: between(own, scene) }
    }

    /// The particles `seconds` after the start, or else in full swing.
    pub fn particles(&self, seconds: Option<f64>, world: Mat4) -> Vec<Speck> {
        let world = self.to_scene.inverse() * world * self.to_scene;
        if !world.determinant().is_normal() {
            return Vec::new();
        }
        let mut specks: Vec<_> = match &self.source {
            Source::System(system) => system.particles(seconds, world).collect(),
            Source::Effect(effect, view, _) => {
                let (mut parameters, (scale, rotation, position)) =
                    (Parameters::default(), world.to_scale_rotation_translation());
                parameters.transform =
                    Transform { position: position.into(), rotation: rotation.into(), scale: scale.into() };
                (parameters.looping, parameters.speed) = (view.looping, seconds.map_or(1.0, |_| view.speed));
                let runs = if view.looping { (effect.length() / effect.duration()).ceil() } else { 0.0 };
                let in_swing = effect.duration() * runs + effect.length().min(effect.duration()) * 0.4;
                let speck = |it: butai_formats::Particle| Speck {
                    position: it.position.into(),
                    size: it.size,
                    angle: it.angle,
                    tint: it.color.to_linear(),
                    rect: [0.0; 4],
                };
                effect.particles_at(seconds.unwrap_or(in_swing), &parameters).map(speck).collect()
            }
        };
        for speck in &mut specks {
            speck.position = self.to_scene.transform_point3(speck.position);
            speck.size *= self.to_scene.x_axis.length();
        }
        specks
    }

    /// The world matrix of a particle that is a mesh. It stands as its emitter does.
    pub fn place(&self, speck: &Speck, world: Mat4) -> Option<Mat4> {
        let (solid, rotation) = (self.solid?, world.to_scale_rotation_translation().1);
        let turn = self.to_scene * Mat4::from_rotation_z(speck.angle) * self.to_scene.inverse();
        let size = Vec3::splat(speck.size / self.to_scene.x_axis.length());
        Some(Mat4::from_scale_rotation_translation(size, rotation, speck.position) * turn * solid)
    }

    /// The box that it fills in full swing.
    pub fn extent(&self, world: Mat4) -> Extent {
        let extent = |it: &Speck| self.place(it, world).map_or(it.extent(), |at| self.shape.mesh.extent.moved(&at));
        self.particles(None, world).iter().map(extent).collect()
    }
}

impl Speck {
    /// As a square.
    pub fn extent(&self) -> Extent {
        Extent::around(self.position, Vec3::splat(self.size.abs() * 0.71))
    }
}
