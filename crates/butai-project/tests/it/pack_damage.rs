//! Packs and catalogs that are cut or altered.

use std::fs;
use std::path::Path;

use butai_runtime::{Bytes, ErrorKind, Packs, Part, Result, Source};
use butai_testkit::{Scratch, files_under, yaml};
use xxhash_rust::xxh3::xxh3_128;

use crate::loose::native;
use crate::packing::{noise, output, pack};

fn small() -> Scratch {
    let scratch = native();
    scratch.asset("Assets/a.bin", 1, noise(1, 150));
    scratch.asset("Assets/b.prefab", 2, yaml::file(&[yaml::node(10, "Root", 0, &[], &[])]));
    scratch.write("Assets/a.bin.meta", yaml::meta(1) + "labels:\n- x\nDefaultImporter:\n  userData: y\n");
    scratch.asset("Assets/empty.mat", 3, "");
    pack(&scratch);
    scratch
}

fn read_all(folder: &Path) -> Result<Vec<Result<Option<Bytes>>>> {
    let packs = Packs::open(folder)?;
    let parts = |entry| [Part::File, Part::Objects, Part::Settings].map(|part| packs.read(entry, part));
    Ok(packs.catalog().entries().flat_map(parts).collect())
}

#[test]
fn every_cut_and_every_altered_byte_is_an_error_and_never_wrong_bytes() {
    let scratch = small();
    let (folder, mut random) = (output(&scratch), fastrand::Rng::with_seed(5));
    let right = read_all(&folder).unwrap();
    let files = files_under(&folder);
    assert_eq!(files.len(), 5);
    for path in files {
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut altered = whole.clone();
            altered[at] ^= 1 << random.u8(..8);
            for bytes in [&altered[..], &whole[..at]] {
                fs::write(&path, bytes).unwrap();
                let differing = match read_all(&folder) {
                    Ok(parts) => parts.into_iter().zip(&right).filter(|(a, b)| a != *b).map(|it| it.0).collect(),
                    Err(error) => vec![Err(error)],
                };
                let is_damage = |part: &Result<_>| part.as_ref().is_err_and(|it| it.kind() == ErrorKind::Damaged);
                assert!(!differing.is_empty() && differing.iter().all(is_damage), "{path:?} at {at}: {differing:?}");
            }
        }
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn packing_again_mends_what_is_damaged_or_gone() {
    let scratch = small();
    let right = read_all(&output(&scratch));
    for path in files_under(&output(&scratch)) {
        let mut bytes = fs::read(&path).unwrap();
        bytes[20] ^= 1;
        fs::write(&path, bytes).unwrap();
        pack(&scratch);
        assert_eq!(read_all(&output(&scratch)), right);
        fs::remove_file(&path).unwrap();
        assert_ne!(read_all(&output(&scratch)), right);
        pack(&scratch);
        assert_eq!(read_all(&output(&scratch)), right);
    }
}

/// Packs as docs/packs.md describes them: one pack, with a block of content and a block that holds `page`.
fn write_by_the_manual(folder: &Path, version: u32, page: impl FnOnce(u128) -> Vec<u8>) {
    let number = |number: usize| (number as u32).to_le_bytes();
    let block = |content: &[u8]| [b"BUTAIPAK\x01\0\0\0", &number(content.len())[..], content].concat();
    let content = block(b"..hello");
    let blocks = [content.clone(), block(&page(xxh3_128(&content)))];
    let name = xxh3_128(&blocks.concat());
    fs::write(folder.join(format!("{name:032x}.pack")), blocks.concat()).unwrap();
    let mut root =
        [b"BUTAICAT", &version.to_le_bytes()[..], &number(0), &number(1), &name.to_be_bytes(), &number(2)].concat();
    blocks.iter().for_each(|it| root.extend([&xxh3_128(it).to_be_bytes()[..], &number(it.len())].concat()));
    root.extend([number(1), number(1)].concat());
    root.extend(xxh3_128(&root).to_be_bytes());
    fs::write(folder.join("catalog.butai"), root).unwrap();
}

fn page(block: u128) -> Vec<u8> {
    let numbers = |numbers: &[u32]| numbers.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let head = [&numbers(&[1])[..], &block.to_be_bytes(), &[7; 16], &[0; 8], &5u64.to_le_bytes()].concat();
    let names = [&numbers(&[5])[..], b"a.txt", &numbers(&[0, 0, 0])].concat();
    // The second part has a number that only a later release knows.
    let parts = [&numbers(&[2])[..], &[0, 0], &numbers(&[1, 0, 2, 5]), &[9, 0], &numbers(&[0])].concat();
    let body = [head, names, parts].concat();
    [numbers(&[body.len() as u32]), body].concat()
}

#[test]
fn reads_the_documented_format_and_refuses_a_newer_one() {
    let scratch = Scratch::empty();
    write_by_the_manual(&scratch.root(), 1, page);
    assert_eq!(read_all(&scratch.root()).unwrap(), [Ok(Some(b"hello".to_vec().into())), Ok(None), Ok(None)]);
    write_by_the_manual(&scratch.root(), 2, page);
    let error = read_all(&scratch.root()).unwrap_err();
    assert_eq!(error.cause(), "the catalog has format 2, and this version of Butai reads 1");
}

#[test]
fn a_senseless_table_with_right_checksums_neither_panics_nor_claims_memory() {
    let scratch = Scratch::empty();
    let mut refused = 0;
    for at in 0..page(0).len() {
        write_by_the_manual(&scratch.root(), 1, |block| {
            let mut page = page(block);
            page.iter_mut().skip(at).take(4).for_each(|byte| *byte = 0xFF);
            page
        });
        match read_all(&scratch.root()).and_then(|parts| parts[0].clone()) {
            Ok(bytes) => assert!(bytes.is_none_or(|bytes| *bytes == *b"hello"), "at {at}"),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > page(0).len() / 2);
}
