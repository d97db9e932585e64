//! Unity's `.anim` files.

use std::sync::Arc;

use butai_runtime::{Context, Error, Result};
use butai_scene::{Properties, Property as Field, Reference, Space};
use glam::{EulerRot, Vec4};

use super::clip::{Clip, ClipBuilder, Property, SpriteKeys};
use super::curves::{Curve, Keys, hermite};
use crate::kinds::damaged;
use crate::kinds::objects::{self, parse};
use crate::{Sprite, Sprites};

/// By `m_RotationOrder`, which names the axis that is turned about first, and these the last.
const ORDERS: [EulerRot; 6] =
    [EulerRot::ZYX, EulerRot::YZX, EulerRot::XZY, EulerRot::ZXY, EulerRot::YXZ, EulerRot::XYZ];
const USUAL_ORDER: usize = 4;
/// Into how many straight pieces a segment with weighted tangents is cut.
const PIECES: usize = 64;
/// Values of `wrapMode` in a legacy clip.
const LOOP: i64 = 2;

/// The times count from the clip's start.
struct Key {
    time: f32,
    value: Vec4,
    /// Into the key, and out of it. An infinite one makes a step.
    slopes: [Vec4; 2],
    /// How far each tangent reaches into its segment.
    reaches: [Vec4; 2],
}

pub(super) fn load(context: &mut Context<'_>) -> Result<Clip> {
    let file = objects::read(context, "clip")?;
    let object =
        file.loose_objects().map(|loose| loose.object()).find(|it| it.object_type().class() == "AnimationClip");
    let (object, mut clip) = (object.ok_or_else(|| objects::not_a("clip"))?, ClipBuilder::default());
    let fields = object.properties();
    if let Some(packed) = rows(fields, "m_CompressedRotationCurves").next() {
        let error = Error::invalid("the clip's rotations are compressed").at_line(packed.origin().line());
        return Err(error.with_hint("extract it again with Anim. Compression set to Off or Keyframe Reduction"));
    }
    let setting =
        |key| parse::<f32>(fields.field("m_AnimationClipSettings")?.field(key)).filter(|number| number.is_finite());
    let start = setting("m_StartTime").unwrap_or(0.0);
    (clip.name, clip.start) = (object.name().into(), start.into());
    clip.is_looping = setting("m_LoopTime") == Some(1.0) || parse(fields.field("m_WrapMode")) == Some(LOOP);
    let mut last = 0.0_f32;
    for list in ["m_PositionCurves", "m_RotationCurves", "m_EulerCurves", "m_ScaleCurves", "m_FloatCurves"] {
        for row in rows(fields, list) {
            let keys = row.get("curve.m_Curve").into_iter().flat_map(Field::children).map(|field| key(field, start));
            let keys = keys.collect::<Result<Vec<_>>>()?;
            let Some(end) = keys.last() else { continue };
            last = last.max(end.time);
            match property(list, row) {
                Some(property @ Property::Weight(_)) => {
                    let mut curve = curve(&keys);
                    curve.map(|percent| percent / 100.0);
                    clip.add(text(row, "path").into(), property, curve);
                }
                Some(property) => clip.add(text(row, "path").into(), property, curve(&keys)),
                None => clip.left_out.push(describe(row)),
            }
        }
    }
    for row in rows(fields, "m_PPtrCurves") {
        if text(row, "attribute") != "m_Sprite" {
            clip.left_out.push(describe(row));
            continue;
        }
        let keys = sprites(context, row, start, &mut clip.left_out)?;
        last = keys.last().map_or(last, |(time, _)| last.max(*time));
        clip.add_sprites(text(row, "path").into(), keys);
    }
    clip.duration = setting("m_StopTime").map_or(last, |stop| last.max(stop - start));
    clip.finish(Space::UNITY, context.space(), None)
}

fn rows<'a>(fields: &'a Properties, list: &str) -> impl Iterator<Item = Field<'a>> + use<'a> {
    fields.field(list).into_iter().flat_map(Field::children)
}

fn text<'a>(row: Field<'a>, key: &str) -> &'a str {
    row.field(key).and_then(Field::text).unwrap_or("")
}

fn describe(row: Field<'_>) -> String {
    match text(row, "path") {
        "" => format!("the curve `{}`", text(row, "attribute")),
        path => format!("the curve `{}` of `{path}`", text(row, "attribute")),
    }
}

fn property(list: &str, row: Field<'_>) -> Option<Property> {
    Some(match list {
        "m_PositionCurves" => Property::Position,
        "m_RotationCurves" => Property::Rotation,
        "m_ScaleCurves" => Property::Scale,
        "m_EulerCurves" => {
            Property::Euler(*ORDERS.get(parse(row.get("curve.m_RotationOrder")).unwrap_or(USUAL_ORDER))?)
        }
        _ => Property::Weight(text(row, "attribute").strip_prefix("blendShape.")?.into()),
    })
}

fn unreadable(key: Field<'_>) -> Error {
    damaged("a key has no time or no value").at_line(key.origin().line())
}

fn key(field: Field<'_>, start: f32) -> Result<Key> {
    // A curve of one number has no parts.
    let vector = |key| {
        let value = field.field(key)?;
        let part = |axis| parse::<f32>(value.field(axis));
        parse(Some(value))
            .map(Vec4::splat)
            .or_else(|| Some(Vec4::new(part("x")?, part("y")?, part("z")?, part("w").unwrap_or(0.0))))
    };
    let (time, value) = parse::<f32>(field.field("time")).zip(vector("value")).ok_or_else(|| unreadable(field))?;
    let mode = parse::<u8>(field.field("weightedMode")).unwrap_or(0);
    let reach = |(bit, key)| vector(key).filter(|_| mode & bit != 0).unwrap_or(Vec4::splat(1.0 / 3.0));
    let slopes = ["inSlope", "outSlope"].map(|key| vector(key).unwrap_or_default());
    Ok(Key { time: time - start, value, slopes, reaches: [(1, "inWeight"), (2, "outWeight")].map(reach) })
}

fn curve(keys: &[Key]) -> Curve {
    let (mut times, mut factors) = (Vec::new(), Vec::new());
    for (from, to) in keys.iter().zip(keys.iter().skip(1)) {
        let length = to.time - from.time;
        let is_smooth = from.slopes[1].is_finite_mask() & to.slopes[0].is_finite_mask();
        let smooth = |value, stepped| Vec4::select(is_smooth, value, stepped);
        let (ends, slopes) = (
            [from.value, smooth(to.value, from.value)],
            [from.slopes[1], to.slopes[0]].map(|it| smooth(it * length, Vec4::ZERO)),
        );
        let reaches = [from.reaches[1], to.reaches[0]];
        if reaches.iter().all(|reach| reach.truncate().abs_diff_eq(glam::Vec3::splat(1.0 / 3.0), 1e-5)) {
            times.push(from.time);
            factors.push(hermite(ends, slopes));
            continue;
        }
        let value = |piece: usize| weighted(ends, slopes, reaches, piece as f32 / PIECES as f32);
        times.extend((0..PIECES).map(|piece| from.time + length * piece as f32 / PIECES as f32));
        factors
            .extend((0..PIECES).map(|piece| [value(piece), value(piece + 1) - value(piece), Vec4::ZERO, Vec4::ZERO]));
    }
    times.extend(keys.last().map(|key| key.time));
    factors.extend(keys.last().map(|key| [key.value, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO]));
    Curve { times, keys: Keys::Cubic(factors) }
}

/// A segment whose tangents have lengths of their own is a Bézier curve in time as well as in value.
fn weighted([from, to]: [Vec4; 2], [leaving, arriving]: [Vec4; 2], reaches: [Vec4; 2], time: f32) -> Vec4 {
    let [near, far] = reaches.map(|reach| reach.clamp(Vec4::ZERO, Vec4::ONE));
    let bezier = |[a, b, c, d]: [Vec4; 4], t: Vec4| {
        let s = 1.0 - t;
        s * s * (s * a + 3.0 * t * b) + t * t * (3.0 * s * c + t * d)
    };
    let mut along = Vec4::splat(0.5);
    for step in 2..24 {
        let is_early = bezier([Vec4::ZERO, near, 1.0 - far, Vec4::ONE], along).cmplt(Vec4::splat(time));
        along += Vec4::select(is_early, Vec4::ONE, Vec4::NEG_ONE) * 0.5_f32.powi(step);
    }
    bezier([from, from + leaving * near, to - arriving * far, to], along)
}

fn sprites(context: &mut Context<'_>, row: Field<'_>, start: f32, left_out: &mut Vec<String>) -> Result<SpriteKeys> {
    let mut keys = SpriteKeys::new();
    for field in row.field("curve").into_iter().flat_map(Field::children) {
        let time = parse::<f32>(field.field("time")).filter(|time| time.is_finite());
        let (time, reference) =
            time.zip(field.field("value").and_then(Field::reference)).ok_or_else(|| unreadable(field))?;
        let sprite = sprite(context, reference)
            .inspect_err(|error| left_out.push(format!("{} at {time} s: {error}", describe(row))));
        keys.push((time - start, sprite.ok().flatten().map(Arc::new)));
    }
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(keys)
}

fn sprite(context: &mut Context<'_>, reference: Reference) -> Result<Option<Sprite>> {
    let Some((asset, id)) = reference.asset() else { return Ok(None) };
    let sprite = context.require::<Sprites>(asset)?.get(id).cloned();
    sprite.map(Some).ok_or_else(|| Error::invalid(format_args!("the image has no sprite &{id}")))
}
