//! The blocks of one pack, and last the catalog without its checksum.
//!
//! Hashes and lengths would stop every mutation, so the input has marks in their place: `<hash of part N>` and `<#N>`
//! for the hash and length of an earlier part, and `<..>` for the length of the rest of its own.
#![no_main]

use butai_runtime::{PackOptions, Packs, Part, Source};
use butai_testkit::Scratch;
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_128;

fn sealed(part: &[u8], earlier: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = part.to_vec();
    let mut fill = |mark: &str, value: &dyn Fn(usize) -> Vec<u8>| {
        for at in memmem::find_iter(part, mark) {
            bytes[at..at + mark.len()].copy_from_slice(&value(at + mark.len()));
        }
    };
    fill("<..>", &|end| ((part.len() - end) as u32).to_le_bytes().into());
    for (number, block) in earlier.iter().enumerate().take(10) {
        fill(&format!("<hash of part {number}>"), &|_| xxh3_128(block).to_be_bytes().into());
        fill(&format!("<#{number}>"), &|_| (block.len() as u32).to_le_bytes().into());
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = Vec::new();
    for part in butai_fuzz::bundle::split(input) {
        parts.push(sealed(part, &parts));
    }
    let mut catalog = parts.pop().unwrap();
    catalog.extend(xxh3_128(&catalog).to_be_bytes());
    let scratch = Scratch::empty();
    scratch.write("catalog.butai", catalog);
    scratch.write(&format!("{:032x}.pack", 0), parts.concat());

    let mut options = PackOptions::default();
    options.entry_bytes = 16 << 20;
    let Ok(packs) = Packs::open_with(scratch.root(), &options) else { return };
    let catalog = packs.catalog();
    for entry in catalog.entries() {
        assert!(catalog.get(entry.id()).is_some());
        std::hint::black_box((catalog.find(entry.path()).is_ok(), entry.address().map(|it| catalog.find(it).is_ok())));
        assert!(entry.labels().all(|label| catalog.labelled(label).next().is_some()));
        for part in [Part::File, Part::Objects, Part::Settings] {
            let _ = packs.read(entry, part);
        }
    }
    let _ = catalog.find("no/such asset");
});
