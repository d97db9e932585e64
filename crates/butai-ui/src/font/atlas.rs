//! TextMeshPro's font assets, which hold their measures and a distance field of each glyph that has been used.

use butai_formats::{Linked, Texture};
use butai_runtime::{Context, Error, Part, Result};
use butai_scene::{Property, Reference, Scene};
use foldhash::HashMap;
use glam::{Vec2, Vec4};

use super::{Font, FontAsset};
use crate::Fields;

/// The bit of `m_AtlasRenderMode` for an atlas of plain coverage.
const BITMAP: u32 = 0x10;

/// A glyph as a part of a texture. Its red is a half on the outline, and more inside.
#[derive(Clone)]
pub struct AtlasGlyph {
    /// The texture.
    pub page: Linked<Texture>,
    /// The lower left corner and the size of its part, from 0 to 1.
    pub part: Vec4,
    /// The same of where that is drawn, in ems from the pen.
    pub bounds: Vec4,
    /// The pixels over which the red goes from 0 to 1.
    pub range: f32,
    /// The pixels in an em.
    pub resolution: f32,
    /// How far it moves the pen.
    pub advance: f32,
    /// What kerning knows it by.
    pub index: u32,
}

/// A row of either generation's table of glyphs, in pixels.
struct Row {
    index: u32,
    page: usize,
    /// The corner and the size in the atlas.
    rect: Vec4,
    /// The left and top bearing, the width and the height.
    metrics: Vec4,
    advance: f32,
    scale: f32,
}

fn number(row: Property<'_>, path: &str) -> Option<f32> {
    Some(row.get(path)?.number()? as f32)
}

fn whole(row: Property<'_>, path: &str) -> Option<u32> {
    row.get(path)?.text()?.parse().ok()
}

/// `None` if the file is no font asset.
pub(super) fn load(context: &mut Context<'_>) -> Result<Option<Font>> {
    let Some(bytes) = context.read(Part::Objects)? else { return Ok(None) };
    let file = Scene::decode(&bytes).map_err(Error::invalid)?;
    let mut objects = file.loose_objects().map(|loose| Fields(loose.object()));
    let Some(asset) = objects.find(|it| it.get("m_FaceInfo").or(it.get("m_fontInfo")).is_some()) else {
        return Ok(None);
    };
    let is_old = asset.number("m_FaceInfo.m_PointSize", 0.0) <= 0.0;
    let face = |new: &str, old: &str, default| match is_old {
        true => asset.number(&format!("m_fontInfo.{old}"), default),
        false => asset.number(&format!("m_FaceInfo.{new}"), default),
    };
    let resolution = face("m_PointSize", "PointSize", 0.0) / face("m_Scale", "Scale", 1.0);
    if !(resolution.is_normal() && resolution > 0.0) {
        return Ok(None);
    }
    let padding = if is_old { face("", "Padding", 0.0) } else { asset.number("m_AtlasPadding", 0.0) };
    let range = if asset.integer("m_AtlasRenderMode", 0) & BITMAP != 0 { 1.0 } else { 2.0 * (padding + 1.0) };
    let pages = asset.items("m_AtlasTextures").chain(asset.get("atlas").filter(|_| is_old));
    let pages: Vec<_> = pages.map(|page| page_of(&file, page.reference()?)).collect();
    let glyph = |row: &Row| {
        let (page, size) = pages.get(row.page)?.clone()?;
        let ([x, y, width, height], [left, top, wide, high]) = (row.rect.to_array(), row.metrics.to_array());
        let (y, scale) = (if is_old { size.y - y - height } else { y }, row.scale / resolution);
        let pad = Vec4::new(-1.0, -1.0, 2.0, 2.0) * padding * f32::from(width > 0.0);
        let part = (Vec4::new(x, y, width, height) + pad) / Vec4::new(size.x, size.y, size.x, size.y);
        let bounds = (Vec4::new(left, top - high, wide, high) + pad) * scale;
        Some(AtlasGlyph { page, part, bounds, range, resolution, advance: row.advance * scale, index: row.index })
    };
    let rows: HashMap<_, _> = asset.items("m_GlyphTable").filter_map(new_row).map(|row| (row.index, row)).collect();
    let character =
        |row| Some((char::from_u32(whole(row, "m_Unicode")?)?, glyph(rows.get(&whole(row, "m_GlyphIndex")?)?)?));
    let old_character = |row| old_row(row).and_then(|row| Some((char::from_u32(row.index)?, glyph(&row)?)));
    let old_characters = asset.items("m_glyphInfoList").filter(|_| is_old).filter_map(old_character);
    let pair = |row| {
        let indices =
            [whole(row, "m_FirstAdjustmentRecord.m_GlyphIndex")?, whole(row, "m_SecondAdjustmentRecord.m_GlyphIndex")?];
        Some((indices, number(row, "m_FirstAdjustmentRecord.m_GlyphValueRecord.m_XAdvance")? / resolution))
    };
    // The runtime refuses a fallback that would close a cycle, which Unity passes over too.
    let mut require = |asset| Some(context.require::<FontAsset>(asset).ok()?.0.clone());
    let source = asset.get("m_SourceFontFileGUID").and_then(|guid| guid.text()?.parse().ok()).and_then(&mut require);
    let fallbacks = asset.items("m_FallbackFontAssetTable").chain(asset.items("fallbackFontAssets"));
    let spacing = asset.number("normalSpacingOffset", 0.0) / 100.0;
    Ok(Some(Font {
        ascent: face("m_AscentLine", "Ascender", resolution) / resolution,
        descent: -face("m_DescentLine", "Descender", 0.0) / resolution,
        line_height: face("m_LineHeight", "LineHeight", resolution) / resolution,
        cap_height: face("m_CapLine", "CapHeight", 0.7 * resolution) / resolution,
        spacing: [spacing, spacing + asset.number("boldSpacing", 7.0) / 100.0],
        is_stand_in: false,
        atlas: asset.items("m_CharacterTable").filter_map(character).chain(old_characters).collect(),
        kerning: asset.items("m_FontFeatureTable.m_GlyphPairAdjustmentRecords").filter_map(pair).collect(),
        file: source.and_then(|source| source.file.clone()),
        fallbacks: fallbacks.filter_map(|font| require(font.reference()?.asset()?.0)).collect(),
    }))
}

fn new_row(row: Property<'_>) -> Option<Row> {
    Some(Row {
        index: whole(row, "m_Index")?,
        page: whole(row, "m_AtlasIndex").unwrap_or(0) as usize,
        rect: row.field("m_GlyphRect")?.numbers(["m_X", "m_Y", "m_Width", "m_Height"])?.into(),
        metrics: row
            .field("m_Metrics")?
            .numbers(["m_HorizontalBearingX", "m_HorizontalBearingY", "m_Width", "m_Height"])?
            .into(),
        advance: number(row, "m_Metrics.m_HorizontalAdvance")?,
        scale: number(row, "m_Scale").unwrap_or(1.0),
    })
}

/// Its y counts from the top.
fn old_row(row: Property<'_>) -> Option<Row> {
    Some(Row {
        index: whole(row, "id")?,
        page: 0,
        rect: row.numbers(["x", "y", "width", "height"])?.into(),
        metrics: row.numbers(["xOffset", "yOffset", "width", "height"])?.into(),
        advance: number(row, "xAdvance")?,
        scale: number(row, "scale").filter(|&scale| scale > 0.0).unwrap_or(1.0),
    })
}

/// A texture of the same file that has one byte for each pixel, bottom row first; and its size.
fn page_of(file: &Scene, page: Reference) -> Option<(Linked<Texture>, Vec2)> {
    let fields = Fields(file.get(page.local()?)?.object());
    let [width, height] = ["m_Width", "m_Height"].map(|key| fields.integer(key, 0_u32));
    let bytes = hex::decode(fields.get("_typelessdata")?.text()?).ok()?;
    let first_mip = bytes.get(..width as usize * height as usize).filter(|pixels| !pixels.is_empty())?;
    let pixels = first_mip.rchunks(width as usize).flatten().flat_map(|&value| [value, value, value, 255]).collect();
    let texture = Texture::from_pixels(width, height, pixels, false).ok()?;
    Some((Linked::part(Ok(texture)), Vec2::new(width as f32, height as f32)))
}
