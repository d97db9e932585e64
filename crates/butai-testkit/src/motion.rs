//! The real motion recordings, and a check of a copy against them that shares no code with the product.

/// Each recording, with the bytes per pose that its file may take when exact, fine and coarse.
pub const RECORDINGS: [(&str, [f64; 3]); 4] = [
    ("vr_saber", [17.5, 6.5, 4.3]),
    ("vr_room", [15.5, 5.3, 3.3]),
    ("mocap_body", [16.0, 6.1, 3.7]),
    ("crowd_corridor", [8.0, 3.5, 2.3]),
];

/// The name of each precision, and its bounds in metres and degrees.
pub const PRECISIONS: [(&str, f64, f64); 3] = [("exact", 0.0, 0.0), ("fine", 1e-4, 0.01), ("coarse", 1e-3, 0.1)];

/// The pose JSON of one of the [`RECORDINGS`].
pub fn json(name: &str) -> Option<String> {
    let packed = std::fs::read(crate::data()?.join(format!("motion/{name}.json.xz"))).expect("the recording exists");
    let mut text = Vec::new();
    lzma_rs::xz_decompress(&mut &packed[..], &mut text).expect("the recording is whole");
    Some(String::from_utf8(text).expect("it is UTF-8"))
}

fn numbers(json: &str) -> Vec<f64> {
    json.split([':', ',', '}']).filter_map(|word| word.parse().ok()).collect()
}

/// Checks every time, id and pose of `copy` against `original`, and returns the number of poses. Both are compact
/// pose JSON. With bounds of zero, the numbers must have the same bits.
pub fn check(original: &str, copy: &str, metres: f64, degrees: f64) -> Result<usize, String> {
    let frames = |json: &str| json.split(r#""time""#).skip(1).map(numbers).collect::<Vec<_>>();
    let (original, copy, mut poses) = (frames(original), frames(copy), 0);
    if original.len() != copy.len() {
        return Err(format!("{} frames became {}", original.len(), copy.len()));
    }
    let length = |parts: &mut dyn Iterator<Item = f64>| parts.map(|part| part * part).sum::<f64>().sqrt();
    for (number, (old, new)) in original.iter().zip(&copy).enumerate() {
        if (old.len(), old[0]) != (new.len(), new[0]) {
            return Err(format!("frame {number} has another time or number of poses"));
        }
        for (old, new) in old[1..].chunks(8).zip(new[1..].chunks(8)) {
            let moved = length(&mut (0..3).map(|at| old[at] - new[at]));
            let [old_size, new_size] = [old, new].map(|pose| length(&mut pose[3..7].iter().copied()));
            let chord = length(&mut (3..7).map(|at| old[at] / old_size - new[at] / new_size));
            let turned = if old[3..7] == new[3..7] { 0.0 } else { 4.0 * (chord / 2.0).asin().to_degrees() };
            let is_same = old.iter().zip(new).all(|(old, new)| old.to_bits() == new.to_bits());
            if !(is_same || (metres > 0.0 && moved <= metres && turned <= degrees && old[7] == new[7])) {
                return Err(format!("in frame {number}, {old:?} became {new:?}"));
            }
            poses += 1;
        }
    }
    Ok(poses)
}
