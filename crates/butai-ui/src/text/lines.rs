//! Breaking a text into lines, and placing those. Lengths are in the unit of the font size.

use std::ops::Range;

use glam::Vec2;

use super::markup::{self, Style};
use super::{Letter, Overflow, Text, Vertical};
use crate::Font;

/// The most letters of one text, which is about what Unity's meshes take.
const MOST_LETTERS: usize = 16_000;
/// What may be too much and still fit, since Unity rounds.
const SLACK: f32 = 0.01;

struct Measured {
    letter: char,
    style: Style,
    /// In its own ems.
    advance: f32,
    /// What follows it besides, in the text's ems.
    spacing: f32,
    may_start_line: bool,
}

impl Measured {
    fn size(&self, base: f32) -> f32 {
        (base * self.style.size[0] + self.style.size[1]).max(0.0)
    }

    fn step(&self, base: f32) -> f32 {
        self.advance * self.size(base) + self.spacing * base
    }

    fn is_space(&self) -> bool {
        self.letter.is_whitespace() && !self.style.is_unbreakable && self.letter != '\u{A0}'
    }
}

/// A text's letters, whatever its size and its room.
pub(super) struct Paragraphs<'a> {
    text: &'a Text,
    font: &'a Font,
    letters: Vec<Measured>,
}

struct Line {
    /// Without the spaces at its end.
    letters: Range<usize>,
    width: f32,
    /// The size of its largest letter.
    size: f32,
    /// From the top of the text down.
    baseline: f32,
    is_wrapped: bool,
}

/// The same at one size and width.
pub(super) struct Lines<'a> {
    paragraphs: &'a Paragraphs<'a>,
    size: f32,
    lines: Vec<Line>,
    has_broken_word: bool,
}

impl<'a> Paragraphs<'a> {
    pub fn new(text: &'a Text, font: &'a Font) -> Self {
        let mut styled = markup::letters(&text.content, text.markup, text.style);
        styled.truncate(MOST_LETTERS);
        let plain: String = styled.iter().map(|(letter, _)| letter).collect();
        let mut breaks = unicode_linebreak::linebreaks(&plain).map(|(at, _)| at).peekable();
        let measure = |(at, (offset, letter)): (usize, (usize, char))| {
            let (style, before) = (styled[at].1, at.checked_sub(1).map(|before| styled[before]));
            let next = styled.get(at + 1).filter(|_| text.is_kerned);
            let advance = match letter {
                '\t' => 4.0 * font.glyph(' ').advance,
                '\u{2003}' | '\u{FFFC}' => 1.0,
                _ if letter.is_control() || letter == '\u{200B}' => 0.0,
                _ => font.glyph(letter).advance + next.map_or(0.0, |(next, _)| font.kerning([letter, *next])),
            };
            // A uGUI Text takes the font's bold face, which is about this much wider.
            let own = if text.is_text_mesh_pro() {
                font.spacing[usize::from(style.is_bold)]
            } else {
                0.035 * f32::from(style.is_bold)
            };
            let spacing =
                (own + text.spacing[0] + text.spacing[1] * f32::from(letter == ' ')) * f32::from(advance > 0.0);
            // Unity keeps paths and fractions whole.
            let is_held =
                before.is_some_and(|(letter, own)| letter == '/' || (own.is_unbreakable && style.is_unbreakable));
            Measured {
                letter,
                style,
                advance,
                spacing,
                may_start_line: breaks.next_if_eq(&offset).is_some() && !is_held,
            }
        };
        Self { text, font, letters: plain.char_indices().enumerate().map(measure).collect() }
    }

    pub fn broken(&self, size: f32, room: f32) -> Lines<'_> {
        let room = if self.text.wraps { room } else { f32::INFINITY };
        let (mut lines, mut start) = (Lines { paragraphs: self, size, lines: Vec::new(), has_broken_word: false }, 0);
        loop {
            let (mut pen, mut last_break, mut end) = (0.0, None, None);
            for (at, letter) in self.letters.iter().enumerate().skip(start) {
                last_break = Some(at).filter(|_| letter.may_start_line && at > start).or(last_break);
                if letter.letter == '\n' {
                    end = Some((at + 1, false));
                } else if at > start && !letter.is_space() && pen + letter.advance * letter.size(size) > room + SLACK {
                    lines.has_broken_word |= last_break.is_none();
                    end = Some((last_break.unwrap_or(at), true));
                }
                if end.is_some() {
                    break;
                }
                pen += letter.step(size);
            }
            let (next, is_wrapped) = end.unwrap_or((self.letters.len(), false));
            lines.add(start..next, is_wrapped);
            // Only a uGUI Text counts the empty line after a last line break.
            if end.is_none() || (next == self.letters.len() && self.text.is_text_mesh_pro()) {
                return lines;
            }
            start = next;
        }
    }
}

impl Lines<'_> {
    fn width_of(&self, letters: Range<usize>) -> f32 {
        let letters = &self.paragraphs.letters[letters];
        letters.iter().map(|letter| letter.step(self.size)).sum::<f32>()
            - letters.last().map_or(0.0, |last| last.spacing * self.size)
    }

    fn add(&mut self, whole: Range<usize>, is_wrapped: bool) {
        let Paragraphs { text, font, letters } = self.paragraphs;
        let spaces = letters[whole.clone()].iter().rev().take_while(|letter| letter.is_space()).count();
        let sizes =
            letters[whole.clone()].iter().filter(|it| it.letter != '\u{2003}').map(|letter| letter.size(self.size));
        let size = sizes.reduce(f32::max).unwrap_or(self.size);
        let baseline = self.lines.last().map_or(font.ascent * size, |last| {
            let gap = (font.line_height - font.ascent - font.descent) * self.size;
            let added = text.spacing[2] + if last.is_wrapped { 0.0 } else { text.spacing[3] };
            last.baseline + (font.descent * last.size + gap + font.ascent * size) * text.line_factor + added * self.size
        });
        let letters = whole.start..whole.end - spaces;
        self.lines.push(Line { width: self.width_of(letters.clone()), letters, size, baseline, is_wrapped });
    }

    fn bottom(&self, line: &Line) -> f32 {
        line.baseline + self.paragraphs.font.descent * line.size
    }

    pub fn size(&self) -> Vec2 {
        let width = self.lines.iter().map(|line| line.width).fold(0.0, f32::max);
        Vec2::new(width, self.lines.last().map_or(0.0, |last| self.bottom(last)))
    }

    pub fn fits(&self, room: Vec2) -> bool {
        !self.has_broken_word && self.size().cmple(room + SLACK).all()
    }

    /// The letters, from the lower left corner of `room`.
    pub fn placed(mut self, room: Vec2) -> Vec<Letter> {
        let Paragraphs { text, font, letters } = self.paragraphs;
        let mut is_cut = false;
        if text.overflow != Overflow::Shown {
            // The font that a stand-in is for may be lower, and fit.
            let slack = if font.is_stand_in { 0.15 } else { 0.04 } * self.size;
            let fitting = self.lines.iter().take_while(|line| self.bottom(line) <= room.y + slack).count();
            is_cut = fitting < self.lines.len();
            self.lines.truncate(fitting.max(usize::from(font.is_stand_in)));
        }
        let (Some(first), Some(last)) = (self.lines.first(), self.lines.last()) else { return Vec::new() };
        let top = match text.vertical {
            Vertical::Share(share) => room.y - (room.y - self.bottom(last)) * share,
            Vertical::Baseline => room.y / 2.0 + first.baseline,
            Vertical::Capitals => (room.y + first.baseline - font.cap_height * first.size + last.baseline) / 2.0,
        };
        let mut placed = Vec::new();
        for line in &self.lines {
            let (mut shown, mut width, dots) = (line.letters.clone(), line.width, font.glyph('…').advance * line.size);
            let is_long = text.overflow != Overflow::Shown && text.is_text_mesh_pro() && width > room.x + SLACK;
            let has_dots = text.overflow == Overflow::Ellipsis && (is_long || (is_cut && std::ptr::eq(line, last)));
            width += if has_dots { dots } else { 0.0 };
            while (is_long || has_dots) && width > room.x + SLACK && shown.len() > 1 {
                shown.end -= 1;
                width -= letters[shown.end].step(self.size);
            }
            let Some(style) = letters[shown.clone()].first().map(|first| first.style) else { continue };
            let gaps = letters[shown.clone()].iter().filter(|letter| letter.is_space()).count();
            let stretch =
                if style.is_justified && line.is_wrapped && gaps > 0 { (room.x - width) / gaps as f32 } else { 0.0 };
            let mut pen = Vec2::new((room.x - width) * style.alignment, top - line.baseline);
            for own @ &Measured { letter, style, .. } in &letters[shown] {
                let advance = own.step(self.size) + if own.is_space() { stretch } else { 0.0 };
                let origin = pen + Vec2::Y * (style.rise[0] * self.size + style.rise[1]);
                placed.push(Letter { letter, origin, size: own.size(self.size), advance, style });
                pen.x += advance;
            }
            placed.extend(has_dots.then_some(Letter {
                letter: '…',
                origin: pen,
                size: line.size,
                advance: dots,
                style,
            }));
        }
        placed
    }
}
