//! A distance field for any letter: from the font's atlas or file, from the stand-in, or from a font of the system's.

use std::sync::{Arc, LazyLock};

use butai_formats::Material;
use butai_ui::{AtlasGlyph, Font, FontFile, GlyphSource};
use fontique::{Collection, CollectionOptions, FallbackKey, QueryStatus, Script, SourceCache};
use glam::Vec4;
use parking_lot::Mutex;

use super::outline;

/// The stand-in is a light face, and its strokes grow by this many ems to those of a regular one.
const TO_REGULAR: f32 = 0.014;
/// About the ems that the distance field of a font asset spans, for which its material gives shares.
const USUAL_RANGE: f32 = 0.22;

#[derive(Clone)]
pub(in crate::stage) struct FieldGlyph {
    pub field: AtlasGlyph,
    /// By how many ems its strokes are always to grow.
    pub growth: f32,
}

/// What TextMeshPro's material does to letters. Lengths are in ems.
#[derive(Clone, Copy)]
pub(in crate::stage) struct Face {
    pub color: Vec4,
    pub growth: f32,
    /// How far it reaches to either side of the letter's edge, and its colour.
    pub outline: Option<(f32, Vec4)>,
}

impl Default for Face {
    fn default() -> Self {
        Self { color: Vec4::ONE, growth: 0.0, outline: None }
    }
}

impl From<&Material> for Face {
    fn from(material: &Material) -> Self {
        let length = |name| {
            material.number(name).unwrap_or(0.0) * material.number("_ScaleRatioA").unwrap_or(1.0) * USUAL_RANGE / 2.0
        };
        let color = |name| material.vector(name).map(|color| Vec4::from(color).min(Vec4::ONE));
        let outline = Some(length("_OutlineWidth")).filter(|&width| width > 0.0).zip(color("_OutlineColor"));
        Self { color: color("_FaceColor").unwrap_or(Vec4::ONE), growth: length("_FaceDilate"), outline }
    }
}

/// `None` if no font has the letter.
pub(in crate::stage) fn field_glyph(font: &Font, letter: char) -> Option<FieldGlyph> {
    let glyph = font.glyph(letter);
    let (field, growth) = match glyph.source {
        GlyphSource::Atlas(field) => (field.clone(), 0.0),
        GlyphSource::File(file) => (outline::field(file, letter, None)?, 0.0),
        GlyphSource::StandIn => {
            let stand_in = FontFile { bytes: Arc::new(epaint_default_fonts::UBUNTU_LIGHT), index: 0 };
            let of_system = || Some((outline::field(&system_font(letter)?, letter, Some(glyph.advance))?, 0.0));
            outline::field(&stand_in, letter, Some(glyph.advance))
                .map(|field| (field, TO_REGULAR))
                .or_else(of_system)?
        }
    };
    Some(FieldGlyph { field, growth })
}

fn system_font(letter: char) -> Option<FontFile> {
    static FONTS: LazyLock<Mutex<(Collection, SourceCache)>> =
        LazyLock::new(|| (Collection::new(CollectionOptions::default()), SourceCache::default()).into());
    // What one font has for private use, another has for something else.
    if ('\u{E000}'..='\u{F8FF}').contains(&letter) {
        return None;
    }
    let (collection, cache) = &mut *FONTS.lock();
    let (names, mut found): (Vec<String>, _) = (collection.family_names().map(Into::into).collect(), None);
    // Japanese, Chinese and Korean share letters, and the system's choice for Japanese is asked first.
    for families in [&[][..], &names] {
        let mut query = collection.query(cache);
        query.set_families(families.iter().map(String::as_str));
        query.set_fallbacks(FallbackKey::new(Script::from_bytes(*b"Hira"), None));
        query.matches_with(|font| {
            if font.charmap().and_then(|map| map.map(letter)).is_none_or(|glyph| glyph == 0) {
                return QueryStatus::Continue;
            }
            found = Some(FontFile { bytes: Arc::new(font.blob.clone()), index: font.index });
            QueryStatus::Stop
        });
        if found.is_some() {
            break;
        }
    }
    found
}
