//! The paths by which Unity's settings name the files of a build: its scenes, and inputs such as a keystore.

use butai_scene::AssetId;
use butai_unity::{Document, Field, ReadError};
use memchr::memmem;

use super::facts::Facts;
use super::named::BUILD_SETTINGS;
use super::tables::{Content, NoteKind};
use crate::paths;

pub(crate) const PLAYER_SETTINGS: &str = "ProjectSettings/ProjectSettings.asset";
/// What Unity writes before the path of a keystore in the project.
const IN_PROJECT: &str = "{inproject}: ";

/// One row of a list of scenes.
pub(crate) struct ListedScene<'a> {
    pub path: Field<'a>,
    pub guid: Option<AssetId>,
    pub is_enabled: bool,
}

/// Whether the file is one of those that [`read`] knows.
pub(super) fn are_in(path: &str, bytes: &[u8]) -> bool {
    paths::has_extension(path, &["asset"])
        && (path.eq_ignore_ascii_case(BUILD_SETTINGS)
            || path.eq_ignore_ascii_case(PLAYER_SETTINGS)
            || is_profile(bytes))
}

fn is_profile(bytes: &[u8]) -> bool {
    memmem::find(bytes, b"\n  m_PlatformBuildProfile:").is_some()
}

pub(super) fn read(path: &str, bytes: &[u8], facts: &mut Facts) {
    if facts.content != Content::Text && is_profile(bytes) {
        facts.note(NoteKind::BuildProfile, None, 0, "");
    }
    let Ok(settings) = Document::parse(bytes) else { return };
    for_each_path(path, &settings, |field, text, guid| facts.note(NoteKind::Path, guid, field.line(), text));
}

pub(super) fn rewrite(
    path: &str,
    bytes: &[u8],
    new_path: impl Fn(u32, &str) -> Option<String>,
) -> Result<Vec<u8>, ReadError> {
    let (mut settings, mut splices) = (Document::parse(bytes)?, Vec::new());
    for_each_path(path, &settings, |field, text, _| {
        let prefix = if field.text().is_some_and(|old| old.starts_with(IN_PROJECT)) { IN_PROJECT } else { "" };
        splices.extend(new_path(field.line(), &text).map(|new| field.set_text(&format!("{prefix}{new}"))));
    });
    settings.apply(splices)?;
    Ok(settings.into_bytes())
}

/// The scenes that the build settings or a build profile lists. A profile has `m_` before each key.
pub(crate) fn scenes(object: Field<'_>) -> impl Iterator<Item = ListedScene<'_>> {
    object.field("m_Scenes").into_iter().flat_map(Field::children).filter_map(|row| {
        let field = |key: &str| row.field(key).or_else(|| row.field(&format!("m_{key}")));
        Some(ListedScene {
            path: field("path")?,
            guid: field("guid").and_then(Field::parse::<AssetId>).filter(|guid| !guid.is_zero()),
            is_enabled: field("enabled").is_none_or(|flag| flag.raw() != b"0"),
        })
    })
}

/// Visits each field with its path, and with the GUID that wins over the path as long as an asset has it.
fn for_each_path(path: &str, settings: &Document, mut visit: impl FnMut(Field<'_>, String, Option<AssetId>)) {
    for tree in settings.objects().flat_map(|object| object.parse()) {
        for scene in scenes(tree.root()) {
            visit(scene.path, scene.path.text().unwrap_or_default().into(), scene.guid);
        }
        let fields = tree.root().descendants().filter(|_| path.eq_ignore_ascii_case(PLAYER_SETTINGS));
        // Every project has this one from its template, and no build reads it.
        for field in fields.filter(|field| field.key().as_deref() != Some("templateDefaultScene")) {
            let text = field.text().unwrap_or_default().replace('\\', "/");
            let text = text.strip_prefix(IN_PROJECT).unwrap_or(&text);
            if text.starts_with("Assets/") || text.starts_with("Packages/") {
                visit(field, text.into(), None);
            }
        }
    }
}
