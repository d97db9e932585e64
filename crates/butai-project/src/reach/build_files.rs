//! The files that the compiler or a build step finds by name, so that nothing refers to them.

use crate::{Asset, Content, paths};

const NAMES: [&str; 8] = [
    // Unity's linker and package manager, and Android's tools.
    "link.xml",
    "package.json",
    "AndroidManifest.xml",
    "proguard-user.txt",
    // Firebase and Huawei's services.
    "google-services.json",
    "google-services-desktop.json",
    "GoogleService-Info.plist",
    "agconnect-services.json",
];

const EXTENSIONS: [&str; 8] = [
    // Roslyn's analysers.
    "ruleset",
    "globalconfig",
    "additionalfile",
    // Xcode, Gradle and the Windows store.
    "xcprivacy",
    "entitlements",
    "xcconfig",
    "gradle",
    "appxmanifest",
];

/// Nothing loads files of these kinds, unless by a reference that the index sees.
const INERT: [&str; 22] = [
    "7z",
    "afdesign",
    "afphoto",
    "ai",
    "chm",
    "doc",
    "docx",
    "gz",
    "inputactions",
    "kra",
    "pdf",
    "rar",
    "rtf",
    "tgz",
    "tss",
    "unitypackage",
    "url",
    "uss",
    "uxml",
    "xcf",
    "xlsx",
    "zip",
];

pub(super) fn is_found_by_name(asset: Asset<'_>) -> bool {
    let name = asset.name();
    // The External Dependency Manager reads these.
    let lists_libraries = || name.ends_with("Dependencies.xml") && super::roots::is_below(asset, "Editor");
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
        || paths::has_extension(name, &EXTENSIONS)
        || lists_libraries()
        || is_beside_its_library(asset)
        || (paths::has_extension(name, &["tgz", "gz"])
            && asset.project().layout.local_packages(asset.project().root()).contains(&asset.path()))
}

/// `Kit.xml` documents `Kit.dll`, and `Kit.dll.config` configures it.
fn is_beside_its_library(asset: Asset<'_>) -> bool {
    let (stem, extension) = paths::split_extension(asset.name());
    let library = match extension.to_ascii_lowercase().as_str() {
        "xml" => format!("{stem}.dll"),
        "config" => stem.into(),
        _ => return false,
    };
    asset.project().at_path(&paths::join(asset.folder(), &library)).is_some()
}

/// Whether Unity makes no asset of the file, so that only some other tool can have a use for it.
pub(super) fn is_foreign(asset: Asset<'_>) -> bool {
    let has_importer = || {
        let meta = super::roots::meta_of(asset);
        let mut keys = meta.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        keys.any(|key| key.ends_with(b"Importer:") && key != b"DefaultImporter:")
    };
    asset.asset_type() == crate::AssetType::Other
        && matches!(asset.content(), Content::Text | Content::Binary | Content::LfsPointer)
        && !paths::has_extension(asset.name(), &INERT)
        && !paths::has_extension(asset.name(), &["asset"])
        && !crate::ignore::is_temporary_file(asset.name())
        && !has_importer()
}
