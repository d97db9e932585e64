//! The classes in a managed .NET library, which Unity names by a hash.
//!
//! The layout is that of ECMA-335, partition II, sections 24 and 25. Only the way to the TypeDef table is read.

use butai_scene::ObjectId;
use md4::{Digest, Md4};

/// The metadata tables whose sizes decide where the TypeDef table lies and how wide its rows are.
const MODULE: usize = 0x00;
const TYPE_REF: usize = 0x01;
const TYPE_DEF: usize = 0x02;
const FIELD: usize = 0x04;
const METHOD_DEF: usize = 0x06;
const MODULE_REF: usize = 0x1A;
const TYPE_SPEC: usize = 0x1B;
const ASSEMBLY_REF: usize = 0x23;

/// Compilers allow no longer name.
const NAME_BYTES: usize = 1024;

/// The fileID of a class within its library.
pub(crate) fn script_id(namespace: &str, class: &str) -> ObjectId {
    // The prefix is 115, the class id of MonoScript.
    let hash = Md4::new().chain_update(b"s\0\0\0").chain_update(namespace).chain_update(class).finalize();
    ObjectId(i32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]).into())
}

/// The fileID and class name of each type in a managed DLL, in file order, without those that the compiler made up.
///
/// A native library, a damaged one or any other file gives none.
pub fn assembly_scripts(dll: &[u8]) -> Vec<(ObjectId, String)> {
    metadata(dll).and_then(types).unwrap_or_default()
}

/// The little-endian number of `width` bytes at `at`.
fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..width)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

fn text(bytes: &[u8], at: usize) -> Option<&str> {
    let rest = bytes.get(at..)?;
    str::from_utf8(&rest[..memchr::memchr(0, &rest[..rest.len().min(NAME_BYTES)])?]).ok()
}

/// The file from its metadata root on.
fn metadata(dll: &[u8]) -> Option<&[u8]> {
    let header = dll.get(number(dll, 0x3C, 4)?..).filter(|_| dll.starts_with(b"MZ"))?.strip_prefix(b"PE\0\0")?;
    let optional = header.get(20..)?;
    let directories = match number(optional, 0, 2)? {
        0x10B => 96,
        0x20B => 112,
        _ => return None,
    };
    let sections = optional.get(number(header, 16, 2)?..)?.chunks_exact(40).take(number(header, 2, 2)?);
    let at_address = |address: usize| {
        sections.clone().find_map(|section| {
            let offset = address.checked_sub(number(section, 12, 4)?)?;
            dll.get(number(section, 20, 4)?..).filter(|_| Some(offset) < number(section, 16, 4))?.get(offset..)
        })
    };
    let runtime_header = at_address(number(optional, directories + 14 * 8, 4)?)?;
    at_address(number(runtime_header, 8, 4)?).filter(|root| root.starts_with(b"BSJB"))
}

fn stream<'a>(root: &'a [u8], wanted: &str) -> Option<&'a [u8]> {
    let after_version = root.get(16..)?.get(number(root, 12, 4)?..)?;
    let mut header = after_version.get(4..)?;
    for _ in 0..number(after_version, 2, 2)? {
        let name = text(header, 8)?;
        if name == wanted {
            return root.get(number(header, 0, 4)?..)?.get(..number(header, 4, 4)?);
        }
        header = header.get(8 + (name.len() + 1).next_multiple_of(4)..)?;
    }
    None
}

fn types(root: &[u8]) -> Option<Vec<(ObjectId, String)>> {
    let (tables, strings) = (stream(root, "#~").or_else(|| stream(root, "#-"))?, stream(root, "#Strings")?);
    let (flags, present) = (*tables.get(6)?, u64::from_le_bytes(*tables.get(8..)?.first_chunk()?));
    let (mut rows, mut at) = ([0; 64], 24);
    for table in (0..64).filter(|table| present >> table & 1 == 1) {
        rows[table] = number(tables, at, 4)?;
        at += 4;
    }
    // Not in the standard: the runtime skips four more bytes under this flag.
    at += if flags & 0x40 == 0 { 0 } else { 4 };

    let [string, guid] = [1, 2].map(|flag| if flags & flag == 0 { 2 } else { 4 });
    // An index into one of several tables spends its low bits on saying which.
    let index = |targets: &[usize]| {
        let room = (1 << 16) / targets.len().next_power_of_two();
        if targets.iter().all(|&table| rows[table] < room) { 2 } else { 4 }
    };
    let module = 2 + string + 3 * guid;
    let type_ref = index(&[MODULE, MODULE_REF, ASSEMBLY_REF, TYPE_REF]) + 2 * string;
    let type_def = 4 + 2 * string + index(&[TYPE_DEF, TYPE_REF, TYPE_SPEC]) + index(&[FIELD]) + index(&[METHOD_DEF]);
    let size = |table: usize, row: usize| rows[table].checked_mul(row);
    let table = tables.get(at..)?.get(size(MODULE, module)?..)?.get(size(TYPE_REF, type_ref)?..)?;

    let script = |row: &[u8]| {
        let class = text(strings, number(row, 4, string)?).filter(|name| !name.is_empty() && !name.starts_with('<'))?;
        Some((script_id(text(strings, number(row, 4 + string, string)?)?, class), class.to_owned()))
    };
    Some(table.get(..size(TYPE_DEF, type_def)?)?.chunks_exact(type_def).filter_map(script).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(bytes: &mut [u8], at: usize, value: usize) {
        bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
    }

    /// A library with `<Module>`, `UnityEngine.UI.Image` and `Buoy`. `wide` makes it 64-bit, with wide indices.
    fn library(wide: bool) -> Vec<u8> {
        let strings = b"\0<Module>\0Image\0UnityEngine.UI\0Buoy\0";
        let width = if wide { 4 } else { 2 };
        let mut tables = vec![0; 40];
        (tables[6], tables[8]) = (if wide { 3 } else { 0 }, 0b100_0111);
        for (slot, rows) in [1, 2, 3, if wide { 70_000 } else { 9 }].into_iter().enumerate() {
            put(&mut tables, 24 + 4 * slot, rows);
        }
        tables.resize(40 + (2 + 4 * width) + 2 * (2 + 2 * width), 0);
        for (name, namespace) in [(1u32, 0u32), (10, 16), (31, 0)] {
            let (name, namespace) = (name.to_le_bytes(), namespace.to_le_bytes());
            tables.extend([&[0; 4], &name[..width], &namespace[..width], &[0; 8][..4 + width]].concat());
        }

        let mut root =
            b"BSJB\x01\0\x01\0\0\0\0\0\x04\0\0\0v4\0\0\0\0\x02\0________#~\0\0________#Strings\0\0\0\0".to_vec();
        for (at, content) in [(24, &tables[..]), (36, strings)] {
            let offset = root.len();
            put(&mut root, at, offset);
            put(&mut root, at + 4, content.len());
            root.extend(content);
        }

        let mut dll = vec![0; 0x248];
        let (magic, directories) = if wide { (0x20B, 112) } else { (0x10B, 96) };
        let section = 0x98 + directories + 128;
        let header = [(0, 0x5A4D), (0x3C, 0x80), (0x80, 0x4550), (0x86, 1), (0x94, directories + 128), (0x98, magic)];
        let addresses = [(0x98 + directories + 112, 0x2000), (section + 12, 0x2000), (0x208, 0x2048)];
        let content = [(section + 16, 0x48 + root.len()), (section + 20, 0x200)];
        header.into_iter().chain(addresses).chain(content).for_each(|(at, value)| put(&mut dll, at, value));
        [dll, root].concat()
    }

    #[test]
    fn types_are_listed_with_their_ids() {
        let expected = [(ObjectId(-765806418), "Image".to_owned()), (script_id("", "Buoy"), "Buoy".to_owned())];
        assert_eq!(assembly_scripts(&library(false)), expected);
        assert_eq!(assembly_scripts(&library(true)), expected);
    }

    #[test]
    fn a_cut_or_foreign_file_has_none() {
        let dll = library(false);
        assert!((0..dll.len()).all(|length| assembly_scripts(&dll[..length]).is_empty()));
        assert!(assembly_scripts(&[&b"\x7fELF"[..], &dll[4..]].concat()).is_empty());
    }

    #[test]
    fn damage_never_panics() {
        let mut random = fastrand::Rng::with_seed(335);
        for round in 0..20_000 {
            let mut dll = library(round % 2 == 0);
            for _ in 0..4 {
                let at = random.usize(..dll.len());
                dll[at] = if random.bool() { 0xff } else { random.u8(..) };
            }
            assert!(assembly_scripts(&dll).len() < dll.len());
        }
    }
}
