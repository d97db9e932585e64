//! Reading and writing ids.

use butai_scene::{AssetId, NodeId, ObjectId};

#[test]
fn a_guid_is_exactly_32_hex_digits() {
    let id: AssetId = "0000000000000000E000000000000000".parse().unwrap();
    assert!(id.is_built_in() && id.to_string() == "0000000000000000e000000000000000");
    assert!(!AssetId::from_bytes([0; 16]).is_built_in());
    for text in ["", &"a".repeat(31), &"a".repeat(33), &"g".repeat(32), &"é".repeat(16)] {
        assert!(text.parse::<AssetId>().is_err(), "{text}");
    }
}

#[test]
fn node_ids_keep_all_64_bits() {
    for text in ["-9223372036854775808", "9223372036854775807:-1"] {
        assert_eq!(text.parse::<NodeId>().unwrap().to_string(), text);
    }
    assert_eq!("-1:12".parse::<NodeId>().unwrap().flatten(), ObjectId(i64::MAX - 12));
    assert!("1:2:3".parse::<NodeId>().is_err());
}
