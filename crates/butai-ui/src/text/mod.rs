//! The text of a uGUI Text, a TextMeshPro or a TextMesh: what it asks for, how large that is, and where each letter
//! goes.

mod lines;
mod markup;

use butai_scene::ui::UiClass;
use butai_scene::{Object, Property, Reference};
use glam::{Vec2, Vec4};
use lines::Paragraphs;
pub use markup::Style;

use crate::{Fields, Font, Rect};

/// In 3D, a font size of 10 is one unit.
const UNITS_PER_POINT: f32 = 0.1;
/// In TextMeshPro's `m_textAlignment`, it says that two other fields have the alignment.
const CONVERTED: u32 = 65535;

/// What becomes of the lines that do not fit.
#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    Shown,
    Dropped,
    Ellipsis,
}

/// Which part of the text stands at which height of its rectangle.
#[derive(Clone, Copy)]
enum Vertical {
    /// The share of the spare room that lies above it.
    Share(f32),
    /// The first baseline is in the middle.
    Baseline,
    /// The middle of the capitals is.
    Capitals,
}

/// A text component.
pub struct Text {
    /// A font file, or a font asset of TextMeshPro's.
    pub font: Reference,
    /// TextMeshPro's material.
    pub material: Reference,
    /// The colour of letters that have none of their own, in sRGB.
    pub color: Vec4,
    content: String,
    style: Style,
    markup: markup::Dialect,
    size: f32,
    /// The least and the greatest size, if it takes the greatest that fits.
    size_range: Option<[f32; 2]>,
    /// The node's units in one of the size's.
    scale: f32,
    wraps: bool,
    overflow: Overflow,
    vertical: Vertical,
    /// Left, top, right and bottom.
    margin: Vec4,
    /// The factor on the distance between lines.
    line_factor: f32,
    /// What is added after each letter, word, line and paragraph, in ems.
    spacing: [f32; 4],
    is_kerned: bool,
}

/// One character in its place.
#[derive(Clone, Copy, Debug)]
pub struct Letter {
    /// The character.
    pub letter: char,
    /// Where the pen stands on the baseline, in the node's space.
    pub origin: Vec2,
    /// The length of an em there.
    pub size: f32,
    /// How far the pen then moves.
    pub advance: f32,
    /// How it is drawn.
    pub style: Style,
}

impl Text {
    /// `None` unless the component is a text.
    pub fn read(component: &Object, class: Option<UiClass>) -> Option<Self> {
        match class {
            Some(UiClass::Text) => Some(Self::of_ugui(Fields(component))),
            Some(UiClass::TextMeshPro) => Some(Self::of_text_mesh_pro(Fields(component))),
            _ => (component.object_type().class() == "TextMesh").then(|| Self::of_text_mesh(Fields(component))),
        }
    }

    /// `data` is the start of the paths of the font's settings.
    fn plain(fields: Fields<'_>, data: &str, anchor: &str) -> Self {
        let key = |name: &str| [data, name].concat();
        let (anchor, face) = (fields.integer(&key(anchor), 0_u8).min(8), fields.integer(&key("m_FontStyle"), 0));
        let style =
            Style { is_bold: face & 1 != 0, is_italic: face & 2 != 0, ..Style::aligned(f32::from(anchor % 3) / 2.0) };
        Self {
            font: fields.reference(&key("m_Font")),
            material: Reference::Null,
            color: fields.color("m_Color"),
            content: fields.get("m_Text").and_then(Property::text).unwrap_or_default().into(),
            style,
            markup: if fields.flag(&key("m_RichText"), true) { markup::Dialect::Ugui } else { markup::Dialect::None },
            size: fields.number(&key("m_FontSize"), 14.0),
            size_range: None,
            scale: 1.0,
            wraps: false,
            overflow: Overflow::Shown,
            vertical: Vertical::Share(f32::from(anchor / 3) / 2.0),
            margin: Vec4::ZERO,
            line_factor: fields.number(&key("m_LineSpacing"), 1.0),
            spacing: [0.0; 4],
            is_kerned: false,
        }
    }

    fn of_ugui(fields: Fields<'_>) -> Self {
        let range = [fields.number("m_FontData.m_MinSize", 10.0), fields.number("m_FontData.m_MaxSize", 40.0)];
        let text = Self::plain(fields, "m_FontData.", "m_Alignment");
        Self {
            size: if text.size > 0.0 { text.size } else { 16.0 },
            size_range: fields.flag("m_FontData.m_BestFit", false).then_some(range),
            wraps: !fields.flag("m_FontData.m_HorizontalOverflow", false),
            overflow: if fields.flag("m_FontData.m_VerticalOverflow", false) {
                Overflow::Shown
            } else {
                Overflow::Dropped
            },
            ..text
        }
    }

    fn of_text_mesh(fields: Fields<'_>) -> Self {
        let text = Self::plain(fields, "", "m_Anchor");
        let scale = fields.number("m_CharacterSize", 1.0) * UNITS_PER_POINT;
        Self { size: if text.size > 0.0 { text.size } else { 13.0 }, scale, ..text }
    }

    fn of_text_mesh_pro(fields: Fields<'_>) -> Self {
        let alignment = match fields.integer("m_textAlignment", CONVERTED) {
            CONVERTED => fields.integer("m_HorizontalAlignment", 1) | fields.integer("m_VerticalAlignment", 256),
            // The first releases counted through the alignments, four to a row.
            old @ ..24 => 1 << (old % 4) | 256 << (old / 4),
            bits => bits,
        };
        let (share, has) =
            (if alignment & 4 != 0 { 1.0 } else { f32::from(alignment & (2 | 32) != 0) / 2.0 }, |bit: u32| {
                fields.integer("m_fontStyle", 0) & bit != 0
            });
        let cases = [(8, markup::Case::Lower), (16, markup::Case::Upper), (32, markup::Case::SmallCapitals)];
        let style = Style {
            is_bold: has(1) || fields.integer("m_fontWeight", 400) >= 600,
            is_italic: has(2),
            is_underlined: has(4),
            is_struck: has(64),
            case: cases.into_iter().find(|(bit, _)| has(*bit)).map(|(_, case)| case),
            is_justified: alignment & (8 | 16) != 0,
            ..Style::aligned(share)
        };
        let content = fields.get("m_text").and_then(Property::text).unwrap_or_default();
        let is_flat = fields.flag("m_isOrthographic", fields.0.object_type().name() != "TextMeshPro");
        let spacing = ["m_characterSpacing", "m_wordSpacing", "m_lineSpacing", "m_paragraphSpacing"];
        let range = [fields.number("m_fontSizeMin", 18.0), fields.number("m_fontSizeMax", 72.0)];
        let mut color = fields.color("m_fontColor");
        if fields.flag("m_enableVertexGradient", false) {
            let corners = ["topLeft", "topRight", "bottomLeft", "bottomRight"];
            color *=
                corners.map(|corner| fields.color(&format!("m_fontColorGradient.{corner}"))).iter().sum::<Vec4>() / 4.0;
        }
        Self {
            font: fields.reference("m_fontAsset"),
            material: fields.reference("m_sharedMaterial"),
            color,
            content: markup::unescaped(content, fields.flag("m_parseCtrlCharacters", true)),
            style,
            markup: if fields.flag("m_isRichText", true) {
                markup::Dialect::TextMeshPro
            } else {
                markup::Dialect::None
            },
            size: fields.number("m_fontSize", 36.0),
            size_range: fields.flag("m_enableAutoSizing", false).then_some(range),
            scale: if is_flat { 1.0 } else { UNITS_PER_POINT },
            wraps: matches!(fields.integer("m_TextWrappingMode", fields.integer("m_enableWordWrapping", 1)), 1 | 2),
            overflow: match fields.integer("m_overflowMode", 0) {
                1 => Overflow::Ellipsis,
                3 | 5 | 6 => Overflow::Dropped,
                _ => Overflow::Shown,
            },
            vertical: match alignment >> 8 {
                2 => Vertical::Share(0.5),
                4 => Vertical::Share(1.0),
                8 => Vertical::Baseline,
                16 | 32 => Vertical::Capitals,
                _ => Vertical::Share(0.0),
            },
            margin: fields.vector("m_margin", Vec4::ZERO),
            line_factor: 1.0,
            spacing: spacing.map(|key| fields.number(key, 0.0) / 100.0),
            is_kerned: fields.flag("m_enableKerning", false)
                || fields.get("m_ActiveFontFeatures").and_then(Property::text).is_some_and(|tags| !tags.is_empty()),
        }
    }

    fn is_text_mesh_pro(&self) -> bool {
        self.material != Reference::Null || self.markup == markup::Dialect::TextMeshPro
    }

    /// The size that it asks a layout for, if it is `width` wide or else on unbroken lines.
    pub fn preferred_size(&self, font: &Font, width: Option<f32>) -> Vec2 {
        if self.content.is_empty() && self.is_text_mesh_pro() {
            return Vec2::ZERO;
        }
        let size = self.size_range.filter(|_| self.is_text_mesh_pro()).map_or(self.size, |[_, most]| most);
        let room = width.map_or(f32::INFINITY, |width| (width - self.margin.x - self.margin.z) / self.scale);
        let margin = self.margin.max(Vec4::ZERO);
        let whole = Paragraphs::new(self, font).broken(size, room).size() * self.scale
            + Vec2::new(margin.x + margin.z, margin.y + margin.w);
        // Both round up: one to hundredths, and the other to its pixels.
        if self.is_text_mesh_pro() { (whole * 100.0 + 1.0).floor() / 100.0 } else { (whole - 0.15).ceil() }
    }

    /// The letters that are seen within `rect`, and beyond it if the text overflows.
    pub fn letters(&self, font: &Font, rect: Rect) -> Vec<Letter> {
        let corner = rect.min + Vec2::new(self.margin.x, self.margin.w);
        let room = (rect.size - Vec2::new(self.margin.x + self.margin.z, self.margin.y + self.margin.w)) / self.scale;
        let paragraphs = Paragraphs::new(self, font);
        let size = self.size_range.map_or(self.size, |[mut least, mut most]| {
            let fits = |size| paragraphs.broken(size, room.x).fits(room);
            if least >= most || fits(most) {
                return most;
            }
            for _ in 0..10 {
                let middle = least.midpoint(most);
                *if fits(middle) { &mut least } else { &mut most } = middle;
            }
            if self.is_text_mesh_pro() { least } else { least.floor() }
        });
        let mut letters = paragraphs.broken(size, room.x).placed(room);
        for letter in &mut letters {
            letter.origin = corner + letter.origin * self.scale;
            (letter.size, letter.advance) = (letter.size * self.scale, letter.advance * self.scale);
        }
        letters
    }
}
