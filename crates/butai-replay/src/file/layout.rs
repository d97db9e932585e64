//! The fixed parts of a file. All numbers are little-endian.

use butai_scene::{Axis, Direction, Space};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Labels, Precision, RelativeTo, Result, Settings};

pub const MAGIC: &[u8; 8] = b"BUTAIRPL";
const VERSION: u32 = 1;
/// A greater version is taken for damage.
const LAST_VERSION: u32 = 255;
pub const CHUNK_MAGIC: &[u8; 4] = b"BRCK";
pub const INDEX_MAGIC: &[u8; 4] = b"BRIX";

pub const LABELS_MAGIC: &[u8; 4] = b"BRLB";
/// Magic, the length of the body, and their checksum.
pub const LABELS_HEAD_BYTES: usize = 12;
pub const HEADER_BYTES: usize = 37;
const FIELD_BYTES: usize = 34;
/// Magic, fields, the body's checksum and the head's own.
pub const HEAD_BYTES: usize = 4 + FIELD_BYTES + 4 + 4;
/// The index's own offset, and its checksum.
pub const TRAILER_BYTES: usize = 8 + 4;

const PRECISIONS: [Precision; 3] = [Precision::Exact, Precision::Fine, Precision::Coarse];
const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
const DIRECTIONS: [Direction; 6] =
    [Direction::PlusX, Direction::MinusX, Direction::PlusY, Direction::MinusY, Direction::PlusZ, Direction::MinusZ];

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(checksum(&bytes));
    bytes
}

fn unsealed(bytes: &[u8]) -> Option<&[u8]> {
    bytes.split_last_chunk().filter(|(content, sum)| checksum(content) == **sum).map(|(content, _)| content)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub fn header(settings: &Settings) -> Vec<u8> {
    let Settings { precision, rate, relative_to, space, .. } = *settings;
    let choices = [
        PRECISIONS.iter().take_while(|it| **it != precision).count() as u8,
        u8::from(relative_to == RelativeTo::Parent),
        AXES.iter().take_while(|it| **it != space.up).count() as u8,
        DIRECTIONS.iter().take_while(|it| **it != space.forward).count() as u8,
        u8::from(space.left_handed),
    ];
    let unit = space.metres_per_unit.to_le_bytes();
    sealed([&MAGIC[..], &VERSION.to_le_bytes(), &choices, &unit, &rate.to_le_bytes()].concat())
}

/// Damage flips a few bits or leaves zeros. Anything else is another file, though it may hold a recording, as an
/// archive does.
fn looks_like_header(bytes: &[u8]) -> bool {
    match bytes.first_chunk::<8>() {
        Some(start) => *start == [0; 8] || start.iter().zip(MAGIC).filter(|(a, b)| a != b).count() <= 2,
        None => MAGIC.starts_with(bytes),
    }
}

/// Reads the first [`HEADER_BYTES`] of a file, or all of a shorter one.
pub fn read_header(bytes: &[u8]) -> Result<Settings> {
    if !looks_like_header(bytes) {
        return Err(Error::invalid("this is not a recording", "convert pose JSON with `butai replay import`"));
    }
    if bytes.len() < HEADER_BYTES {
        return Err(Error::damaged("the file ends before anything was recorded", "record again"));
    }
    let version = take(&mut &bytes[MAGIC.len()..]).map_or(0, u32::from_le_bytes);
    if bytes.starts_with(MAGIC) && (VERSION + 1..=LAST_VERSION).contains(&version) {
        let cause = format!("the recording is of format {version}, and this release reads up to {VERSION}");
        return Err(Error::invalid(cause, "use a newer release of Butai"));
    }
    let read = || {
        let fields = &mut unsealed(bytes)?.strip_prefix(MAGIC)?.strip_prefix(&VERSION.to_le_bytes())?;
        let [precision, is_local, up, forward, is_left_handed] = take(fields)?;
        let mut settings = Settings { precision: *PRECISIONS.get(usize::from(precision))?, ..Settings::default() };
        settings.relative_to = if is_local == 0 { RelativeTo::World } else { RelativeTo::Parent };
        let (up, forward) = (*AXES.get(usize::from(up))?, *DIRECTIONS.get(usize::from(forward))?);
        settings.space = Space::new(up, forward, is_left_handed != 0, f64::from_le_bytes(take(fields)?))?;
        settings.rate = f64::from_le_bytes(take(fields)?);
        settings.checked().ok()
    };
    read().ok_or_else(|| Error::damaged("the recording's header is damaged", "fetch another copy of the file"))
}

/// What is known of a chunk without decoding it.
#[derive(Clone, Copy, PartialEq)]
pub struct Head {
    pub body_bytes: u32,
    /// One more than in the chunk before, unless something between them is lost.
    pub number: u32,
    pub start: f64,
    pub end: f64,
    pub frames: u16,
    pub poses: u32,
    pub events: u32,
}

impl Head {
    fn fields(&self) -> Vec<u8> {
        let (start, end, frames) = (self.start.to_le_bytes(), self.end.to_le_bytes(), self.frames.to_le_bytes());
        let [bytes, number, poses, events] =
            [self.body_bytes, self.number, self.poses, self.events].map(u32::to_le_bytes);
        [&bytes[..], &number, &start, &end, &frames, &poses, &events].concat()
    }

    fn from_fields(fields: &mut &[u8]) -> Option<Self> {
        let head = Self {
            body_bytes: u32::from_le_bytes(take(fields)?),
            number: u32::from_le_bytes(take(fields)?),
            start: f64::from_le_bytes(take(fields)?),
            end: f64::from_le_bytes(take(fields)?),
            frames: u16::from_le_bytes(take(fields)?),
            poses: u32::from_le_bytes(take(fields)?),
            events: u32::from_le_bytes(take(fields)?),
        };
        (head.start.is_finite() && head.end.is_finite() && head.start <= head.end).then_some(head)
    }

    /// The head at the start of `bytes`, if it is whole and sound.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        Self::from_fields(&mut unsealed(bytes.get(..HEAD_BYTES)?)?.strip_prefix(CHUNK_MAGIC)?)
    }

    /// The length of the chunk, with its head.
    pub fn length(&self) -> u64 {
        HEAD_BYTES as u64 + u64::from(self.body_bytes)
    }

    pub fn is_followed_by(&self, next: &Self) -> bool {
        self.number.wrapping_add(1) == next.number
    }
}

/// A chunk as it stands in a file.
pub struct Block {
    pub head: Head,
    pub bytes: Vec<u8>,
}

impl Block {
    pub fn new(head: Head, body: &[u8]) -> Self {
        let mut bytes = sealed([&CHUNK_MAGIC[..], &head.fields(), &checksum(body)].concat());
        bytes.reserve_exact(body.len());
        bytes.extend_from_slice(body);
        Self { head, bytes }
    }

    /// None unless both checksums hold.
    pub fn read(bytes: Vec<u8>) -> Option<Self> {
        let head = Head::read(&bytes).filter(|head| head.length() == bytes.len() as u64)?;
        (bytes[4 + FIELD_BYTES..][..4] == checksum(&bytes[HEAD_BYTES..])).then_some(Self { head, bytes })
    }
}

/// Where a chunk lies.
#[derive(Clone, Copy)]
pub struct Entry {
    pub offset: u64,
    pub head: Head,
}

pub fn index(entries: &[Entry], offset: u64) -> Vec<u8> {
    let mut bytes = INDEX_MAGIC.to_vec();
    for entry in entries {
        bytes.extend(entry.offset.to_le_bytes());
        bytes.extend(entry.head.fields());
    }
    bytes.extend(offset.to_le_bytes());
    sealed(bytes)
}

/// Reads an index that lies at `offset` and runs to the end of the file.
pub fn read_index(bytes: &[u8], offset: u64) -> Option<Vec<Entry>> {
    let (mut rest, _) = unsealed(bytes)?.strip_prefix(INDEX_MAGIC)?.split_last_chunk::<8>()?;
    let mut entries = Vec::with_capacity(rest.len() / (8 + FIELD_BYTES));
    while !rest.is_empty() {
        let entry = Entry { offset: u64::from_le_bytes(take(&mut rest)?), head: Head::from_fields(&mut rest)? };
        entries.push(Some(entry).filter(|it| it.offset.saturating_add(it.head.length()) <= offset)?);
    }
    entries.is_sorted_by(|a, b| a.head.end <= b.head.start).then_some(entries)
}

pub fn labels(labels: &Labels) -> Vec<u8> {
    let body = sealed(labels.encode());
    [sealed([&LABELS_MAGIC[..], &(body.len() as u32).to_le_bytes()].concat()), body].concat()
}

/// The length of the body that follows a head of labels.
pub fn read_labels_head(bytes: &[u8]) -> Option<u32> {
    take(&mut unsealed(bytes)?.strip_prefix(LABELS_MAGIC)?).map(u32::from_le_bytes)
}

pub fn read_labels(body: &[u8]) -> Option<Labels> {
    Labels::decode(unsealed(body)?)
}
