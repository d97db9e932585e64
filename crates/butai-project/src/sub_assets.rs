//! The objects inside an asset that other files can point at.

use butai_scene::{Located, ObjectId, closest};
use butai_unity::{Document, Field, Resolved, SubAsset};
use foldhash::HashSet;

use crate::find::same_text;
use crate::{Asset, AssetType, Content, Error, ErrorKind, Result, paths};

/// The sprite of an image that is not cut into several. No table lists it.
const SINGLE_SPRITE: ObjectId = ObjectId(21_300_000);

impl Asset<'_> {
    /// The objects inside that have a name of their own, sorted by id: the sprites of an image, the meshes and
    /// materials of a model, the objects of an asset file.
    pub fn sub_assets(self) -> Result<Vec<SubAsset>> {
        self.named_objects(self.contents()?.as_ref())
    }

    /// The ids by which other files may name an object inside. `name` is that of a
    /// [sub-asset](Self::sub_assets), an `&fileID`, or the path of an object in a prefab or model. A GameObject
    /// stands for its components too.
    pub fn find_sub_asset(self, name: &str) -> Result<Vec<ObjectId>> {
        let contents = self.contents()?;
        let all = self.named_objects(contents.as_ref())?;
        let typed_id = name.strip_prefix('&').and_then(|id| id.parse().ok()).map(ObjectId);
        let is_meant = |it: &&SubAsset| same_text(&it.name, name) || Some(it.id) == typed_id;
        let mut ids: Vec<_> = all.iter().filter(is_meant).map(|it| it.id).collect();

        let links = self.guids().flat_map(|guid| self.project.index.links_to(guid));
        let in_use: HashSet<_> = links.map(|link| ObjectId(link.object)).collect();
        ids.extend(typed_id.filter(|id| in_use.contains(id)));
        if let Some(contents) = &contents {
            let by_id = ids.iter().filter_map(|&id| contents.lookup(id).found());
            let meant: HashSet<_> = by_id.chain(contents.find(name).ok()).flat_map(with_components).collect();
            // One object has several ids: a stub's and a derived one, or one for each of the importer's schemes.
            let fits = |id: &ObjectId| contents.lookup(*id).found().is_some_and(|it| meant.contains(&it.object().id()));
            ids.extend(in_use.into_iter().filter(fits).chain(meant.iter().map(|id| id.flatten())));
        }
        ids.sort_unstable();
        ids.dedup();
        if ids.is_empty() {
            let nodes = contents.iter().flat_map(|it| it.scene().nodes());
            let by_node = || nodes.clone().find(|node| same_text(node.name(), name)).map(|node| node.path());
            let hint = match by_node().or_else(|| closest(name, all.iter().map(|it| &it.name)).cloned()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if nodes.clone().next().is_some() => {
                    "`butai tree` and `butai which --inside` list what it holds".into()
                }
                None => "`butai which --inside` lists what it holds".into(),
            };
            let missing = Error::new(ErrorKind::NotFound, format!("it holds nothing named `{name}`"));
            return Err(missing.in_file(self.path(), None).with_hint(hint));
        }
        Ok(ids)
    }

    /// The resolved file, if it is of a sort that holds objects.
    fn contents(self) -> Result<Option<Resolved>> {
        match (self.content(), self.asset_type()) {
            (Content::UnityText | Content::Conflicted, _) => self.resolve().map(Some),
            // Only FBX models can be opened; the others have just what their meta lists.
            (_, AssetType::Model) => Ok(self.resolve().ok()),
            _ => Ok(None),
        }
    }

    fn named_objects(self, contents: Option<&Resolved>) -> Result<Vec<SubAsset>> {
        let loose = contents.iter().flat_map(|it| it.scene().loose_objects()).map(Located::object);
        let mut found: Vec<_> =
            loose.filter(|it| !it.name().is_empty()).map(|it| SubAsset::new(it.id().flatten(), it.name())).collect();
        match self.meta()? {
            // The tables of an image that was once a sheet are left behind.
            Some(meta) if is_single_sprite(&meta) => {
                found.push(SubAsset::new(SINGLE_SPRITE, paths::split_extension(self.name()).0));
            }
            Some(meta) => found.extend(
                butai_unity::listed_sub_assets(&meta)
                    .map_err(|error| Error::unreadable(self.meta_path().unwrap_or_default(), &error))?,
            ),
            None => {}
        }
        found.sort_by_key(|sub_asset| sub_asset.id);
        found.dedup_by_key(|sub_asset| sub_asset.id);
        Ok(found)
    }
}

fn with_components(object: Located<'_>) -> Vec<butai_scene::NodeId> {
    match object.node().filter(|_| object.component_index().is_none()) {
        Some(node) => node.objects().map(|it| it.object().id()).collect(),
        None => vec![object.object().id()],
    }
}

/// Texture type 8 is a sprite; mode 1 is a single one, and 3 a single polygon.
fn is_single_sprite(meta: &Document) -> bool {
    meta.objects().flat_map(|object| object.parse()).any(|tree| {
        let setting = |path| tree.get(path).and_then(Field::parse::<i32>);
        setting("TextureImporter.textureType") == Some(8)
            && matches!(setting("TextureImporter.spriteMode"), Some(1 | 3))
    })
}
