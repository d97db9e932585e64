//! Fonts: a TrueType or OpenType file, one of TextMeshPro's assets, or the stand-in for Unity's own and for any that is
//! absent. All lengths are in ems.

mod atlas;

use std::sync::{Arc, LazyLock};

pub use atlas::AtlasGlyph;
use butai_runtime::{Asset, Context, Error, Result};
use foldhash::HashMap;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use unicode_width::UnicodeWidthChar;

/// The advances of the printable ASCII characters, in thousandths, which Arial and Liberation Sans share. Those are the
/// default fonts of uGUI and TextMeshPro, so the stand-in breaks lines where they do.
#[rustfmt::skip]
const ADVANCES: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
    556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
    1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
    667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
    333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
    556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

/// The measures of a font, and where its glyphs come from.
pub struct Font {
    /// From the baseline up.
    pub ascent: f32,
    /// From the baseline down.
    pub descent: f32,
    /// From one baseline to the next.
    pub line_height: f32,
    /// The height of capitals.
    pub cap_height: f32,
    /// What is added to each advance, in regular and in bold text.
    pub spacing: [f32; 2],
    /// Whether its measures are those of another font.
    pub is_stand_in: bool,
    atlas: HashMap<char, AtlasGlyph>,
    kerning: HashMap<[u32; 2], f32>,
    file: Option<FontFile>,
    fallbacks: Vec<Arc<Font>>,
}

/// The bytes of a file that has outlines.
#[derive(Clone)]
pub struct FontFile {
    /// The whole file.
    pub bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// Which of its fonts is meant.
    pub index: u32,
}

/// One character of a font.
#[derive(Clone, Copy)]
pub struct Glyph<'f> {
    /// How far it moves the pen.
    pub advance: f32,
    /// What has its shape.
    pub source: GlyphSource<'f>,
}

/// What has the shape of a glyph.
#[derive(Clone, Copy)]
pub enum GlyphSource<'f> {
    /// A distance field.
    Atlas(&'f AtlasGlyph),
    /// An outline.
    File(&'f FontFile),
    /// Nothing of the project's.
    StandIn,
}

impl FontFile {
    /// `None` unless it is a font.
    pub fn read(&self) -> Option<FontRef<'_>> {
        FontRef::from_index((*self.bytes).as_ref(), self.index).ok()
    }

    /// `None` if it lacks the character.
    pub fn advance(&self, letter: char) -> Option<f32> {
        let font = self.read()?;
        let advance =
            font.glyph_metrics(Size::unscaled(), LocationRef::default()).advance_width(font.charmap().map(letter)?)?;
        Some(advance / f32::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em.max(1)))
    }
}

impl Font {
    /// It has the measures of Unity's default fonts.
    pub fn stand_in() -> Arc<Self> {
        static STAND_IN: LazyLock<Arc<Font>> = LazyLock::new(|| Font::bare().into());
        STAND_IN.clone()
    }

    fn bare() -> Self {
        let (atlas, kerning, fallbacks) = Default::default();
        let (ascent, descent, line_height, cap_height) = (0.905, 0.212, 1.15, 0.69);
        Self {
            ascent,
            descent,
            line_height,
            cap_height,
            spacing: [0.0, 0.07],
            is_stand_in: true,
            atlas,
            kerning,
            file: None,
            fallbacks,
        }
    }

    fn of_file(file: FontFile) -> Option<Self> {
        let metrics = file.read()?.metrics(Size::unscaled(), LocationRef::default());
        let em = Some(f32::from(metrics.units_per_em)).filter(|&em| em > 0.0)?;
        let (ascent, descent) = (metrics.ascent / em, -metrics.descent / em);
        Some(Self {
            ascent,
            descent,
            line_height: ascent + descent + metrics.leading / em,
            cap_height: metrics.cap_height.map_or(0.7, |height| height / em),
            is_stand_in: false,
            file: Some(file),
            ..Self::bare()
        })
    }

    /// The font's own glyph, or else a fallback's, or else the stand-in's.
    pub fn glyph(&self, letter: char) -> Glyph<'_> {
        self.own_glyph(letter).unwrap_or_else(|| {
            let listed = ADVANCES.get((letter as usize).wrapping_sub(0x20)).map(|&advance| f32::from(advance) / 1000.0);
            let advance = match letter.width() {
                _ if letter == '\u{A0}' => 0.278,
                _ if "‘’‚".contains(letter) => 0.222,
                _ if "“”„·•".contains(letter) => 0.333,
                // Arial has no arrows and shapes but wide ones.
                _ if ('\u{2190}'..='\u{27FF}').contains(&letter) || "—…‰™".contains(letter) => 1.0,
                Some(1) if letter.is_uppercase() => 0.69,
                Some(2) => 1.0,
                Some(1) => 0.556,
                _ => 0.0,
            };
            Glyph { advance: listed.unwrap_or(advance), source: GlyphSource::StandIn }
        })
    }

    fn own_glyph(&self, letter: char) -> Option<Glyph<'_>> {
        let in_atlas =
            self.atlas.get(&letter).map(|glyph| Glyph { advance: glyph.advance, source: GlyphSource::Atlas(glyph) });
        let in_file = || {
            self.file
                .as_ref()
                .and_then(|file| Some(Glyph { advance: file.advance(letter)?, source: GlyphSource::File(file) }))
        };
        in_atlas.or_else(in_file).or_else(|| self.fallbacks.iter().find_map(|font| font.own_glyph(letter)))
    }

    /// What is added to the advance of the first of two neighbours. Only an atlas has it.
    pub fn kerning(&self, pair: [char; 2]) -> f32 {
        let index = |letter| Some(self.atlas.get(&letter)?.index);
        let indices = (!self.kerning.is_empty()).then(|| Some([index(pair[0])?, index(pair[1])?])).flatten();
        indices.and_then(|indices| self.kerning.get(&indices)).copied().unwrap_or(0.0)
    }
}

/// A [`Font`], as the runtime loads it.
pub struct FontAsset(pub Arc<Font>);

impl Asset for FontAsset {
    const EXTENSIONS: &'static [&'static str] = &["ttf", "otf", "ttc"];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let font = match context.entry().path().ends_with(".asset") {
            true => atlas::load(context)?,
            false => Font::of_file(FontFile { bytes: Arc::new(context.bytes()?.to_vec()), index: 0 }),
        };
        let unreadable = || Error::invalid("no font can be read from the file, so a stand-in is drawn");
        Ok(Self(font.ok_or_else(|| unreadable().with_hint("restore it, or run `git lfs pull`"))?.into()))
    }
}
