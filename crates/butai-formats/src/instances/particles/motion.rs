//! Where each particle is at a moment, in closed form.

use std::f32::consts::TAU;
use std::ops::{Add, Mul};

use butai_runtime::Parameters;
use butai_scene::Color;
use glam::{Mat4, Vec3, Vec4};

use super::definition::{Between, Shape};
use super::{Effect, ParticleParameters};

/// Sums of different steps reach one time only nearly. Births and deaths come this much early, so that one which
/// falls on a frame does so at every frame rate.
const SLACK: f64 = 1e-6;

/// A live particle, in world space and in the game's axes and unit. It is drawn as a square that faces the camera.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Particle {
    /// The centre.
    pub position: mint::Vector3<f32>,
    /// The length of a side.
    pub size: f32,
    /// The turn about the line of sight, in radians.
    pub angle: f32,
    /// The tint and opacity.
    pub color: Color,
    /// How much of its life has passed, from 0 to 1.
    pub progress: f32,
}

/// All that an instance's particles depend on besides the effect.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    /// Since the present run began.
    pub time: f64,
    /// The number of the present run, from 0.
    pub run: u64,
    /// From the beginning of one run to that of the next.
    pub period: f64,
    seed: u32,
    matrix: Mat4,
    /// The factor on sizes and on the fall, neither of which turns with the instance.
    scale: f32,
}

impl Moment {
    pub fn new(effect: &Effect, parameters: &Parameters<ParticleParameters>) -> Self {
        Self {
            time: 0.0,
            run: 0,
            period: parameters.duration.map_or(effect.duration(), |span| span.seconds().clamp(0.0, f64::MAX)),
            seed: parameters.kind.seed,
            matrix: crate::instances::matrix(&parameters.transform),
            scale: Vec3::from(parameters.transform.scale).abs().max_element(),
        }
    }

    /// The newest run comes first, so that the limit drops the oldest particles of a loop that is too short.
    pub fn particles(self, effect: &Effect) -> impl Iterator<Item = Particle> + '_ {
        let runs = (0..=self.run.min(Effect::MOST_PARTICLES as u64))
            .map(move |back| (self.run - back, self.time + back as f64 * self.period))
            .take_while(|&(_, time)| time < effect.length());
        let births = runs.flat_map(move |(run, time)| {
            let until = (time + SLACK).min(self.period - SLACK);
            let births = effect.definition.births(time - effect.definition.lifetime.max, until);
            births.map(move |(number, birth)| (run, number, time - birth))
        });
        births
            .filter_map(move |(run, number, age)| self.particle(effect, run, number, age))
            .take(Effect::MOST_PARTICLES)
    }

    fn particle(&self, effect: &Effect, run: u64, number: u64, age: f64) -> Option<Particle> {
        let (it, conversion) = (&effect.definition, &effect.conversion);
        let mut dice = Dice::new([it.seed.into(), self.seed.into(), run, number]);
        let lifetime = dice.within(it.lifetime);
        if age + SLACK >= lifetime {
            return None;
        }
        let age = age.max(0.0);
        let speed = dice.within(it.speed) as f32;
        let velocity = it.aim * dice.in_cone(it.spread) * speed;
        let size = dice.within(it.scale) as f32;
        let angle = dice.within(it.angle) + dice.within(it.spin) * age;
        let start = dice.in_shape(it.shape);

        // The solution of v' = gravity - drag * v. For little drag its series avoids a division by nearly 0.
        let lost = it.drag * age;
        let (flown, fallen) = if lost < 1e-4 {
            (age * (1.0 - lost / 2.0), age * age * (0.5 - lost / 6.0))
        } else {
            let flown = -(-lost).exp_m1() / it.drag;
            (flown, (age - flown) / it.drag)
        };
        let in_game = |point: Vec3| Vec3::from(conversion.point(point.into()));
        let thrown = self.matrix.transform_point3(in_game(start + velocity * flown as f32));
        let progress = (age / lifetime) as f32;
        Some(Particle {
            position: (thrown + in_game(it.gravity) * (fallen as f32 * self.scale)).into(),
            size: conversion.length(over_life(&it.size, progress) * size) * self.scale,
            angle: angle.to_radians() as f32,
            color: Color::from_srgb(over_life::<Vec4>(&it.color, progress).into()),
            progress,
        })
    }
}

/// Keys are evenly spaced, and there is at least one.
fn over_life<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(keys: &[T], progress: f32) -> T {
    let place = progress * (keys.len() - 1) as f32;
    let (at, part) = (place as usize, place.fract());
    keys.get(at + 1).map_or(keys[keys.len() - 1], |&next| keys[at] * (1.0 - part) + next * part)
}

/// SplitMix64. It is written out because the look of a saved effect rests on these numbers and on the order in
/// which they are drawn, and no crate promises the same stream in its next release.
struct Dice(u64);

impl Dice {
    fn new(keys: [u64; 4]) -> Self {
        keys.into_iter().fold(Self(0), |mut dice, key| Self(dice.next() ^ key))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    fn within(&mut self, range: Between) -> f64 {
        range.min + (range.max - range.min) * f64::from(self.unit())
    }

    /// A direction at most `spread` radians from +y, evenly over that part of the sphere.
    fn in_cone(&mut self, spread: f32) -> Vec3 {
        let up = 1.0 - self.unit() * (1.0 - spread.cos());
        let (out, (sin, cos)) = ((1.0 - up * up).max(0.0).sqrt(), (self.unit() * TAU).sin_cos());
        Vec3::new(out * cos, up, out * sin)
    }

    fn in_shape(&mut self, shape: Shape) -> Vec3 {
        match shape {
            Shape::Point => Vec3::ZERO,
            Shape::Sphere(radius) => self.in_cone(TAU / 2.0) * radius * self.unit().cbrt(),
            Shape::Disc(radius) => {
                let (sin, cos) = (self.unit() * TAU).sin_cos();
                Vec3::new(cos, 0.0, sin) * radius * self.unit().sqrt()
            }
            Shape::Box(size) => (Vec3::new(self.unit(), self.unit(), self.unit()) - 0.5) * size,
        }
    }
}
