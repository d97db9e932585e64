//! Textures and sprites.

use std::io::Cursor;

use butai_formats::{Sprites, Texture, Wrap};
use butai_scene::{ObjectId, Space};
use butai_testkit::{Scratch, yaml};
use image::{ImageFormat, RgbImage};

use super::{altered, load, open};

/// 16 by 8 pixels: red above blue.
pub fn picture(extension: &str) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = RgbImage::from_fn(16, 8, |_, y| if y < 4 { [255, 0, 0] } else { [0, 0, 255] }.into());
    image.write_to(&mut bytes, ImageFormat::from_extension(extension).unwrap()).unwrap();
    bytes.into_inner()
}

/// The same in Photoshop's format, with packed rows.
fn photoshop() -> Vec<u8> {
    let head = b"8BPS\0\x01\0\0\0\0\0\0\0\x03\0\0\0\x08\0\0\0\x10\0\x08\0\x03\0\0\0\0\0\0\0\0\0\0\0\0\0\x01";
    let rows = [255, 0, 0, 0, 0, 255].map(|level| [[241, level]; 4]);
    [&head[..], &[0, 2].repeat(24), rows.as_flattened().as_flattened()].concat()
}

#[test]
fn every_format_gives_its_top_row_first_or_a_refusal() {
    let mut random = fastrand::Rng::with_seed(1);
    for extension in ["png", "jpg", "tga", "bmp", "gif", "tiff", "webp", "qoi", "psd"] {
        let (name, whole) =
            (format!("a.{extension}"), if extension == "psd" { photoshop() } else { picture(extension) });
        let texture = load::<Texture>(&name, &whole).unwrap();
        assert_eq!((texture.width(), texture.height(), texture.pixels().len()), (16, 8, 512));
        let ([red, _, 0..20, 255], [0..20, _, blue, 255]) = (&texture.pixels()[..4], &texture.pixels()[508..]) else {
            panic!("{name}: {:?}", texture.pixels())
        };
        assert!(*red > 235 && *blue > 235);
        for end in 0..whole.len() {
            let cut = Texture::decode(&whole[..end], &name);
            assert!(cut.is_err() || cut.unwrap().pixels() == texture.pixels(), "{name} cut at {end}");
        }
        for _ in 0..100 {
            if let Ok(it) = Texture::decode(&altered(&whole, &mut random, |it, _| it.u8(..)), &name) {
                assert_eq!(it.pixels().len(), (it.width() * it.height() * 4) as usize);
            }
        }
    }
}

#[test]
fn a_header_alone_gets_no_memory() {
    let cause = |side: u16| {
        let mut tga = picture("tga");
        tga[12..16].copy_from_slice([side.to_le_bytes(); 2].as_flattened());
        load::<Texture>("a.tga", tga).unwrap_err().to_string()
    };
    assert!(cause(20_000).contains("past the limit of 16384"));
    assert!(cause(16_000).contains("cannot hold 16000 × 16000 pixels"));
    assert!(load::<Texture>("a.png", "words").unwrap_err().cause().contains("not an image"));
}

fn with_settings(settings: &str) -> Scratch {
    let project = Scratch::unity();
    project.write("Assets/Flag.png", picture("png"));
    project.write(
        "Assets/Flag.png.meta",
        format!("fileFormatVersion: 2\nguid: {}\nTextureImporter:\n{settings}", yaml::guid(1)),
    );
    project
}

#[test]
fn a_single_sprite_is_the_whole_image() {
    let project = with_settings(
        "  mipmaps: {sRGBTexture: 0}\n  textureSettings: {filterMode: 0, wrapU: 1, wrapV: 2}\n  spriteMode: 1\n  \
         alignment: 7\n  spritePivot: {x: 0.5, y: 0.5}\n  spritePixelsToUnits: 50\n  spriteBorder: {x: 1, y: 2, z: 3, w: 4}\n",
    );
    let assets = open(&project.root(), Space::UNREAL);
    let sprites = assets.load::<Sprites>("Assets/Flag.png").wait().unwrap();
    let flag = sprites.get(ObjectId(21_300_000)).unwrap();
    assert_eq!((&*flag.name, flag.rect, flag.pivot), ("Flag", [0.0, 0.0, 16.0, 8.0], [0.5, 0.0]));
    assert_eq!((flag.border, flag.pixels_per_unit), ([1.0, 2.0, 3.0, 4.0], 0.5));
    let texture = flag.texture.get().unwrap();
    assert!(!texture.is_srgb() && texture.sampling().nearest);
    assert_eq!(texture.sampling().wrap, [Wrap::Clamp, Wrap::Mirror]);
}

#[test]
fn a_sheet_s_ids_come_from_any_generation_of_table() {
    let sprite = |name: &str, id: i64| {
        format!(
            "    - {{name: {name}, rect: {{x: 8, y: 0, width: 4, height: 2}}, alignment: 9, pivot: {{x: 0.25, y: 1}}, internalID: {id}}}\n"
        )
    };
    let project = with_settings(&format!(
        "  fileIDToRecycleName: {{21300010: old, 21300012: gone}}\n  internalIDToNameTable:\n  - first: {{213: -5}}\n    \
         second: middle\n  spriteMode: 2\n  spriteSheet:\n    nameFileIdTable: {{new: 77}}\n    sprites:\n{}",
        [sprite("old", 0), sprite("middle", 0), sprite("new", 78), sprite("unlisted", 0)].concat()
    ));
    let assets = open(&project.root(), Space::UNITY);
    let sprites = assets.load::<Sprites>("Assets/Flag.png").wait().unwrap();
    assert_eq!(sprites.all().iter().map(|it| it.id.0).collect::<Vec<_>>(), [21_300_010, -5, 78, 21_300_006]);
    assert_eq!((sprites.get(ObjectId(77)), sprites.get(ObjectId(21_300_012))), (sprites.named("new"), None));
    assert_eq!((sprites.all()[1].rect, sprites.all()[1].pivot), ([8.0, 0.0, 4.0, 2.0], [0.25, 1.0]));
}
