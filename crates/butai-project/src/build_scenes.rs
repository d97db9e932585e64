//! The scenes that a Unity project lists for its builds.

use butai_scene::AssetId;
use butai_unity::Field;

use crate::{Asset, Project};

const SETTINGS: &str = "ProjectSettings/EditorBuildSettings.asset";

pub(crate) struct BuildScene<'p> {
    pub path: String,
    pub guid: Option<AssetId>,
    pub line: u32,
    pub is_enabled: bool,
    /// Unity falls back on the path where the GUID is absent or dead.
    pub asset: Option<Asset<'p>>,
}

impl Project {
    /// The file that lists the scenes, and its entries in order.
    pub(crate) fn build_scenes(&self) -> Option<(Asset<'_>, Vec<BuildScene<'_>>)> {
        let settings = self.at_path(SETTINGS).filter(|_| self.is_unity())?;
        let document = settings.document().ok()?;
        let tree = document.objects().next()?.parse().ok()?;
        let scene = |entry: Field<'_>| {
            let field = entry.field("path")?;
            let path = field.text()?.into_owned();
            let guid = entry.field("guid").and_then(Field::parse::<AssetId>).filter(|guid| !guid.is_zero());
            let real = self.layout.real_path(&path).unwrap_or_else(|| path.clone());
            let folded = || {
                let real = butai_scene::fold_name(&real);
                self.files()
                    .find(|it| it.asset_type() == crate::AssetType::Scene && butai_scene::fold_name(&it.path()) == real)
            };
            let asset = guid.and_then(|guid| self.asset(guid)).or_else(|| self.at_path(&real)).or_else(folded);
            let is_enabled = entry.field("enabled").is_none_or(|it| it.raw() != b"0");
            Some(BuildScene { path, guid, line: field.line(), is_enabled, asset })
        };
        Some((settings, tree.get("m_Scenes")?.children().filter_map(scene).collect()))
    }
}
