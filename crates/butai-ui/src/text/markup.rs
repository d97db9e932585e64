//! Rich text. A tag that is not known stays as text, as it does in Unity.

use foldhash::HashMap;
use glam::Vec3;

/// The tags that change nothing here.
const IGNORED: [&str; 20] = [
    "a",
    "cspace",
    "font",
    "gradient",
    "indent",
    "line-height",
    "line-indent",
    "link",
    "margin",
    "margin-left",
    "margin-right",
    "mark",
    "material",
    "mspace",
    "page",
    "pos",
    "quad",
    "rotate",
    "style",
    "width",
];
/// Those that a uGUI Text knows.
const OF_UGUI: [&str; 6] = ["b", "i", "size", "color", "material", "quad"];
/// A longer one is taken for text.
const LONGEST_TAG: usize = 256;

#[rustfmt::skip]
const COLORS: [(&str, &str); 22] = [
    ("aqua", "0ff"), ("black", "000"), ("blue", "00f"), ("brown", "a52a2a"), ("cyan", "0ff"), ("darkblue", "0000a0"),
    ("fuchsia", "f0f"), ("green", "008000"), ("grey", "808080"), ("lightblue", "add8e6"), ("lime", "0f0"),
    ("magenta", "f0f"), ("maroon", "800000"), ("navy", "000080"), ("olive", "808000"), ("orange", "ffa500"),
    ("purple", "800080"), ("red", "f00"), ("silver", "c0c0c0"), ("teal", "008080"), ("white", "fff"), ("yellow", "ff0"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    None,
    Ugui,
    TextMeshPro,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Case {
    Lower,
    Upper,
    SmallCapitals,
}

/// How a letter is drawn.
#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub struct Style {
    /// In place of the text's own colour, in sRGB.
    pub color: Option<Vec3>,
    /// The most opacity that it has.
    pub alpha: Option<f32>,
    /// Whether it is bold.
    pub is_bold: bool,
    /// Whether it leans.
    pub is_italic: bool,
    /// Whether a line runs below it.
    pub is_underlined: bool,
    /// Whether one runs through it.
    pub is_struck: bool,
    /// Its size is the text's times the first, plus the second.
    pub(super) size: [f32; 2],
    /// How far it stands above the baseline, in the same way.
    pub(super) rise: [f32; 2],
    /// The share of its line's spare room that lies to the left.
    pub(super) alignment: f32,
    pub(super) is_justified: bool,
    pub(super) is_unbreakable: bool,
    pub(super) case: Option<Case>,
}

impl Style {
    pub(super) fn aligned(alignment: f32) -> Self {
        Self { size: [1.0, 0.0], alignment, ..Self::default() }
    }

    /// Takes on what an opening tag says. `None` if it is no such tag.
    fn open(&mut self, name: &str, value: &str) -> Option<()> {
        match name {
            "b" => self.is_bold = true,
            "font-weight" => self.is_bold = value.parse::<u32>().ok()? >= 600,
            "i" => self.is_italic = true,
            "u" => self.is_underlined = true,
            "s" => self.is_struck = true,
            "nobr" => self.is_unbreakable = true,
            "lowercase" => self.case = Some(Case::Lower),
            "uppercase" | "allcaps" => self.case = Some(Case::Upper),
            "smallcaps" => self.case = Some(Case::SmallCapitals),
            "color" => (self.color, self.alpha) = color(value).map(|(color, alpha)| (Some(color), alpha))?,
            "alpha" => self.alpha = Some(f32::from(u8::from_str_radix(value.strip_prefix('#')?, 16).ok()?) / 255.0),
            "size" if value.starts_with(['+', '-']) => self.size = [1.0, length(value)?[1]],
            "size" => self.size = length(value)?,
            "voffset" => self.rise = length(value)?,
            "sup" | "sub" => {
                self.rise = self.size.map(|part| part * if name == "sup" { 0.4 } else { -0.12 });
                self.size = self.size.map(|part| part / 2.0);
            }
            "align" => {
                self.is_justified = matches!(value, "justified" | "flush");
                self.alignment = f32::from(value == "right") + f32::from(value == "center") / 2.0;
            }
            _ => IGNORED.contains(&name).then_some(())?,
        }
        Some(())
    }

    /// Takes back what the tag said, to how it was `before`. Tags need not nest.
    fn close(&mut self, name: &str, before: Self) {
        match name {
            "b" | "font-weight" => self.is_bold = before.is_bold,
            "i" => self.is_italic = before.is_italic,
            "u" => self.is_underlined = before.is_underlined,
            "s" => self.is_struck = before.is_struck,
            "nobr" => self.is_unbreakable = before.is_unbreakable,
            "lowercase" | "uppercase" | "allcaps" | "smallcaps" => self.case = before.case,
            "color" | "alpha" => (self.color, self.alpha) = (before.color, before.alpha),
            "size" => self.size = before.size,
            "voffset" => self.rise = before.rise,
            "sup" | "sub" => (self.size, self.rise) = (before.size, before.rise),
            "align" => (self.alignment, self.is_justified) = (before.alignment, before.is_justified),
            _ => {}
        }
    }
}

/// A factor on the text's size, and a number of its units.
fn length(value: &str) -> Option<[f32; 2]> {
    let number = |text: &str| text.parse::<f32>().ok().filter(|number| number.is_finite());
    match (value.strip_suffix('%'), value.strip_suffix("em")) {
        (Some(percent), _) => Some([number(percent)? / 100.0, 0.0]),
        (_, Some(ems)) => Some([number(ems)?, 0.0]),
        _ => Some([0.0, number(value.trim_end_matches("px"))?]),
    }
}

fn color(value: &str) -> Option<(Vec3, Option<f32>)> {
    let digits = value.strip_prefix('#').or_else(|| Some(COLORS.iter().find(|(name, _)| *name == value)?.1))?;
    let doubled = || digits.chars().flat_map(|digit| [digit; 2]).collect();
    let parts = hex::decode(if digits.len() < 6 { doubled() } else { digits.to_owned() }).ok()?;
    let [r, g, b, alpha @ ..] = &parts.iter().map(|&part| f32::from(part) / 255.0).collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((Vec3::new(*r, *g, *b), alpha.first().copied()))
}

/// The letters of `text`, each with its style.
pub(super) fn letters(mut text: &str, dialect: Dialect, mut style: Style) -> Vec<(char, Style)> {
    let (mut letters, mut open, mut is_parsed) =
        (Vec::new(), HashMap::<String, Vec<Style>>::default(), dialect != Dialect::None);
    while let Some(letter) = text.chars().next() {
        let inside = text
            .strip_prefix('<')
            .and_then(|rest| Some(&rest[..rest.bytes().take(LONGEST_TAG).position(|it| it == b'>')?]));
        let mut obey = |tag: &str| {
            let (name, value) =
                if tag.starts_with('#') { ("color", tag) } else { tag.split_once(['=', ' ']).unwrap_or((tag, "")) };
            let (value, bare) = (value.trim().trim_matches(['"', '\'']), name.trim_start_matches('/'));
            let mut space = |size| letters.push(('\u{2003}', Style { size, is_unbreakable: true, ..style }));
            match name {
                _ if dialect != Dialect::TextMeshPro && !(is_parsed && OF_UGUI.contains(&bare)) => return None,
                "/noparse" => is_parsed = true,
                _ if !is_parsed => return None,
                "noparse" => is_parsed = false,
                "br" | "br/" => letters.push(('\n', style)),
                "nbsp" => letters.push(('\u{A0}', style)),
                "zwsp" | "shy" => letters.push(('\u{200B}', style)),
                "space" => space(length(value)?),
                "sprite" => letters.push(('\u{FFFC}', style)),
                _ if name != bare => match open.get_mut(bare).and_then(Vec::pop) {
                    Some(before) => style.close(bare, before),
                    None => ["0", "#000"].iter().find_map(|value| style.clone().open(bare, value))?,
                },
                _ => {
                    let before = style;
                    style.open(name, value)?;
                    open.entry(name.into()).or_default().push(before);
                }
            }
            Some(())
        };
        if let Some(tag) = inside.filter(|tag| obey(&tag.to_ascii_lowercase()).is_some()) {
            text = &text[tag.len() + 2..];
            continue;
        }
        text = &text[letter.len_utf8()..];
        let is_small = style.case == Some(Case::SmallCapitals) && letter.is_lowercase();
        let own = Style { size: style.size.map(|part| part * if is_small { 0.8 } else { 1.0 }), ..style };
        match style.case {
            Some(Case::Lower) => letters.extend(letter.to_lowercase().map(|letter| (letter, own))),
            Some(_) => letters.extend(letter.to_uppercase().map(|letter| (letter, own))),
            None => letters.extend((letter != '\r').then_some((letter, own))),
        }
    }
    letters
}

/// TextMeshPro reads `\u` and `\U` in a text and, `with_controls`, also `\n` and the like.
pub(super) fn unescaped(mut text: &str, with_controls: bool) -> String {
    let mut out = String::new();
    while let Some((before, rest)) = text.split_once('\\') {
        let coded =
            |digits: usize| Some((char::from_u32(u32::from_str_radix(rest.get(1..=digits)?, 16).ok()?)?, digits + 1));
        let (letter, length) = match rest.bytes().next() {
            Some(b'u') => coded(4),
            Some(b'U') => coded(8),
            Some(b'n' | b'v') if with_controls => Some(('\n', 1)),
            Some(b't') if with_controls => Some(('\t', 1)),
            Some(b'r') if with_controls => Some(('\r', 1)),
            Some(b'\\') if with_controls => Some(('\\', 1)),
            _ => None,
        }
        .unwrap_or(('\\', 0));
        out += before;
        out.push(letter);
        text = &rest[length..];
    }
    out + text
}
