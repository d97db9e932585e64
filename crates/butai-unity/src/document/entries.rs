//! Changing what a list or map holds.
//!
//! Every operation comes down to [`Field::set_entries`]. Its splice reaches from the first entry that changes to the
//! last, so edits to the entries before and after can be applied along with it.

use super::emit::Emitter;
use super::layout::{Fragment, newline_near, newline_of};
use super::value::{Entry, Map, Value};
use super::{Field, FieldKind, Splice};
use crate::ReadError;

/// An entry that is laid out for its place.
struct Row<'a> {
    /// The child of the edited list or map that it is, if it is one.
    origin: Option<Field<'a>>,
    text: Vec<u8>,
    /// That of its last line.
    newline: &'static str,
}

#[doc(hidden)]
impl<'a> Field<'a> {
    /// The edit that adds `entry` so that it has the position `at`, or last if there are fewer.
    pub fn insert(self, at: usize, entry: impl Into<Entry<'a>>) -> Result<Splice, ReadError> {
        let mut entries: Vec<_> = self.children().map(Entry::from).collect();
        entries.insert(at.min(entries.len()), entry.into());
        self.rewritten(entries)
    }

    /// The edit that adds `entry` last.
    pub fn push(self, entry: impl Into<Entry<'a>>) -> Result<Splice, ReadError> {
        self.insert(usize::MAX, entry)
    }

    /// The edit that removes the child at the position `at`.
    pub fn remove(self, at: usize) -> Result<Splice, ReadError> {
        let mut entries = self.entries_up_to(at)?;
        entries.remove(at);
        self.rewritten(entries)
    }

    /// The edit that moves the child at `from` so that it has the position `to`.
    pub fn move_child(self, from: usize, to: usize) -> Result<Splice, ReadError> {
        let mut entries = self.entries_up_to(from.max(to))?;
        let moved = entries.remove(from);
        entries.insert(to, moved);
        self.rewritten(entries)
    }

    /// The edit that removes the children for which `keep` is false, if there are any.
    pub fn retain(self, mut keep: impl FnMut(Field<'a>) -> bool) -> Result<Option<Splice>, ReadError> {
        let children: Vec<_> = self.children().map(|child| (child, keep(child))).collect();
        let mut gone = (0..children.len()).filter(|&at| !children[at].1);
        let Some(first) = gone.next() else { return Ok(None) };
        let end = gone.next_back().unwrap_or(first) + 1;
        // Where some child follows them all, what stays is copied in runs. A list can have many thousands of items.
        let is_plain = |pair: &[(Field<'a>, bool)]| {
            self.tree.text[pair[0].0.entry_span().end..pair[1].0.entry_span().start]
                .iter()
                .filter(|byte| !b" \r".contains(byte))
                .eq(b"\n")
        };
        if self.is_block() && end < children.len() && children[first..=end].windows(2).all(is_plain) {
            let start = |at: usize| children[at].0.entry_span().start;
            let kept = (first..end).filter(|&at| children[at].1).map(|at| &self.tree.text[start(at)..start(at + 1)]);
            return Ok(Some(Splice::new(start(first)..start(end), kept.collect::<Vec<_>>().concat())));
        }
        self.set_entries(children.into_iter().filter_map(|(child, is_kept)| is_kept.then_some(child)))
    }

    /// The edit that makes `entries` all that this list or map holds, unless they are already.
    ///
    /// A key with nothing after it counts as an empty list or map. It fails if the value has another shape than the
    /// entries need.
    pub fn set_entries(
        self,
        entries: impl IntoIterator<Item = impl Into<Entry<'a>>>,
    ) -> Result<Option<Splice>, ReadError> {
        let entries: Vec<Entry<'a>> = entries.into_iter().map(Into::into).collect();
        let is_same = |(entry, child): (&Entry<'_>, Field<'_>)| {
            matches!(entry.value, Value::Copy(source) if entry.key == source.key()
                && source.fragment_for(self.tree.text).text == child.fragment().text)
        };
        if entries.len() == self.children().count() && entries.iter().zip(self.children()).all(is_same) {
            return Ok(None);
        }
        self.rewritten(entries).map(Some)
    }

    /// This block entry with other children. Each comes with the present child that it stems from, if any, so that
    /// what stands between two neighbours stays. Other lines end in `newline`.
    pub fn with_children<'c>(
        self,
        children: impl IntoIterator<Item = (Option<Field<'a>>, Fragment<'c>)>,
        newline: &'static str,
    ) -> Fragment<'a> {
        let head = &self.tree.text[self.entry_span().start..self.span().start];
        let column = self.children().next().map_or(0, Field::column);
        let (mut out, mut previous) = (head.to_vec(), None);
        for (origin, fragment) in children {
            if let Some(previous) = previous {
                self.separate([previous, origin], newline, column, &mut out);
            }
            fragment.write(column, &mut out);
            previous = Some(origin);
        }
        if previous.is_none() {
            out.truncate(head.trim_ascii_end().len());
            out.extend_from_slice(if self.kind() == FieldKind::List { b" []" } else { b" {}" });
        }
        Fragment::new(out, self.column())
    }

    fn entries_up_to(self, at: usize) -> Result<Vec<Entry<'a>>, ReadError> {
        let entries: Vec<_> = self.children().map(Entry::from).collect();
        if at < entries.len() { Ok(entries) } else { Err(self.unexpected(&format!("has no item {at}"))) }
    }

    fn unexpected(self, fault: &str) -> ReadError {
        let name = self.key().map_or("the value".into(), |key| format!("`{key}`"));
        ReadError::syntax(self.line(), format!("{name} {fault}"))
    }

    fn rewritten(self, entries: Vec<Entry<'a>>) -> Result<Splice, ReadError> {
        let is_map = entries.first().map_or(self.kind() == FieldKind::Map, |first| first.key.is_some());
        let (kind, name) = if is_map { (FieldKind::Map, "map") } else { (FieldKind::List, "list") };
        if self.kind() != kind && !(self.kind() == FieldKind::Scalar && self.raw().is_empty()) {
            return Err(self.unexpected(&format!("is not a {name}")));
        }
        if entries.iter().any(|entry| entry.key.is_some() != is_map) {
            return Err(self.unexpected("cannot hold both keys and items"));
        }
        let children: Vec<_> = self.children().collect();
        if self.is_block() && !children.is_empty() && !entries.is_empty() {
            return Ok(self.block_rewritten(&children, &entries));
        }
        if !is_map {
            // Unity writes only the empty list in brackets.
            return Ok(self.set(Value::list(entries.into_iter().map(|entry| entry.value))));
        }
        let map: Map<'_> = entries.into_iter().map(|entry| (entry.key.unwrap_or_default(), entry.value)).collect();
        Ok(self.set(if children.is_empty() { map.into() } else { map.inline() }))
    }

    /// Neither `children` nor `entries` is empty.
    fn block_rewritten(self, children: &[Field<'a>], entries: &[Entry<'a>]) -> Splice {
        let text = self.tree.text;
        let origin = |entry: &Entry<'a>| {
            entry.value.verbatim(entry.key.as_deref()).filter(|source| {
                std::ptr::eq(source.tree.text, text)
                    && children
                        .binary_search_by_key(&source.entry_span().start, |child| child.entry_span().start)
                        .is_ok()
            })
        };
        let stays = |(entry, child): &(&Entry<'a>, &Field<'a>)| {
            origin(entry).is_some_and(|source| source.entry_span() == child.entry_span())
        };
        let head = entries.iter().zip(children).take_while(stays).count();
        let tail = entries[head..].iter().rev().zip(children[head..].iter().rev()).take_while(stays).count();

        let first = children[0].entry_span().start;
        let (mut emitter, column) = (Emitter::at(self, first), children[0].column());
        let mut rows = Vec::new();
        for entry in &entries[head..entries.len() - tail] {
            emitter.entry(entry.key.as_deref(), &entry.value);
            let source = entry.value.verbatim(entry.key.as_deref());
            let newline = match source.filter(|source| newline_of(source.tree.text) == newline_of(text)) {
                Some(source) => newline_near(source.tree.text, source.span().end),
                None => newline_near(text, first),
            };
            rows.push(Row { origin: origin(entry), text: emitter.take(), newline });
        }

        let mut out = Vec::new();
        let following = children.get(children.len() - tail).copied();
        for (index, row) in rows.iter().enumerate() {
            out.extend_from_slice(&row.text);
            if let Some(next) = rows.get(index + 1).map(|next| next.origin).or(following.map(Some)) {
                self.separate([row.origin, next], row.newline, column, &mut out);
            }
        }
        if let Some(following) = following {
            return Splice::new(children[head].entry_span().start..following.entry_span().start, out);
        }

        // Nothing follows, so whole lines come and go. The file's last line may have no ending, and then stays so.
        let line_end =
            |field: Field<'_>| memchr::memchr(b'\n', &text[field.span().end..]).map(|at| field.span().end + at);
        let end = line_end(self).map(|end| end + 1);
        out.extend(rows.last().filter(|_| end.is_some()).into_iter().flat_map(|last| last.newline.bytes()));
        let span = |start| start..end.unwrap_or(text.len());
        let Some(&previous) = children[..head].last() else { return Splice::new(span(first), out) };
        let indent = " ".repeat(column);
        match (line_end(previous), rows.is_empty()) {
            (None, true) => Splice::new(span(text.len()), ""),
            (None, false) => {
                let gap = format!("{}{indent}", newline_near(text, text.len()));
                Splice::new(span(text.len()), [gap.as_bytes(), &out].concat())
            }
            (Some(at), true) if end.is_none() => Splice::new(span(at + 1 - newline_near(text, at).len()), ""),
            (Some(at), true) => Splice::new(span(at + 1), ""),
            (Some(at), false) => Splice::new(span(at + 1), [indent.as_bytes(), &out].concat()),
        }
    }

    /// Appends what goes between two children. If they were neighbours, it is what stood there, blank lines included.
    fn separate(self, [before, after]: [Option<Field<'_>>; 2], newline: &str, column: usize, out: &mut Vec<u8>) {
        let gap = before.zip(after).and_then(|(a, b)| self.tree.text.get(a.entry_span().end..b.entry_span().start));
        match gap.filter(|gap| gap.iter().all(u8::is_ascii_whitespace)) {
            Some(gap) => out.extend_from_slice(gap),
            None => out.extend(newline.bytes().chain(std::iter::repeat_n(b' ', column))),
        }
    }
}
