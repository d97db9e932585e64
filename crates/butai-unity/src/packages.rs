//! The assets of Unity's own packages, which a checkout refers to but does not hold.

use std::sync::LazyLock;

use butai_scene::{AssetId, ObjectId};

use crate::assembly::script_id;

/// Lines of GUID, package and file name, sorted, so that they can be searched where they lie.
const TABLE: &str = include_str!("packages.tsv");

/// Up to Unity 2019.1, uGUI was this file of the editor's installation.
const OLD_UI: &str = "UnityEngine.UI.dll";

/// The components in that file, by namespace.
const OLD_UI_CLASSES: [(&str, &str); 2] = [
    (
        "UnityEngine.UI",
        "AspectRatioFitter BaseMeshEffect Button CanvasScaler ContentSizeFitter Dropdown Graphic GraphicRaycaster \
         GridLayoutGroup HorizontalLayoutGroup HorizontalOrVerticalLayoutGroup Image InputField LayoutElement \
         LayoutGroup Mask MaskableGraphic Outline PositionAsUV1 RawImage RectMask2D ScrollRect Scrollbar Selectable \
         Shadow Slider Text Toggle ToggleGroup VerticalLayoutGroup",
    ),
    (
        "UnityEngine.EventSystems",
        "BaseInput BaseInputModule BaseRaycaster EventSystem EventTrigger HoloLensInput HoloLensInputModule \
         Physics2DRaycaster PhysicsRaycaster PointerInputModule StandaloneInputModule TouchInputModule UIBehaviour",
    ),
];

/// An asset of one of Unity's own packages.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PackageAsset {
    /// One line of the table for each package that holds it.
    rows: &'static str,
}

impl PackageAsset {
    /// The file's name, such as `Image.cs`.
    pub fn name(self) -> &'static str {
        self.column(2).next().unwrap_or_default()
    }

    /// The packages that hold it, such as `com.unity.ugui`. There are two where one package absorbed another.
    pub fn packages(self) -> impl Iterator<Item = &'static str> {
        self.column(1)
    }

    fn column(self, index: usize) -> impl Iterator<Item = &'static str> {
        self.rows.lines().filter_map(move |row| row.split('\t').nth(index))
    }
}

/// Looks `guid` up in the table of Unity's commonest packages. The table is not complete, so `None` proves nothing.
///
/// ```
/// let image = butai_unity::package_asset("fe87c0e1cc204ed48ad3b37840f39efc".parse()?).unwrap();
/// assert_eq!(image.name(), "Image.cs");
/// assert!(image.packages().eq(["com.unity.ugui"]));
/// # Ok::<(), butai_scene::ParseIdError>(())
/// ```
pub fn package_asset(guid: AssetId) -> Option<PackageAsset> {
    let table = TABLE.as_bytes();
    // Both bounds are always the start of a line.
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let middle = low.midpoint(high);
        let start = memchr::memrchr(b'\n', &table[..middle]).map_or(0, |before| before + 1);
        if guid_at(start) < Some(guid) { low = next_row(start) } else { high = start }
    }
    while guid_at(high) == Some(guid) {
        high = next_row(high);
    }
    (low < high).then(|| PackageAsset { rows: &TABLE[low..high] })
}

fn guid_at(start: usize) -> Option<AssetId> {
    AssetId::from_hex(TABLE.as_bytes().get(start..start + 32)?)
}

fn next_row(start: usize) -> usize {
    TABLE[start..].find('\n').map_or(TABLE.len(), |offset| start + offset + 1)
}

/// The class name of the script that `object` of `guid` names, if that is in one of Unity's own packages.
pub fn package_script_name(guid: AssetId, object: ObjectId) -> Option<&'static str> {
    static OLD_UI_SCRIPTS: LazyLock<Vec<(ObjectId, &str)>> = LazyLock::new(|| {
        let scripts = |(namespace, classes): (&'static str, &'static str)| {
            classes.split(' ').map(move |class| (script_id(namespace, class), class))
        };
        OLD_UI_CLASSES.into_iter().flat_map(scripts).collect()
    });
    match package_asset(guid)?.name() {
        OLD_UI => OLD_UI_SCRIPTS.iter().find(|(id, _)| *id == object).map(|(_, class)| *class),
        // The parts of a partial class are named `Class.Part.cs`.
        name => name.strip_suffix(".cs")?.split('.').next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guid(text: &str) -> AssetId {
        text.parse().unwrap()
    }

    #[test]
    fn every_row_is_found() {
        assert!(TABLE.lines().is_sorted());
        for row in TABLE.lines() {
            let [id, package, _] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let asset = package_asset(guid(id)).expect(row);
            assert!(asset.packages().any(|found| found == package), "{row}");
            assert!(asset.rows.lines().all(|found| found.starts_with(id)), "{row}");
        }
    }

    #[test]
    fn other_guids_are_not() {
        for bytes in [[0; 16], [0x77; 16], [0xff; 16]] {
            assert_eq!(package_asset(AssetId::from_bytes(bytes)), None);
        }
    }

    #[test]
    fn a_script_can_be_in_two_packages() {
        let text = guid("f4688fdb7df04437aeb418b961361dc5");
        assert!(package_asset(text).unwrap().packages().eq(["com.unity.textmeshpro", "com.unity.ugui"]));
        assert_eq!(package_script_name(text, ObjectId(11500000)), Some("TextMeshProUGUI"));
    }

    #[test]
    fn the_old_ui_library_is_known_by_hash() {
        for dll in ["f5f67c52d1564df4a8936ccd202a3bd8", "f70555f144d8491a825f0804e09c671c"].map(guid) {
            assert_eq!(package_script_name(dll, ObjectId(-765806418)), Some("Image"));
            assert_eq!(package_script_name(dll, ObjectId(-619905303)), Some("EventSystem"));
            assert_eq!(package_script_name(dll, ObjectId(11500000)), None);
        }
    }
}
