//! A likeness of Unity's ParticleSystem. As with an effect, each particle is a function of its number and its age.

use std::f32::consts::{PI, TAU};

use butai_scene::{Color, Node, Object, Reference};
use glam::{EulerRot, Mat4, Quat, Vec2, Vec3};

use super::varying::{Amount, Shade};
use super::{Sorting, find, first_material, items, number, parse, sorting, vector};

const MOST_PARTICLES: usize = 10_000;
/// The value of `m_RenderMode` for meshes. Those below are squares, and the one above is for nothing.
const MESHES: u8 = 4;

/// A particle or a marker.
pub(crate) struct Speck {
    pub position: Vec3,
    pub size: f32,
    /// In radians.
    pub angle: f32,
    pub tint: [f32; 4],
    /// Its part of the texture, or zeros for all.
    pub rect: [f32; 4],
}

pub(crate) struct ParticleSystem {
    pub material: Reference,
    /// What each particle is, unless it is a square that faces the eye.
    pub mesh: Option<Reference>,
    pub sorting: Sorting,
    duration: f32,
    is_looping: bool,
    pace: f32,
    most: usize,
    /// The scale that counts instead of that of the hierarchy.
    scale: Option<Vec3>,
    /// How many are born steadily in a run, and then each burst's time and count.
    steady: u32,
    bursts: Vec<(f32, u32)>,
    lifetime: Amount,
    speed: Amount,
    gravity: Amount,
    angle: Amount,
    /// Each at birth, and over a life.
    size: [Amount; 2],
    color: [Shade; 2],
    shape: Option<Shape>,
    /// The columns and rows of the texture, and the frame over a life.
    sheet: Option<(Vec2, Amount)>,
}

struct Shape {
    kind: u8,
    radius: f32,
    thickness: f32,
    /// Of a cone's side, and of the part of a circle. In radians.
    angle: f32,
    arc: f32,
    rotation: Quat,
    matrix: Mat4,
}

impl ParticleSystem {
    pub(super) fn read(node: Node<'_>, renderer: &Object, is_started: bool) -> Option<Self> {
        let system = node.component("ParticleSystem").filter(|it| is_started || number(it, "playOnAwake", 1) != 0)?;
        let is_on = |module: &str| number(system, &format!("{module}.enabled"), 0) != 0;
        let mode = number(renderer, "m_RenderMode", 0);
        let is_drawn = number(renderer, "m_Enabled", 1) != 0 && mode <= MESHES;
        let mesh = find(renderer, "m_Mesh").and_then(|it| it.reference());
        let of = |module: &str, key: &str| find(system, module).filter(|_| is_on(module))?.field(key);
        let initial = |key, default| Amount::read(find(system, "InitialModule").and_then(|it| it.field(key)), default);
        let duration = number(system, "lengthInSec", 5f32).max(0.05);
        let burst = |row: butai_scene::Property<'_>| {
            let count = Amount::read(row.field("countCurve"), parse(row.field("maxCount")).unwrap_or(0.0));
            Some((parse(row.field("time"))?, (count.at(0.0, 0.5) as u32).min(MOST_PARTICLES as u32)))
        };
        let tiles = ["UVModule.tilesX", "UVModule.tilesY"].map(|path| number(system, path, 1f32).max(1.0));
        (is_drawn && is_on("EmissionModule")).then(|| Self {
            material: first_material(renderer),
            mesh: mesh.filter(|&it| mode == MESHES && it != Reference::Null),
            sorting: sorting(renderer),
            duration,
            is_looping: number(system, "looping", 1) != 0,
            pace: number(system, "simulationSpeed", 1.0),
            most: number(system, "InitialModule.maxNumParticles", 1000).min(MOST_PARTICLES),
            scale: (number(system, "scalingMode", 1) == 1).then(|| node.local_transform().scale.into()),
            steady: (Amount::read(of("EmissionModule", "rateOverTime"), 0.0).at(0.5, 0.5) * duration).ceil() as u32,
            bursts: items(system, "EmissionModule.m_Bursts").take(8).filter_map(burst).collect(),
            lifetime: initial("startLifetime", 5.0),
            speed: initial("startSpeed", 5.0),
            gravity: initial("gravityModifier", 0.0),
            angle: initial("startRotation", 0.0),
            size: [initial("startSize", 1.0), Amount::read(of("SizeModule", "curve"), 1.0)],
            color: [find(system, "InitialModule.startColor"), of("ColorModule", "gradient")].map(Shade::read),
            shape: is_on("ShapeModule").then(|| Shape::read(system)),
            sheet: is_on("UVModule").then(|| (tiles.into(), Amount::read(of("UVModule", "frameOverTime"), 0.0))),
        })
    }

    /// The particles `seconds` after the start, or else in full swing. `world` and the result are in Unity's space.
    pub fn particles(&self, seconds: Option<f64>, world: Mat4) -> impl Iterator<Item = Speck> + '_ {
        let (longest, duration) = (f64::from(self.lifetime.most()).min(3600.0), f64::from(self.duration));
        let in_swing = if self.is_looping { longest } else { longest.min(duration) * 0.4 };
        let now = seconds.map_or(in_swing, |it| it * f64::from(self.pace));
        let (scale, rotation, position) = world.to_scale_rotation_translation();
        let scale = self.scale.unwrap_or(scale);
        let world = Mat4::from_scale_rotation_translation(scale, rotation, position);
        let last = if self.is_looping { (now / duration) as u32 } else { 0 };
        let births = (((now - longest) / duration) as u32..=last).rev().take(MOST_PARTICLES).flat_map(move |run| {
            let time = (now - f64::from(run) * duration) as f32;
            let step = self.duration / self.steady.max(1) as f32;
            let steady = ((time - longest as f32) / step) as u32..((time / step).ceil() as u32).min(self.steady);
            let bursts = self.bursts.iter().zip(1u64..).filter(move |((at, _), _)| *at <= time);
            let bursts =
                bursts.flat_map(|(&(at, count), row)| (0..count).map(move |it| (row << 28 | u64::from(it), at)));
            let all = bursts.chain(steady.map(move |it| (u64::from(it), it as f32 * step)));
            all.map(move |(number, birth)| (u64::from(run) << 32 | number, birth, time - birth))
        });
        let alive = births.take(4 * MOST_PARTICLES).filter_map(move |(seed, birth, age)| {
            let mut speck = self.particle(&mut fastrand::Rng::with_seed(seed), birth / self.duration, age, &world)?;
            speck.size *= scale.abs().max_element();
            Some(speck)
        });
        alive.take(self.most)
    }

    /// `phase` is the share of its run at which it was born.
    fn particle(&self, dice: &mut fastrand::Rng, phase: f32, age: f32, world: &Mat4) -> Option<Speck> {
        let progress = Some(age / self.lifetime.at(phase, dice.f32())).filter(|it| (0.0..1.0).contains(it))?;
        let (start, direction) = self.shape.as_ref().map_or((Vec3::ZERO, Vec3::Z), |shape| shape.emit(dice));
        let thrown = world.transform_point3(start + direction * self.speed.at(phase, dice.f32()) * age);
        let color = self.color[0].at(phase, dice.f32()) * self.color[1].at(progress, dice.f32());
        Some(Speck {
            position: thrown - Vec3::Y * self.gravity.at(phase, dice.f32()) * 9.81 * age * age / 2.0,
            size: self.size[0].at(phase, dice.f32()) * self.size[1].at(progress, dice.f32()),
            angle: -self.angle.at(phase, dice.f32()),
            tint: Color::from_srgb(color.into()).to_linear(),
            rect: self.sheet.as_ref().map_or([0.0; 4], |(tiles, frame)| {
                let at = (frame.at(progress, dice.f32()).clamp(0.0, 0.9999) * tiles.element_product()).floor();
                [at % tiles.x / tiles.x, 1.0 - ((at / tiles.x).floor() + 1.0) / tiles.y, 1.0 / tiles.x, 1.0 / tiles.y]
            }),
        })
    }
}

impl Shape {
    fn read(system: &Object) -> Self {
        let [x, y, z] = vector(system, "ShapeModule.m_Rotation", Vec3::ZERO).to_array().map(f32::to_radians);
        let rotation = Quat::from_euler(EulerRot::YXZ, y, x, z);
        let scale = vector(system, "ShapeModule.m_Scale", Vec3::ONE);
        let position = vector(system, "ShapeModule.m_Position", Vec3::ZERO);
        Self {
            kind: number(system, "ShapeModule.type", 4),
            radius: number(system, "ShapeModule.radius.value", 1.0),
            thickness: number(system, "ShapeModule.radiusThickness", 1.0),
            angle: number(system, "ShapeModule.angle", 25f32).to_radians(),
            arc: number(system, "ShapeModule.arc.value", 360f32).to_radians().min(TAU),
            rotation,
            matrix: Mat4::from_scale_rotation_translation(scale, rotation, position),
        }
    }

    /// Where a particle starts, and which way it flies.
    fn emit(&self, dice: &mut fastrand::Rng) -> (Vec3, Vec3) {
        let (outward, depth) = (Vec2::from_angle(dice.f32() * self.arc), 1.0 - self.thickness * dice.f32());
        let within = Vec3::new(dice.f32(), dice.f32(), dice.f32()) - 0.5;
        let towards = |tilt: f32| (outward * tilt.sin()).extend(tilt.cos());
        let (start, direction) = match self.kind {
            // Spheres, then hemispheres.
            0..=3 => {
                let direction = towards((if self.kind < 2 { within.x * 2.0 } else { within.x + 0.5 }).acos());
                (direction * self.radius * depth.cbrt(), direction)
            }
            // Cones.
            4 | 7..=9 => ((outward * self.radius * depth.sqrt()).extend(0.0), towards(self.angle * depth.sqrt())),
            // Boxes.
            5 | 15 | 16 => (within, Vec3::Z),
            // Circles, and the doughnut.
            10 | 11 | 17 => ((outward * self.radius * depth.sqrt()).extend(0.0), towards(PI / 2.0)),
            // The edge, and the rectangle.
            12 => (Vec3::X * within.x * 2.0 * self.radius, Vec3::Y),
            18 => (within.with_z(0.0), Vec3::Z),
            _ => (Vec3::ZERO, Vec3::Z),
        };
        (self.matrix.transform_point3(start), self.rotation * direction)
    }
}
