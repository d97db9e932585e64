//! Putting merged entries together from the bytes of the inputs.

use butai_unity::{Field, FieldKind};

use super::rows::Three;
use super::{Side, Versions};

/// A merged entry, from its key or dash to the end of its value.
pub(super) enum Piece<'a> {
    Taken(Side, Field<'a>),
    /// Text whose first character stood in this column.
    Built(Vec<u8>, usize),
}

#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    pub files: Versions<&'a [u8]>,
    pub newline: &'static str,
}

impl<'a> Texts<'a> {
    fn column(self, side: Side, field: Field<'_>) -> usize {
        let before = &self.files[side][..field.entry_span().start];
        let line = &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..];
        line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).len()
    }

    /// Appends `piece` so that it starts in `column`.
    pub fn write(self, piece: &Piece<'_>, column: usize, out: &mut Vec<u8>) {
        let (text, own) = match piece {
            Piece::Taken(side, field) => (&self.files[*side][field.entry_span()], self.column(*side, *field)),
            Piece::Built(text, own) => (&text[..], *own),
        };
        if own == column {
            return out.extend_from_slice(text);
        }
        for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
            let indent = line.iter().take_while(|&&byte| byte == b' ').count();
            // The first line is already in place, and an unindented one lies within quotes.
            let moved = if index == 0 || indent == 0 { indent } else { (indent + column).saturating_sub(own) };
            out.extend(std::iter::repeat_n(b' ', moved).chain(line[indent..].iter().copied()));
        }
    }

    /// The entry of `parent` with these children, each paired with the child of ours that it stems from. It
    /// is laid out as `frame` has it, if that is a block.
    pub fn join(
        self,
        parent: Three<'a>,
        frame: Side,
        children: &[(Option<Field<'a>>, Piece<'a>)],
    ) -> Option<Piece<'a>> {
        let is_filled = |side: &Side| parent[*side].is_some_and(|it| it.is_block() && it.children().next().is_some());
        let Some(frame) = [frame, frame.other()].into_iter().find(is_filled) else {
            return [frame, frame.other()].into_iter().find_map(|side| Some(Piece::Taken(side, parent[side]?)));
        };
        let (text, field) = (self.files[frame], parent[frame]?);
        let head = &text[field.entry_span().start..field.span().start];
        if children.is_empty() {
            let empty: &[u8] = if field.kind() == FieldKind::List { b" []" } else { b" {}" };
            return Some(Piece::Built([head.trim_ascii_end(), empty].concat(), self.column(frame, field)));
        }
        let column = self.column(frame, field.children().next()?);
        let (mut out, mut previous) = (head.to_vec(), None::<Field<'a>>);
        for (index, (ours, piece)) in children.iter().enumerate() {
            // Between neighbours of ours, whatever stood there stays: its line ending, its blank lines.
            let between = previous
                .zip(*ours)
                .filter(|_| frame == Side::Ours)
                .and_then(|(a, b)| text.get(a.entry_span().end..b.entry_span().start));
            match between.filter(|between| between.iter().all(u8::is_ascii_whitespace)) {
                Some(between) => out.extend_from_slice(between),
                None if index > 0 => out.extend(self.newline.bytes().chain(std::iter::repeat_n(b' ', column))),
                None => {}
            }
            self.write(piece, column, &mut out);
            previous = *ours;
        }
        Some(Piece::Built(out, self.column(frame, field)))
    }

    /// Our bracketed entry, with the values of some of its children replaced.
    pub fn patch(self, ours: Field<'a>, replacements: &[(Field<'a>, Field<'a>)]) -> Piece<'a> {
        let (text, mut out, mut copied) = (self.files.ours, Vec::new(), ours.entry_span().start);
        for (old, new) in replacements {
            out.extend(text[copied..old.span().start].iter().chain(new.raw()));
            copied = old.span().end;
        }
        out.extend_from_slice(&text[copied..ours.entry_span().end]);
        Piece::Built(out, self.column(Side::Ours, ours))
    }
}
