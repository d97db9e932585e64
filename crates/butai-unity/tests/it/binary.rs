//! The table of references in Unity's binary files.

use std::collections::BTreeSet;

use butai_testkit::{files_under, media, yaml};
use butai_unity::{binary_references, claimed_guids, is_binary_serialised};

#[test]
fn a_damaged_table_gives_nothing_and_never_panics() {
    let whole = media::unity_binary(&[1, 2]);
    let found: Vec<_> = binary_references(&whole).unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(found, [yaml::guid(1), yaml::guid(2)]);
    for at in 0..whole.len() {
        assert_eq!(binary_references(&whole[..at]), None);
        let mut altered = whole.clone();
        altered[at] = 0xFF;
        assert!(binary_references(&altered).is_none_or(|it| it.len() == 2), "byte {at}");
    }
}

#[test]
fn real_files_of_every_format_name_real_assets() {
    let Some(top) = butai_testkit::unpacked("projects/effekseer") else { return };
    let (mut formats, mut used, mut owned) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for path in files_under(&top) {
        let bytes = std::fs::read(&path).unwrap();
        if is_binary_serialised(&bytes) {
            formats.insert(bytes[11]);
            used.extend(binary_references(&bytes).unwrap_or_else(|| panic!("{}", path.display())));
        } else if path.extension().is_some_and(|it| it == "meta") {
            owned.extend(claimed_guids(&bytes).into_iter().map(|(guid, _)| guid));
        }
    }
    assert_eq!(Vec::from_iter(formats), [15, 17, 19, 21, 22, 23]);
    let own = used.intersection(&owned).count();
    let unknown = used.difference(&owned).filter(|it| !it.is_built_in() && butai_unity::package_asset(**it).is_none());
    assert!(own > 20 && unknown.clone().count() < own / 4, "{own}, {:?}", Vec::from_iter(unknown));
}
