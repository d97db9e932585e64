//! Edits of whole lines and numbers. Changes of single bytes mostly break the syntax, and never get past the parser.

use std::ops::Range;

use fastrand::Rng;

const EDGES: &str = "0 1 2 3 -1 255 65536 2147483647 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 0.5 1e-45 1e-320 1e18 3e38 1e308 nan inf";

/// Alters `data[..size]` and returns its new size, or leaves this turn to libFuzzer's own mutations.
pub fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> Option<usize> {
    let (random, text) = (&mut Rng::with_seed(seed.into()), &data[..size]);
    let (span, new) = match random.u8(..14) {
        0 => (lines(text, random)?, &[][..]),
        1 => (lines(text, random)?, &text[lines(text, random)?]),
        2 => (lines(text, random).map(|it| it.start..it.start)?, &text[lines(text, random)?]),
        3 => (object(text, random)?, &[][..]),
        4 => (object(text, random).map(|it| it.start..it.start)?, &text[object(text, random)?]),
        5..8 => (number(text, random)?, &text[number(text, random)?]),
        8 | 9 => (number(text, random)?, random.choice(EDGES.split(' ').collect::<Vec<_>>())?.as_bytes()),
        _ => return None,
    };
    let altered = [&text[..span.start], new, &text[span.end..]].concat();
    data[..most].get_mut(..altered.len())?.copy_from_slice(&altered);
    Some(altered.len())
}

fn between(starts: &[usize], count: usize, random: &mut Rng) -> Option<Range<usize>> {
    let first = random.choice(0..starts.len())?;
    Some(starts[first]..*starts.get(first + count)?)
}

fn lines(text: &[u8], random: &mut Rng) -> Option<Range<usize>> {
    let starts: Vec<_> = memchr::memchr_iter(b'\n', text).map(|at| at + 1).collect();
    between(&starts, random.choice([1, 1, 1, 2, 4])?, random)
}

/// An object of Unity's, up to the next one or to the end of its part.
fn object(text: &[u8], random: &mut Rng) -> Option<Range<usize>> {
    let starts: Vec<_> = memchr::memmem::find_iter(text, b"\n--").chain([text.len()]).collect();
    between(&starts, 1, random)
}

fn number(text: &[u8], random: &mut Rng) -> Option<Range<usize>> {
    let is_digit = |byte: &&u8| byte.is_ascii_digit() || matches!(byte, b'.' | b'-');
    let from = random.choice(0..text.len())?;
    let at = from + text[from..].iter().position(u8::is_ascii_digit)?;
    Some(at - text[..at].iter().rev().take_while(is_digit).count()..at + text[at..].iter().take_while(is_digit).count())
}
