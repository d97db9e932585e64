//! What a `.meta` file says about its asset.

use butai_scene::{AssetId, ObjectId};

use crate::document::classify::without_bom;
use crate::{Document, Field, ReadError};

/// The GUIDs that a meta claims, each with its line, in file order and without repeats.
///
/// A sound meta has one. This reads lines and does not parse, so it also finds both sides of a conflict.
pub fn claimed_guids(meta: &[u8]) -> Vec<(AssetId, u32)> {
    let text = without_bom(meta);
    let mut claims: Vec<(AssetId, u32)> = Vec::new();
    let (mut counted, mut line) = (0, 1);
    let later_lines = memchr::memmem::find_iter(text, b"\nguid:").map(|at| at + 1);
    for at in text.starts_with(b"guid:").then_some(0).into_iter().chain(later_lines) {
        let value = text[at + 5..].split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
        let unquoted = if let [b'\'' | b'"', inner @ .., b'\'' | b'"'] = value { inner } else { value };
        line += memchr::memchr_iter(b'\n', &text[counted..at]).count() as u32;
        counted = at;
        claims.extend(AssetId::from_hex(unquoted).map(|guid| (guid, line)));
    }
    claims.sort_unstable();
    claims.dedup_by_key(|(guid, _)| *guid);
    claims.sort_unstable_by_key(|(_, line)| *line);
    claims
}

/// An object inside an asset that other files can point at, such as one sprite of a sheet.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct SubAsset {
    /// The id that references use.
    pub id: ObjectId,
    /// The name, which may be empty.
    pub name: String,
    /// Unity's number for the class, where it is known.
    pub class_id: Option<u32>,
}

impl SubAsset {
    /// An object of an unknown class.
    #[doc(hidden)]
    pub fn new(id: ObjectId, name: &str) -> Self {
        Self { id, name: name.into(), class_id: None }
    }
}

const SPRITE: u32 = 213;

/// The objects that a meta lists for its asset, sorted by id.
///
/// Unity never prunes these tables, so they may name objects that the asset no longer has.
pub fn listed_sub_assets(meta: &Document) -> Result<Vec<SubAsset>, ReadError> {
    let mut listed = Vec::new();
    for object in meta.objects() {
        let tree = object.parse()?;
        tree.root().children().for_each(|importer| list(importer, &mut listed));
    }
    listed.sort_by_key(|sub_asset| sub_asset.id);
    listed.dedup_by_key(|sub_asset| sub_asset.id);
    Ok(listed)
}

/// Lists the freshest table first, since the first entry for an id wins.
fn list(importer: Field<'_>, listed: &mut Vec<SubAsset>) {
    let rows = |path| importer.get(path).into_iter().flat_map(Field::children);
    let mut add = |id: Option<i64>, name: Option<std::borrow::Cow<'_, str>>, class_id| {
        if let (Some(id), Some(name)) = (id.filter(|&id| id != 0), name) {
            listed.push(SubAsset { id: ObjectId(id), name: name.into_owned(), class_id });
        }
    };
    for sprite in rows("spriteSheet.sprites") {
        add(
            sprite.field("internalID").and_then(Field::parse),
            sprite.field("name").and_then(Field::text),
            Some(SPRITE),
        );
    }
    for row in rows("spriteSheet.nameFileIdTable") {
        add(row.parse(), row.key(), Some(SPRITE));
    }
    for row in rows("internalIDToNameTable") {
        let first = row.field("first").and_then(|first| first.children().next());
        let class_id = first.and_then(|first| first.key()?.parse().ok());
        add(first.and_then(Field::parse), row.field("second").and_then(Field::text), class_id);
    }
    for row in rows("fileIDToRecycleName") {
        let id: Option<i64> = row.key().and_then(|key| key.parse().ok());
        add(id, row.text(), id.and_then(|id| u32::try_from(id / 100_000).ok()));
    }
}
