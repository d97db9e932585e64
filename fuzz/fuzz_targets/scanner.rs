//! What the index reads without parsing: GUIDs in text, and the tables of binary assets and of assemblies.
#![no_main]

extern crate butai_fuzz;

use butai_scene::AssetId;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut found = Vec::new();
    butai_unity::scan_mentions(input, |mention| {
        assert!(input.get(mention.span).is_some());
        found.push(mention.asset);
    });
    let runs = input.split(|byte| !byte.is_ascii_hexdigit()).filter(|run| run.len() == 32);
    let plainly: Vec<AssetId> = runs.map(|run| str::from_utf8(run).unwrap().parse().unwrap()).collect();
    assert!(found.starts_with(&plainly), "the vectorised pass differs from a plain one");

    std::hint::black_box(butai_unity::claimed_guids(input));
    std::hint::black_box(butai_unity::binary_references(input));
    std::hint::black_box(butai_unity::assembly_scripts(input));
});
