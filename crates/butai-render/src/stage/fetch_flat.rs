//! Finding what is drawn on quads: sprites, textures, particles and letters.

use std::sync::Arc;

use butai_formats::{Effect, Linked, Material, Sprites, Texture, TextureSlot, Transparency};
use butai_scene::{Color, Reference};
use butai_ui::{BuiltInSprite, Font, FontAsset};
use glam::Vec2;

use super::fetch::{Errand, Found, Lack, gone, not_found};
use super::library::{Cut, Thing};
use super::stock;
use super::ui::field_glyph;
use crate::gpu::{Finish, GpuMaterial};
use crate::preview::is_kind;

impl Errand<'_> {
    /// The material of a quad. The usual ones are in packages that may be absent, and change nothing.
    pub(super) fn optional(&mut self, material: Reference) -> Found<(Material, Finish)> {
        match self.material(material) {
            Err(Lack::Failed(_)) => Ok(Default::default()),
            found => Ok(self.shaded(found?)),
        }
    }

    /// `map` in the colour and with the blending of a material.
    fn flat(&mut self, map: Option<TextureSlot>, (material, finish): &(Material, Finish)) -> Arc<GpuMaterial> {
        let mut flat = stock::flat(map, material.base_color, material.transparency == Transparency::Additive);
        flat.render_queue = material.render_queue.filter(|&queue| queue > 2500);
        // Quads of one plane are told apart by their order.
        self.upload(&flat, Finish { writes_depth: None, ..*finish })
    }

    /// All of a texture, or else white.
    fn whole_cut(&mut self, map: Option<TextureSlot>, material: &(Material, Finish)) -> Box<Cut> {
        let texture = map.as_ref().and_then(|map| map.texture.get().ok());
        let size = texture.as_ref().map_or(Vec2::ONE, |it| glam::uvec2(it.width(), it.height()).as_vec2());
        let is_opaque = material.0.shader != Reference::Null && material.0.transparency == Transparency::Opaque;
        let material = self.flat(map, material);
        let (shape, corner, pivot) = (self.library.quad(material), Vec2::ZERO, Vec2::splat(0.5));
        let (border, pixels_per_metre) = ([0.0; 4], 100.0);
        Cut { shape, texture, texture_size: size, corner, size, border, pivot, pixels_per_metre, is_opaque }.into()
    }

    pub(super) fn sprite(&mut self, sprite: Reference, material: Reference) -> Found<Thing> {
        if let Some(built_in) = BuiltInSprite::of(sprite) {
            let (material, own) = (self.optional(material)?, built_in.size());
            let cut = self.whole_cut(Some(TextureSlot::new(stock::built_in_sprite(built_in))), &material);
            let (size, border, pixels_per_metre) = (own.size, own.border, own.pixels_per_unit);
            return Ok(Thing::Sprite(Cut { texture_size: size, size, border, pixels_per_metre, ..*cut }.into()));
        }
        let (asset, id, path) = self.locate(sprite, "sprite")?;
        if !is_kind::<Texture>(&path) {
            let error = not_found("no sprite can be read from this kind of file", "save it as PNG");
            return Err(error.in_asset(path).into());
        }
        let (sprites, material) = (self.load::<Sprites>(asset), self.optional(material));
        let (sprites, material) = (sprites?, material?);
        let sprite = sprites.get(id).ok_or_else(|| gone(&path, "sprite", id))?;
        let texture = Linked::from(sprite.texture.clone());
        texture.get()?;
        Ok(Thing::Sprite(Box::new(Cut {
            corner: Vec2::from_slice(&sprite.rect),
            size: Vec2::from_slice(&sprite.rect[2..]),
            border: sprite.border,
            pivot: sprite.pivot.into(),
            pixels_per_metre: sprite.pixels_per_unit / self.library.asset_space().metres_per_unit as f32,
            ..*self.whole_cut(Some(TextureSlot::new(texture)), &material)
        })))
    }

    pub(super) fn texture(&mut self, texture: Reference, material: Reference) -> Found<Thing> {
        let material = self.optional(material)?;
        if texture == Reference::Null {
            return Ok(Thing::Sprite(self.whole_cut(material.0.base_map.clone(), &material)));
        }
        let (asset, _, path) = self.locate(texture, "texture")?;
        if !is_kind::<Texture>(&path) {
            let error = not_found("a texture that is no image file is not drawn", "look at it in Unity");
            return Err(error.in_asset(path).into());
        }
        let texture = Linked::from(butai_runtime::Data::handle(&self.load::<Texture>(asset)?).clone());
        Ok(Thing::Sprite(self.whole_cut(Some(TextureSlot::new(texture)), &material)))
    }

    pub(super) fn absent_sprite(&mut self) -> Found<Thing> {
        let cut = self.whole_cut(Some(TextureSlot::new(stock::ABSENT_SPRITE.clone())), &Default::default());
        Ok(Thing::Sprite(Cut { border: [4.0; 4], ..*cut }.into()))
    }

    pub(super) fn font(&mut self, font: Reference) -> Found<Arc<Font>> {
        if font.asset().is_none_or(|(asset, _)| asset.is_built_in()) {
            return Ok(Font::stand_in());
        }
        let (asset, ..) = self.locate(font, "font")?;
        Ok(self.load::<FontAsset>(asset)?.0.clone())
    }

    pub(super) fn glyph(&mut self, font: Reference, letter: char) -> Found<Thing> {
        let font = match self.font(font) {
            Err(Lack::Failed(_)) => Font::stand_in(),
            found => found?,
        };
        let hint = "bring its font; for Japanese, install one such as fonts-noto-cjk";
        let glyph = field_glyph(&font, letter).ok_or_else(|| not_found("no font has some letters of a text", hint))?;
        Ok(Thing::Glyph(glyph.into()))
    }

    pub(super) fn particle(&mut self, reference: Reference) -> Found<Thing> {
        let whole @ (material, _) = &self.optional(reference)?;
        // Even if its texture is not there, this is what notes the problem or waits for it.
        let own = self.flat(material.base_map.clone().filter(|slot| slot.texture.handle().is_some()), whole);
        let has_look = own.style.is_textured || (material.base_map.is_none() && material.shader != Reference::Null);
        Ok(Thing::Material(if has_look { own } else { self.flat(Some(TextureSlot::new(stock::DOT.clone())), whole) }))
    }

    pub(super) fn effect(&mut self, effect: Reference) -> Found<Thing> {
        let (asset, _, path) = self.locate(effect, "effect")?;
        if !is_kind::<Effect>(&path) {
            let error = not_found("only an `.effect` file can be drawn", "look at this one in its own editor");
            return Err(error.in_asset(path).into());
        }
        let effect = self.load::<Effect>(asset)?;
        let material = stock::flat(effect.texture().cloned().map(TextureSlot::new), Color::WHITE, effect.is_additive());
        let material = self.upload(&material, Finish::default());
        Ok(Thing::Effect(effect, self.library.quad(material)))
    }
}
