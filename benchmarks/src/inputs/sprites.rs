//! Choosing the sprites to ask about.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use butai_scene::AssetId;
use butai_unity::{Document, MentionKind, claimed_guids, classify, scan_mentions};

use super::project::Project;

/// A texture that is imported as sprites.
pub struct Sprite {
    pub guid: AssetId,
    /// The text assets under `Assets` that refer to it.
    pub users: BTreeSet<PathBuf>,
}

/// The sprites in use, from the fewest users to the most. There is at least one.
pub fn by_use(project: &Project) -> Result<Vec<Sprite>> {
    let mut users = BTreeMap::new();
    for meta in project.files_of("meta") {
        let bytes = project.read(meta)?;
        if let ([(guid, _)], Some(true)) = (&claimed_guids(&bytes)[..], is_sprite(bytes)) {
            users.insert(*guid, BTreeSet::new());
        }
    }
    for asset in project.files_of("meta").map(|meta| meta.with_extension("")).filter(|it| it.starts_with("Assets")) {
        // The meta may be a folder's, or an orphan.
        let Some(bytes) = project.read(&asset).ok().filter(|bytes| classify(bytes).is_ok()) else { continue };
        scan_mentions(&bytes, |mention| {
            if let (MentionKind::Reference, Some(users)) = (mention.kind, users.get_mut(&mention.asset)) {
                users.insert(asset.clone());
            }
        });
    }
    let used = users.into_iter().filter(|(_, users)| !users.is_empty());
    let mut sprites: Vec<_> = used.map(|(guid, users)| Sprite { guid, users }).collect();
    ensure!(!sprites.is_empty(), "the project uses no sprite");
    sprites.sort_by_key(|sprite| sprite.users.len());
    Ok(sprites)
}

fn is_sprite(meta: Vec<u8>) -> Option<bool> {
    const SPRITE: u32 = 8;
    let meta = Document::parse(meta).ok()?;
    let fields = meta.objects().next()?.parse().ok()?;
    Some(fields.get("TextureImporter.textureType")?.parse() == Some(SPRITE))
}
