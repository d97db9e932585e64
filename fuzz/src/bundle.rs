//! Several files in one input. No length is stored, so a mutation can grow one part without harming the next.

use butai_testkit::Scratch;

const CUT: &[u8] = b"\n--8<--\n";

/// The parts of an input; at least one.
pub fn split(input: &[u8]) -> Vec<&[u8]> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(input, CUT) {
        parts.push(&input[start..at]);
        start = at + CUT.len();
    }
    parts.push(&input[start..]);
    parts
}

/// The input with these parts.
pub fn join(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    parts.into_iter().map(|part| part.as_ref().to_vec()).collect::<Vec<_>>().join(CUT)
}

/// A part's first line, and the rest.
pub fn first_line(part: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b'\n', part).map_or((part, &[]), |at| (&part[..at], &part[at + 1..]))
}

/// The parts whose first line is a plain file name, with that name.
pub fn files(input: &[u8]) -> Vec<(&str, &[u8])> {
    let is_plain = |name: &&str| {
        name.len() < 64
            && name.starts_with(|it: char| it.is_ascii_alphanumeric())
            && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'.')
    };
    let parts = split(input).into_iter().map(first_line);
    parts.filter_map(|(name, content)| Some((str::from_utf8(name).ok().filter(is_plain)?, content))).collect()
}

/// A project with these files in `Assets`. With a `butai.toml` among them it is a native one, and else Unity's.
pub fn project(files: &[(&str, &[u8])]) -> Scratch {
    let is_native = files.iter().any(|(name, _)| *name == "butai.toml");
    let scratch = if is_native { Scratch::empty() } else { Scratch::unity() };
    for (name, content) in files {
        scratch.write(&if *name == "butai.toml" { name.to_string() } else { format!("Assets/{name}") }, content);
    }
    scratch
}
