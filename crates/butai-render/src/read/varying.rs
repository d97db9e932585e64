//! A ParticleSystem's numbers and colours, which vary over time and between particles.

use std::ops::{Add, Mul};

use butai_scene::Property;
use glam::{Vec3, Vec4};

use super::parse;

/// Straight lines between keys, which are each a time and a value. There is at least one.
#[derive(Clone)]
struct Keys<T>(Vec<(f32, T)>);

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Keys<T> {
    fn new(keys: impl IntoIterator<Item = (f32, T)>, otherwise: T) -> Self {
        let keys: Vec<_> = keys.into_iter().collect();
        Self(if keys.is_empty() { vec![(0.0, otherwise)] } else { keys })
    }

    fn at(&self, time: f32) -> T {
        let next = self.0.partition_point(|key| key.0 <= time);
        let ((start, from), (end, to)) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        let part = if end > start { (time - start) / (end - start) } else { 0.0 };
        from * (1.0 - part) + to * part
    }
}

fn curve(curve: Option<Property<'_>>, factor: f32) -> Keys<f32> {
    let keys = curve.and_then(|it| it.field("m_Curve")).into_iter().flat_map(Property::children);
    Keys::new(keys.filter_map(|it| it.numbers(["time", "value"])).map(|[time, it]| (time, it * factor)), factor)
}

fn rgba(color: Option<Property<'_>>) -> Option<Vec4> {
    color?.numbers(["r", "g", "b", "a"]).map(Vec4::from)
}

fn gradient(gradient: Option<Property<'_>>) -> (Keys<Vec3>, Keys<f32>) {
    let part = move |name: &str| gradient?.field(name);
    let keys = move |count: &str, time: &'static str| {
        (0..parse(part(count)).unwrap_or(0).min(8)).filter_map(move |at: u8| {
            Some((parse::<f32>(part(&format!("{time}{at}")))? / 65535.0, rgba(part(&format!("key{at}")))?))
        })
    };
    let colors = Keys::new(keys("m_NumColorKeys", "ctime").map(|(time, it)| (time, it.truncate())), Vec3::ONE);
    (colors, Keys::new(keys("m_NumAlphaKeys", "atime").map(|(time, it)| (time, it.w)), 1.0))
}

/// Unity's MinMaxCurve: each particle's value lies between two curves.
pub(super) struct Amount([Keys<f32>; 2]);

impl Amount {
    pub fn read(value: Option<Property<'_>>, default: f32) -> Self {
        let field = |key| value.and_then(|it| it.field(key));
        let most = parse(field("scalar")).unwrap_or(default);
        let curve = |key| curve(field(key), most);
        let constant = |value| Keys::new(None, value);
        Self(match (parse(field("minMaxState")).unwrap_or(0), parse(field("minScalar"))) {
            (0, _) => [constant(most), constant(most)],
            (1, _) => [curve("maxCurve"), curve("maxCurve")],
            (3, Some(least)) => [constant(least), constant(most)],
            _ => [curve("minCurve"), curve("maxCurve")],
        })
    }

    pub fn of_curve(value: Option<Property<'_>>, factor: f32) -> Self {
        Self([(); 2].map(|()| curve(value, factor)))
    }

    /// `time` and `chance` are from 0 to 1.
    pub fn at(&self, time: f32, chance: f32) -> f32 {
        self.0[0].at(time) * (1.0 - chance) + self.0[1].at(time) * chance
    }

    pub fn most(&self) -> f32 {
        self.0.iter().flat_map(|keys| &keys.0).map(|key| key.1).fold(0.0, f32::max)
    }
}

/// Unity's MinMaxGradient, in sRGB.
pub(super) struct Shade {
    gradients: [(Keys<Vec3>, Keys<f32>); 2],
    /// Whether chance picks a place on the gradient.
    is_drawn: bool,
}

impl Shade {
    pub fn read(value: Option<Property<'_>>) -> Self {
        let field = |key| value.and_then(|it| it.field(key));
        let color = |key| {
            let color = rgba(field(key)).unwrap_or(Vec4::ONE);
            (Keys::new(None, color.truncate()), Keys::new(None, color.w))
        };
        let gradient = |key| gradient(field(key));
        let state = parse(field("minMaxState")).unwrap_or(0);
        let gradients = match state {
            0 => ["maxColor"; 2].map(color),
            2 => ["minColor", "maxColor"].map(color),
            3 => ["minGradient", "maxGradient"].map(gradient),
            _ => ["maxGradient"; 2].map(gradient),
        };
        Self { gradients, is_drawn: state == 4 }
    }

    pub fn of_gradient(value: Option<Property<'_>>) -> Self {
        Self { gradients: [value; 2].map(gradient), is_drawn: false }
    }

    pub fn at(&self, time: f32, chance: f32) -> Vec4 {
        let time = if self.is_drawn { chance } else { time };
        let [least, most] = self.gradients.each_ref().map(|(color, alpha)| color.at(time).extend(alpha.at(time)));
        least.lerp(most, chance)
    }
}
