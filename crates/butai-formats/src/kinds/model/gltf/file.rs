//! A glTF file's JSON and buffers. Every index and range is checked as it is used.

use std::cell::Cell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use butai_runtime::{Bytes, Context, Entry, Error, Part, Result};
use gltf_json::root::Get;
use gltf_json::validation::USize64;
use gltf_json::{Index, Root, buffer};
use percent_encoding::percent_decode_str;

use super::{compression, json};
use crate::embedded::gltf::{json_chunk, local};
use crate::embedded::{take_u32, without_bom};
use crate::kinds::model::paths;
use crate::kinds::{content, damaged};

const MOST_VALUES: usize = u32::MAX as usize;

pub(super) struct File<'a> {
    pub json: Root,
    /// `None` is the container's own.
    buffers: Vec<Option<Bytes>>,
    own: &'a [u8],
    /// How many more values may be read. Accessors can be shared, or be backed by nothing.
    allowance: Cell<usize>,
}

/// What a URI leads to.
pub(super) enum Target<'a> {
    Inline(Vec<u8>),
    Asset(Entry<'a>),
}

impl<'a> File<'a> {
    /// Without its buffers.
    pub fn outline(bytes: &'a [u8]) -> Result<Self> {
        let is_text = !bytes.starts_with(b"glTF");
        let parts =
            if is_text { Some((without_bom(bytes), &[][..])) } else { json_chunk(bytes).zip(binary_chunk(bytes)) };
        let (text, own) = parts.ok_or_else(|| damaged("the GLB file is cut short"))?;
        let json: Root = json::parse(text).map_err(|error| {
            let unreadable = damaged(format_args!("the file is not glTF 2: {error}"));
            if is_text { unreadable.at_line(error.line() as u32) } else { unreadable }
        })?;
        json::require_supported(&json)?;
        Ok(Self { json, buffers: Vec::new(), own, allowance: Cell::new(0) })
    }

    pub fn open(context: &mut Context<'_>, bytes: &'a [u8]) -> Result<Self> {
        let Self { json, own, .. } = Self::outline(bytes)?;
        let read = |buffer: &buffer::Buffer| match buffer.uri.as_deref().map(|uri| follow(context, uri)).transpose()? {
            None => Ok(None),
            Some(Target::Inline(bytes)) => Ok(Some(bytes.into())),
            Some(Target::Asset(entry)) => {
                let bytes = content(context.read_other(entry.path(), Part::File)?.unwrap_or_default());
                bytes.map(Some).map_err(|error| error.in_asset(entry.path()))
            }
        };
        let buffers: Vec<Option<Bytes>> = json.buffers.iter().map(read).collect::<Result<_>>()?;
        let size = bytes.len() + buffers.iter().flatten().map(|it| it.len()).sum::<usize>();
        let mut file =
            Self { json, buffers, own, allowance: Cell::new(size.saturating_mul(16).clamp(1 << 24, MOST_VALUES)) };
        compression::unpack(&mut file).map(|()| file)
    }

    pub fn buffer(&self, at: usize) -> Option<&[u8]> {
        self.buffers.get(at).map(|buffer| buffer.as_deref().unwrap_or(self.own))
    }

    /// Whether the file has a buffer's bytes. One that only stands for what is compressed has no URI.
    pub fn has_buffer(&self, at: usize) -> bool {
        let is_fallback = |buffer: &buffer::Buffer| {
            buffer.extensions.iter().flat_map(|all| all.others.values()).any(|it| it["fallback"] == true)
        };
        self.json
            .buffers
            .get(at)
            .is_some_and(|it| it.uri.is_some() || (at == 0 && !self.own.is_empty() && !is_fallback(it)))
    }

    /// Adds what has been unpacked.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> Index<buffer::Buffer> {
        self.allowance.update(|left| left.saturating_add(bytes.len().saturating_mul(16)).min(MOST_VALUES));
        self.buffers.push(Some(bytes.into()));
        Index::new(self.buffers.len() as u32 - 1)
    }

    pub fn get<T>(&self, index: Index<T>, what: &str) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.json.get(index).ok_or_else(|| damaged(format_args!("the model has no {what} {index}")))
    }

    /// The bytes of a view, and its stride.
    pub fn view(&self, index: Index<buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get(index, "buffer view")?;
        let buffer = self.buffer(view.buffer.value());
        let bytes = buffer.and_then(|it| it.get(view.byte_offset.map_or(0, size)..)?.get(..size(view.byte_length)));
        let bytes =
            bytes.ok_or_else(|| damaged(format_args!("buffer view {index} reaches past the end of its buffer")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// Counts values that are about to be made.
    pub fn spend(&self, values: usize) -> Result<()> {
        let left = self.allowance.get().checked_sub(values);
        self.allowance.set(left.ok_or_else(|| damaged("the model claims far more vertices than its file can hold"))?);
        Ok(())
    }
}

pub(super) fn size(size: USize64) -> usize {
    size.0.try_into().unwrap_or(usize::MAX)
}

/// The chunk after the JSON, which may be absent.
fn binary_chunk(bytes: &[u8]) -> Option<&[u8]> {
    let json_length = take_u32(&mut bytes.get(12..)?)?;
    let mut rest = bytes.get(20..)?.get(json_length..)?;
    let Some(length) = take_u32(&mut rest) else { return Some(&[]) };
    rest.strip_prefix(b"BIN\0").map_or(Some(&[]), |chunk| chunk.get(..length))
}

pub(super) fn follow<'a>(context: &mut Context<'a>, uri: &str) -> Result<Target<'a>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    match (uri.strip_prefix("data:").and_then(|data| data.split_once(',')), local(uri)) {
        (Some((kind, data)), _) if kind.ends_with(";base64") => {
            BASE64.decode(data).map(Target::Inline).map_err(|_| damaged("data inside the model is not Base64"))
        }
        (Some((_, data)), _) => Ok(Target::Inline(percent_decode_str(data).collect())),
        (None, Some(path)) => paths::find(context, &percent_decode_str(path).decode_utf8_lossy()).map(Target::Asset),
        (None, None) => Err(Error::invalid(format_args!("the model needs `{uri:.200}`, which is not a file"))
            .with_hint("put that file beside the model, and name it by its path")),
    }
}
