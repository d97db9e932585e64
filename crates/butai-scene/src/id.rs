//! The ids of assets and objects, and references made of them.

use std::fmt;
use std::str::FromStr;

/// The 128-bit GUID of an asset. It is written as 32 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetId([u8; 16]);

/// The value of each hex digit; 0xff for other bytes.
const NIBBLES: [u8; 256] = {
    let mut table = [0xff; 256];
    let mut value = 0;
    while value < 16 {
        table[b"0123456789abcdef"[value] as usize] = value as u8;
        table[b"0123456789ABCDEF"[value] as usize] = value as u8;
        value += 1;
    }
    table
};

impl AssetId {
    /// The id with these bytes, in the order in which they are written.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The id's bytes, in the order in which they are written.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// Reads exactly 32 hex digits, in either case.
    pub fn from_hex(digits: &[u8]) -> Option<Self> {
        let digits: &[u8; 32] = digits.try_into().ok()?;
        let (mut bytes, mut seen) = ([0; 16], 0);
        for (byte, pair) in bytes.iter_mut().zip(digits.chunks_exact(2)) {
            let (high, low) = (NIBBLES[usize::from(pair[0])], NIBBLES[usize::from(pair[1])]);
            seen |= high | low;
            *byte = high << 4 | low;
        }
        (seen < 16).then_some(Self(bytes))
    }

    /// Whether every digit is zero. No asset has that id.
    pub fn is_zero(self) -> bool {
        self.0 == [0; 16]
    }

    /// Whether this names a resource built into Unity: sixteen zeros, then something else.
    pub fn is_built_in(self) -> bool {
        self.0[..8] == [0; 8] && !self.is_zero()
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for AssetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text is not an id.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not {expected}")]
pub struct ParseIdError {
    text: String,
    expected: &'static str,
}

impl FromStr for AssetId {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        Self::from_hex(text.as_bytes())
            .ok_or_else(|| ParseIdError { text: text.into(), expected: "a GUID of 32 hex digits" })
    }
}

/// The id of an object within one file: Unity's signed 64-bit fileID.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct ObjectId(pub i64);

impl ObjectId {
    /// The id that this object of a prefab has in the prefab that holds `instance` of it.
    ///
    /// ```
    /// # use butai_scene::ObjectId;
    /// assert_eq!(ObjectId(12).within(ObjectId(1000)).within(ObjectId(5000)), ObjectId(4204));
    /// ```
    pub const fn within(self, instance: ObjectId) -> ObjectId {
        ObjectId((self.0 ^ instance.0) & i64::MAX)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The id of an object in a resolved scene, written `object` or `instance:object`.
///
/// An object that comes from a prefab is named by the outermost instance and by its id in that instance's
/// source. The rest of the chain of instances is already folded into that id by [`ObjectId::within`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId {
    /// Zero for an object of the file itself.
    instance: ObjectId,
    object: ObjectId,
}

impl NodeId {
    /// An object that stands in the scene's own file.
    pub const fn own(object: ObjectId) -> Self {
        Self { instance: ObjectId(0), object }
    }

    /// The copy that `instance` makes of `object` in its source.
    pub const fn in_instance(instance: ObjectId, object: ObjectId) -> Self {
        Self { instance, object }
    }

    /// The outermost prefab instance, if the object comes from one.
    pub fn instance(self) -> Option<ObjectId> {
        (self.instance.0 != 0).then_some(self.instance)
    }

    /// The id in the instance's source, or else in the file itself.
    pub fn object(self) -> ObjectId {
        self.object
    }

    /// The single id by which other files name this object of a prefab.
    pub fn flatten(self) -> ObjectId {
        self.instance().map_or(self.object, |instance| self.object.within(instance))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instance() {
            Some(instance) => write!(f, "{instance}:{}", self.object),
            None => self.object.fmt(f),
        }
    }
}

impl FromStr for NodeId {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        let (instance, object) = text.split_once(':').unwrap_or(("0", text));
        match (instance.parse(), object.parse()) {
            (Ok(instance), Ok(object)) => Ok(Self::in_instance(ObjectId(instance), ObjectId(object))),
            _ => Err(ParseIdError { text: text.into(), expected: "an object id" }),
        }
    }
}

/// What a reference points at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Reference {
    /// Nothing.
    Null,
    /// An object of the same scene or file.
    Local(NodeId),
    /// An object of another asset.
    Asset(AssetId, ObjectId),
}

impl Reference {
    /// The target within the same scene or file.
    pub fn local(self) -> Option<NodeId> {
        match self {
            Self::Local(id) => Some(id),
            _ => None,
        }
    }

    /// The target in another asset.
    pub fn asset(self) -> Option<(AssetId, ObjectId)> {
        match self {
            Self::Asset(asset, object) => Some((asset, object)),
            _ => None,
        }
    }
}
