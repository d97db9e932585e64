//! The sprites that an image's meta cuts from it.

use butai_runtime::{Asset, Context, Data, Handle, Result};
use butai_scene::{ObjectId, Property};
use foldhash::HashMap;

use super::damaged;
use super::objects::{Settings, parse, stem};
use super::texture::Texture;

/// The id of an image's only sprite, and of the first of a sheet from before ids were written down.
const FIRST_ID: i64 = 21_300_000;
/// The value of `spriteMode` for a sheet.
const MULTIPLE: i64 = 2;

/// The sprites of an image: those of its sheet, or else the whole image as one.
#[derive(Debug)]
pub struct Sprites {
    sprites: Vec<Sprite>,
    by_id: HashMap<ObjectId, usize>,
}

/// A rectangle of a texture.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Sprite {
    /// The name.
    pub name: String,
    /// The id that references use.
    pub id: ObjectId,
    /// The image.
    pub texture: Handle<Texture>,
    /// The left edge, the bottom edge, the width and the height, in pixels from the image's lower left corner.
    pub rect: [f32; 4],
    /// The point that stands at its node's origin: from (0, 0) at the rectangle's lower left to (1, 1).
    pub pivot: [f32; 2],
    /// The pixels in one unit of the game's space.
    pub pixels_per_unit: f32,
    /// The pixels at the left, bottom, right and top that slicing does not stretch.
    pub border: [f32; 4],
}

impl Sprites {
    /// Every sprite, in the meta's order.
    pub fn all(&self) -> &[Sprite] {
        &self.sprites
    }

    /// The sprite that a reference names.
    pub fn get(&self, id: ObjectId) -> Option<&Sprite> {
        self.by_id.get(&id).map(|&at| &self.sprites[at])
    }

    /// The first sprite of this name.
    pub fn named(&self, name: &str) -> Option<&Sprite> {
        self.sprites.iter().find(|sprite| sprite.name == name)
    }
}

impl Asset for Sprites {
    const EXTENSIONS: &'static [&'static str] = Texture::EXTENSIONS;

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let (entry, settings) = (context.entry(), Settings::read(context, "TextureImporter")?);
        let texture = context.require::<Texture>(entry.path())?;
        let per_metre = parse(settings.get("spritePixelsToUnits")).filter(|it: &f64| it.is_normal() && *it > 0.0);
        let whole = Sprite {
            name: stem(entry.path()).into(),
            id: ObjectId(FIRST_ID),
            texture: Data::handle(&texture).clone(),
            rect: [0.0, 0.0, texture.width() as f32, texture.height() as f32],
            pivot: pivot(settings.get("alignment"), settings.get("spritePivot")),
            pixels_per_unit: (per_metre.unwrap_or(100.0) * context.space().metres_per_unit) as f32,
            border: border(settings.get("spriteBorder")),
        };
        match settings.number("spriteMode") {
            Some(MULTIPLE) => sheet(&settings, &whole),
            _ => Ok(Self { by_id: [(whole.id, 0)].into_iter().collect(), sprites: vec![whole] }),
        }
    }

    fn size(&self) -> usize {
        size_of_val(&*self.sprites)
    }
}

fn sheet(settings: &Settings, whole: &Sprite) -> Result<Sprites> {
    let listed = listed_ids(settings);
    let (mut sprites, mut by_id, mut aliases) = (Vec::new(), HashMap::default(), Vec::new());
    for (at, row) in settings.get("spriteSheet.sprites").into_iter().flat_map(Property::children).enumerate() {
        let name = row.field("name").and_then(Property::text).unwrap_or("");
        let rect = row.field("rect").and_then(|rect| rect.numbers(["x", "y", "width", "height"])).ok_or_else(|| {
            let origin = row.origin();
            damaged(format_args!("the sprite `{name}` has no rectangle")).in_asset(origin.file()).at_line(origin.line())
        })?;
        let others = listed.get(name).map_or(&[][..], Vec::as_slice);
        let own = parse(row.field("internalID")).filter(|&id| id != 0).map(ObjectId);
        let id = own.or(others.first().copied()).unwrap_or(ObjectId(FIRST_ID + 2 * at as i64));
        by_id.entry(id).or_insert(at);
        aliases.push(others);
        let (pivot, border) = (pivot(row.field("alignment"), row.field("pivot")), border(row.field("border")));
        sprites.push(Sprite { name: name.into(), id, rect, pivot, border, ..whole.clone() });
    }
    for (at, ids) in aliases.into_iter().enumerate() {
        by_id.extend(ids.iter().filter(|id| !by_id.contains_key(id)).map(|&id| (id, at)).collect::<Vec<_>>());
    }
    Ok(Sprites { sprites, by_id })
}

/// The ids that the tables of each generation of Unity give to a name, the newest first.
fn listed_ids(settings: &Settings) -> HashMap<&str, Vec<ObjectId>> {
    let rows = |path| settings.get(path).into_iter().flat_map(Property::children);
    let by_name = rows("spriteSheet.nameFileIdTable").map(|row| (row.key(), parse(Some(row))));
    let by_class = rows("internalIDToNameTable")
        .map(|row| (row.field("second").and_then(Property::text), parse(row.get("first.213"))));
    let by_id = rows("fileIDToRecycleName").map(|row| (row.text(), row.key().and_then(|id| id.parse().ok())));
    let mut listed = HashMap::<_, Vec<_>>::default();
    for (name, id) in by_name.chain(by_class).chain(by_id).filter_map(|(name, id)| name.zip(id)) {
        listed.entry(name).or_default().extend((id != 0).then_some(ObjectId(id)));
    }
    listed
}

/// The written pivot counts only under a custom alignment, and is often stale otherwise.
fn pivot(alignment: Option<Property<'_>>, custom: Option<Property<'_>>) -> [f32; 2] {
    const PLACES: [[f32; 2]; 9] =
        [[0.5, 0.5], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0], [0.0, 0.5], [1.0, 0.5], [0.0, 0.0], [0.5, 0.0], [1.0, 0.0]];
    let named = parse(alignment).and_then(|at: usize| PLACES.get(at).copied());
    named.or_else(|| custom?.numbers(["x", "y"])).unwrap_or(PLACES[0])
}

fn border(border: Option<Property<'_>>) -> [f32; 4] {
    border.and_then(|border| border.numbers(["x", "y", "z", "w"])).unwrap_or_default()
}
