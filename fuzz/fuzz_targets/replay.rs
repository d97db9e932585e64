//! A recording, whose checksums and chunk lengths are made anew. It is read, played, exported, measured and trimmed.
#![no_main]

extern crate butai_fuzz;

use std::io::sink;

use butai_replay::{Alignment, Comparison, Player, Recording};
use memchr::memmem;

const HEADER: usize = 37;
const CHUNK_HEAD: usize = 46;

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes()
}

fn seal(bytes: &mut [u8]) {
    if let Some((content, sum)) = bytes.split_last_chunk_mut() {
        *sum = checksum(content);
    }
}

/// Each chunk is taken to run up to the next magic. Copies of the header stand between some.
fn sealed(input: &[u8]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for at in memmem::find_iter(input, b"BUTAIRPL") {
        seal(&mut bytes[at..input.len().min(at + HEADER)]);
    }
    let index = memmem::rfind(input, b"BRIX").filter(|at| at + 16 <= input.len());
    let end = index.unwrap_or(input.len());
    let starts: Vec<_> = memmem::find_iter(&input[..end], b"BRCK").chain([end]).collect();
    for pair in starts.windows(2) {
        let end = memmem::find(&input[pair[0]..pair[1]], b"BUTAIRPL").map_or(pair[1], |at| pair[0] + at);
        let Some((head, body)) = bytes[pair[0]..end].split_at_mut_checked(CHUNK_HEAD) else { continue };
        head[4..8].copy_from_slice(&(body.len() as u32).to_le_bytes());
        head[38..42].copy_from_slice(&checksum(body));
        seal(head);
    }
    if let Some(at) = index {
        bytes[input.len() - 12..][..8].copy_from_slice(&(at as u64).to_le_bytes());
        seal(&mut bytes[at..]);
    }
    bytes
}

fn open(bytes: Vec<u8>) -> Option<Recording> {
    let mut recording = Recording::from_bytes(bytes).ok()?;
    recording.set_chunk_limit(1 << 20);
    Some(recording)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(mut recording) = open(sealed(input)) else { return };
    let Ok(times) = recording.items().map(|item| item.map(|it| it.time())).collect::<Result<Vec<_>, _>>() else {
        return;
    };
    assert!(times.is_sorted());
    let (start, end) = (recording.start(), recording.end());
    for time in [end, start, start / 2.0 + end / 2.0] {
        let _ = recording.state_at(time).map(|state| state.patch());
    }
    // One of the costly jobs for each input.
    match input.len() % 5 {
        0 => drop(recording.export_json(sink())),
        1 => drop(recording.export_csv(sink())),
        2 => drop(recording.export_glb(sink())),
        3 => drop(recording.stats()),
        _ => {
            let mut part = Vec::new();
            if recording.trim(start, end, &mut part).is_ok() {
                let mut part = open(part).expect("what was written opens");
                let _ = recording.first_difference(&mut part, Comparison::default());
                let _ = recording.align(&mut part, &Alignment::default());
            }
        }
    }
    let mut player = Player::new(recording);
    let _ = (player.advance(0.3), player.step(2), player.seek_fraction(0.9), player.step(-3), player.state());
});
