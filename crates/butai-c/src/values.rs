//! The small values that many functions take and give.

use std::ffi::c_char;

use butai_scene::{AssetId, NodeId, ObjectId, Reference, Transform};

use crate::boundary::{Failure, In, Out, Result, Text, butai_result};

pub type butai_bool = i32;

pub const BUTAI_REFERENCE_NULL: i32 = 0;
pub const BUTAI_REFERENCE_LOCAL: i32 = 1;
pub const BUTAI_REFERENCE_ASSET: i32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_string {
    data: *const c_char,
    length: usize,
}

#[repr(C)]
pub struct butai_bytes {
    data: *const u8,
    length: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct butai_guid {
    bytes: [u8; 16],
}

#[repr(C)]
pub struct butai_guid_text {
    digits: [c_char; 33],
}

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct butai_id {
    instance: i64,
    object: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct butai_reference {
    target: i32,
    asset: butai_guid,
    id: butai_id,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_transform {
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
}

/// The first number of a slice, or null for none: Rust's pointer to an empty slice dangles.
pub(crate) fn start_of<T, Number>(slice: &[T]) -> *const Number {
    if slice.is_empty() { std::ptr::null() } else { slice.as_ptr().cast() }
}

impl From<&str> for butai_string {
    fn from(text: &str) -> Self {
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }
}

impl Default for butai_string {
    fn default() -> Self {
        "".into()
    }
}

impl From<&[u8]> for butai_bytes {
    fn from(bytes: &[u8]) -> Self {
        Self { data: start_of(bytes), length: bytes.len() }
    }
}

impl From<AssetId> for butai_guid {
    fn from(id: AssetId) -> Self {
        Self { bytes: id.to_bytes() }
    }
}

impl From<butai_guid> for AssetId {
    fn from(guid: butai_guid) -> Self {
        Self::from_bytes(guid.bytes)
    }
}

impl From<NodeId> for butai_id {
    fn from(id: NodeId) -> Self {
        Self { instance: id.instance().map_or(0, |instance| instance.0), object: id.object().0 }
    }
}

impl From<butai_id> for NodeId {
    fn from(id: butai_id) -> Self {
        Self::in_instance(ObjectId(id.instance), ObjectId(id.object))
    }
}

impl From<Reference> for butai_reference {
    fn from(reference: Reference) -> Self {
        match reference {
            Reference::Local(id) => Self { target: BUTAI_REFERENCE_LOCAL, id: id.into(), ..Self::default() },
            Reference::Asset(asset, object) => {
                Self { target: BUTAI_REFERENCE_ASSET, asset: asset.into(), id: NodeId::own(object).into() }
            }
            _ => Self::default(),
        }
    }
}

impl butai_reference {
    pub(crate) fn checked(self) -> Result<Reference> {
        match self.target {
            BUTAI_REFERENCE_NULL => Ok(Reference::Null),
            BUTAI_REFERENCE_LOCAL => Ok(Reference::Local(self.id.into())),
            BUTAI_REFERENCE_ASSET => Ok(Reference::Asset(self.asset.into(), ObjectId(self.id.object))),
            other => Err(Failure::unknown("BUTAI_REFERENCE_", other)),
        }
    }
}

impl From<Transform> for butai_transform {
    fn from(it: Transform) -> Self {
        Self { position: it.position.into(), rotation: it.rotation.into(), scale: it.scale.into() }
    }
}

impl butai_transform {
    pub(crate) fn checked(self) -> Result<Transform> {
        if !self.position.iter().chain(&self.rotation).chain(&self.scale).all(|number| number.is_finite()) {
            return Err(Failure::argument("the transform holds a number that is not finite"));
        }
        if self.rotation == [0.0; 4] {
            let failure = Failure::argument("the transform's rotation is all zero");
            return Err(failure.hint("start from BUTAI_TRANSFORM_IDENTITY"));
        }
        Ok(Transform { position: self.position.into(), rotation: self.rotation.into(), scale: self.scale.into() })
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_guid_format(guid: In<butai_guid>, text: Out<butai_guid_text>) -> butai_result {
    text.fill(|| {
        let (text, mut digits) = (AssetId::from(guid.get("guid")?).to_string(), [0; 33]);
        digits.iter_mut().zip(text.bytes()).for_each(|(digit, byte)| *digit = byte as c_char);
        Ok(butai_guid_text { digits })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_guid_parse(text: Text, guid: Out<butai_guid>) -> butai_result {
    guid.fill(|| text.get("text")?.parse::<AssetId>().map(Into::into).map_err(Failure::argument))
}
