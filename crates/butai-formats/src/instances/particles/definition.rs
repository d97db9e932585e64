//! What an `.effect` file says. Lengths are metres in Unity's axes, and times are seconds.

use butai_runtime::{Catalog, Error, Result};
use butai_scene::AssetId;
use glam::{Quat, Vec3, Vec4};

use super::Effect;
use super::fields::{self, Field, LARGEST, Table};

/// The key that marks the format, and holds its version.
const MARK: &str = "butai-effect";
#[rustfmt::skip]
const KEYS: &[&str] = &[
    MARK, "seed", "duration", "rate", "bursts", "lifetime", "shape", "direction", "spread", "speed", "gravity", "drag",
    "size", "scale", "color", "angle", "spin", "blend", "texture",
];
const SHORTEST: f64 = 0.001;
const LONGEST: f64 = 3600.0;

#[derive(Debug)]
pub(super) struct Definition {
    pub seed: u32,
    pub duration: f64,
    /// How many particles a run emits steadily. It is whole, so that the gap at a loop's seam is like any other.
    steady: u64,
    bursts: Vec<Burst>,
    pub lifetime: Between,
    pub shape: Shape,
    /// Turns +y to the direction of flight.
    pub aim: Quat,
    /// In radians.
    pub spread: f32,
    pub speed: Between,
    pub gravity: Vec3,
    pub drag: f64,
    pub size: Vec<f32>,
    pub scale: Between,
    pub color: Vec<Vec4>,
    /// In degrees.
    pub angle: Between,
    pub spin: Between,
    pub is_additive: bool,
    pub texture: Option<AssetId>,
}

#[derive(Debug)]
struct Burst {
    time: f64,
    count: u64,
}

/// The bounds of a value that each particle draws once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Between {
    pub min: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Point,
    Sphere(f32),
    Disc(f32),
    Box(Vec3),
}

impl Definition {
    pub fn parse(text: &str, catalog: &Catalog) -> Result<Self> {
        let document = fields::parse(text)?;
        let root = Table::root(text, &document);
        let mark = root.get(MARK).ok_or_else(|| {
            Error::invalid("the file is not a Butai effect").at_line(1).with_hint(format!("begin it with `{MARK} = 1`"))
        })?;
        if let version @ 2.. = mark.whole(1, u32::MAX)? {
            return Err(mark.error(format_args!("is {version}, and this Butai reads version 1"), "update Butai"));
        }
        root.allow(KEYS)?;

        let number = |key, default, min, max| root.or(key, default, |it| it.number(min, max));
        let drawn = |key, all, min, max| root.or(key, Between { min: all, max: all }, |it| between(it, min, max));
        let duration = number("duration", 1.0, SHORTEST, LONGEST)?;
        let rate = number("rate", 0.0, 0.0, LARGEST)?;
        let definition = Self {
            seed: root.or("seed", 0, |it| it.whole(0, u32::MAX))?,
            duration,
            steady: ((rate * duration).round() as u64).max((rate > 0.0).into()),
            bursts: root.or("bursts", Vec::new(), |it| it.one_or_more(|it| burst(it, duration)))?,
            lifetime: drawn("lifetime", 1.0, SHORTEST, LONGEST)?,
            shape: root.or("shape", Shape::Point, shape)?,
            aim: root.or("direction", Quat::IDENTITY, aim)?,
            spread: number("spread", 0.0, 0.0, 180.0)?.to_radians() as f32,
            speed: drawn("speed", 0.0, -LARGEST, LARGEST)?,
            gravity: root.or("gravity", Vec3::ZERO, |it| it.vector(-LARGEST))?,
            drag: number("drag", 0.0, 0.0, LARGEST)?,
            size: root.or("size", vec![0.1], |it| it.one_or_more(|it| Ok(it.number(0.0, LARGEST)? as f32)))?,
            scale: drawn("scale", 1.0, 0.0, LARGEST)?,
            color: root.or("color", vec![Vec4::ONE], |it| it.one_or_more(color))?,
            angle: drawn("angle", 0.0, -LARGEST, LARGEST)?,
            spin: drawn("spin", 0.0, -LARGEST, LARGEST)?,
            is_additive: root.or("blend", false, |it| Ok(it.choice(&["alpha", "additive"])? == "additive"))?,
            texture: root.or("texture", None, |it| texture(it, catalog).map(Some))?,
        };
        let Some(blamed) = root.get("rate").filter(|_| rate > 0.0).or_else(|| root.get("bursts")) else {
            let error = Error::invalid("the effect emits nothing").at_line(1);
            return Err(error.with_hint("give it a `rate`, or `bursts = [{ count = 10 }]`"));
        };
        match definition.most_alive() {
            most if most <= Effect::MOST_PARTICLES as f64 => Ok(definition),
            most => Err(blamed.error(
                format_args!("gives up to {most} particles at a time, and the limit is {}", Effect::MOST_PARTICLES),
                "emit fewer, or shorten `lifetime`",
            )),
        }
    }

    pub fn length(&self) -> f64 {
        let steady = self.steady.checked_sub(1).map_or(0.0, |last| self.birth(last));
        let last_birth = self.bursts.iter().map(|burst| burst.time).fold(steady, f64::max);
        (last_birth + self.lifetime.max).max(self.duration)
    }

    /// The number and time of each birth of a run between two times, and perhaps of one just before.
    pub fn births(&self, from: f64, until: f64) -> impl Iterator<Item = (u64, f64)> + '_ {
        let first = (from / self.duration * self.steady as f64) as u64;
        let steady = (first..self.steady).map(|number| (number, self.birth(number)));
        let bursts = self.bursts.iter().zip(1u64..).filter(move |(burst, _)| (from..=until).contains(&burst.time));
        let bursts = bursts.flat_map(|(burst, row)| (0..burst.count).map(move |at| (row << 32 | at, burst.time)));
        steady.take_while(move |&(_, time)| time <= until).chain(bursts)
    }

    fn birth(&self, number: u64) -> f64 {
        number as f64 * self.duration / self.steady as f64
    }

    /// In a loop, where runs overlap.
    fn most_alive(&self) -> f64 {
        let runs = self.lifetime.max / self.duration;
        (self.steady as f64 * runs).ceil() + self.bursts.iter().map(|it| it.count as f64).sum::<f64>() * runs.ceil()
    }
}

fn between(field: Field<'_>, min: f64, max: f64) -> Result<Between> {
    if field.is_list() {
        return Err(field.error("cannot be a list", "for a random value, write { min = 1, max = 2 }"));
    }
    if !field.is_table() {
        return field.number(min, max).map(|all| Between { min: all, max: all });
    }
    let table = field.table(&["min", "max"])?;
    match (table.need("min")?.number(min, max)?, table.need("max")?.number(min, max)?) {
        (min, max) if min <= max => Ok(Between { min, max }),
        _ => Err(field.error("has a `min` above its `max`", "exchange them")),
    }
}

fn burst(field: Field<'_>, duration: f64) -> Result<Burst> {
    let table = field.table(&["time", "count"])?;
    let time = table.or("time", 0.0, |it| match it.number(0.0, LONGEST)? {
        // As in the search for births, the very end of a run belongs to the next.
        time if time < duration - 1e-5 => Ok(time),
        _ => Err(it.error(format_args!("must be less than the duration, {duration}"), "make `duration` longer")),
    })?;
    Ok(Burst { time, count: table.need("count")?.whole(0, Effect::MOST_PARTICLES as u32)?.into() })
}

fn shape(field: Field<'_>) -> Result<Shape> {
    let unclear = || field.error("must be one shape", "write { sphere = 1 }, { disc = 1 } or { box = [1, 1, 1] }");
    if !field.is_table() {
        return Err(unclear());
    }
    let table = field.table(&["sphere", "disc", "box"])?;
    match (table.get("sphere"), table.get("disc"), table.get("box")) {
        (Some(radius), None, None) => Ok(Shape::Sphere(radius.number(0.0, LARGEST)? as f32)),
        (None, Some(radius), None) => Ok(Shape::Disc(radius.number(0.0, LARGEST)? as f32)),
        (None, None, Some(size)) => size.vector(0.0).map(Shape::Box),
        _ => Err(unclear()),
    }
}

fn aim(field: Field<'_>) -> Result<Quat> {
    let direction = field.vector(-LARGEST)?.try_normalize();
    let direction = direction.ok_or_else(|| field.error("has no length", "up is [0, 1, 0]"))?;
    Ok(Quat::from_rotation_arc(Vec3::Y, direction))
}

fn color(field: Field<'_>) -> Result<Vec4> {
    let digits = field.text().and_then(|text| text.strip_prefix('#'));
    let digits = digits.filter(|it| matches!(it.len(), 6 | 8) && it.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let bits = digits.and_then(|digits| u32::from_str_radix(&format!("{digits:f<8}"), 16).ok());
    let bits = bits.ok_or_else(|| field.error("is no colour", r##"write "#ff8020", or "#ff802080" with alpha"##))?;
    Ok(Vec4::from(bits.to_be_bytes().map(f32::from)) / 255.0)
}

/// Only this spelling is one that a project's index takes for a sure reference. With an address or another form of
/// GUID, the texture could be removed or left out of a pack without a word.
fn texture(field: Field<'_>, catalog: &Catalog) -> Result<AssetId> {
    let digits = field.source().strip_prefix("\"GUID:").and_then(|rest| rest.strip_suffix('"'));
    digits.and_then(|digits| AssetId::from_hex(digits.as_bytes())).ok_or_else(|| {
        let name = field.text().unwrap_or_default();
        let name = name.get(..5).filter(|it| it.eq_ignore_ascii_case("guid:")).map_or(name, |_| name[5..].trim());
        let hint = match catalog.find(name) {
            Ok(entry) => format!("write texture = \"GUID:{}\"", entry.id()),
            Err(_) => "`butai ls` shows each asset's GUID".into(),
        };
        field.error("must be \"GUID:\" and the 32 digits of an image's GUID, in double quotes", hint)
    })
}
