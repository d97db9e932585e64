//! Listing and rewriting embedded paths.

use std::fs;

use butai_formats::Format;
use butai_testkit::media::{ascii_fbx, effect, glb, gltf};

fn listed(format: Format, bytes: impl AsRef<[u8]>) -> Vec<String> {
    format.embedded_paths(bytes.as_ref()).unwrap().iter().map(|it| it.path().to_owned()).collect()
}

fn rewritten(format: Format, text: &str, old: &str, new: &str) -> String {
    let bytes = format.rewrite_paths(text.as_bytes(), |path| (path == old).then(|| new.into())).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn gltf_uris_are_decoded_and_only_files_count() {
    let uris =
        ["a%20b.png", "data:image/png;base64,AAAA", "https://example.invalid/c.png", "t\\/\\u6728.png", "5%.png"];
    assert_eq!(listed(Format::Gltf, gltf(&uris)), ["a b.png", "t/木.png", "5%.png"]);
    assert_eq!(listed(Format::Gltf, glb(&uris)), ["a b.png", "t/木.png", "5%.png"]);
    let first_version = "\u{feff}{\"buffers\": {\"b\": {\"uri\": \"b.bin\"}}, \"extras\": {\"uri\": \"no\"}}";
    assert_eq!(listed(Format::Gltf, first_version), ["b.bin"]);
    assert_eq!(Format::Gltf.embedded_paths(gltf(&uris).as_bytes()).unwrap()[1].line(), Some(7));
    assert_eq!(Format::Gltf.embedded_paths(b"{\n\"images\": [").unwrap_err().line(), Some(2));
}

#[test]
fn a_gltf_rewrite_encodes_and_touches_nothing_else() {
    let text = rewritten(Format::Gltf, &gltf(&["a%20b.png", "c.png"]), "a b.png", "../木 #1%.png");
    assert_eq!(text, gltf(&["../%E6%9C%A8%20%231%25.png", "c.png"]));
}

#[test]
fn obj_libraries_may_be_several_or_have_spaces() {
    let text = "# mtllib no.mtl\r\nmtllib a.mtl b c.MTL # note\r\n  mtllib \"d e.mtl\"\r\nmtllibs x\r\nmtllib bare";
    assert_eq!(listed(Format::Obj, text), ["a.mtl", "b c.MTL", "d e.mtl", "bare"]);
    assert_eq!(rewritten(Format::Obj, text, "b c.MTL", "m/b.mtl"), text.replace("b c.MTL", "m/b.mtl"));
}

#[test]
fn mtl_maps_are_found_behind_their_options() {
    let text = "newmtl map_Kd\nmap_Kd -o 1 2 -s 1 1 1 -clamp on my wood.png\n\tbump -bm 0.5 t\\n.png # note\n\
                map_aat on\nrefl -type cube_top 1 top.png\nMAP_Ks -mm 0 1 Material #25.png\nmap_d .\nnorm -s 2 3\nmap_Ka\n";
    assert_eq!(listed(Format::Mtl, text), ["my wood.png", "t/n.png", "1 top.png", "Material #25.png", "3"]);
    assert_eq!(rewritten(Format::Mtl, text, "t/n.png", "n 2.png"), text.replace("t\\n.png", "n 2.png"));
    let refused = Format::Mtl.rewrite_paths(text.as_bytes(), |_| Some("-bm 1 x.png".into()));
    assert_eq!(refused.unwrap_err().to_string(), "the format cannot spell the new path");
}

#[test]
fn an_ascii_fbx_is_rewritten_in_every_spelling() {
    let text = ascii_fbx("maps\\wood.png", None);
    assert_eq!(listed(Format::Fbx, &text), ["maps/wood.png"]);
    let expected = text.replace("maps\\wood.png", "../oak.png").replace("D:\\art\\wood.png", "../oak.png");
    assert_eq!(rewritten(Format::Fbx, &text, "maps/wood.png", "../oak.png"), expected);
}

#[test]
fn a_texture_that_an_fbx_holds_is_no_dependency() {
    assert_eq!(listed(Format::Fbx, ascii_fbx("wood.png", Some("AAAA"))), [""; 0]);
}

#[test]
fn every_version_of_an_effect_is_read_and_every_truncation_refused() {
    for version in [0, 1500, 1603, 1610, 1705, 1800] {
        let bytes = effect(version, &["Texture/炎.png", "../a.wav"]);
        assert_eq!(listed(Format::Effekseer, &bytes), ["Texture/炎.png", "../a.wav"], "{version}");
        assert!((0..bytes.len()).all(|length| Format::Effekseer.embedded_paths(&bytes[..length]).is_err()));
    }
}

#[test]
fn binary_files_are_not_rewritten() {
    for (format, bytes) in [(Format::Gltf, glb(&["a.png"])), (Format::Effekseer, effect(1500, &["a.png"]))] {
        assert_eq!(format.rewrite_paths(&bytes, |_| None).unwrap(), bytes);
        assert!(format.rewrite_paths(&bytes, |_| Some("b.png".into())).is_err());
    }
}

fn real_media() -> Vec<(std::path::PathBuf, Format, Vec<u8>)> {
    let files = butai_testkit::data().map(|data| butai_testkit::files_under(&data.join("media"))).unwrap_or_default();
    let open = |path: std::path::PathBuf| Some((path.clone(), Format::of_name(path.to_str()?)?, fs::read(path).ok()?));
    files.into_iter().filter_map(open).collect()
}

#[test]
fn real_exports_name_the_files_beside_them() {
    for (path, format, bytes) in real_media() {
        let found = listed(format, bytes);
        let expected = match path.file_name().unwrap().to_str().unwrap() {
            "AnisotropyBarnLamp.gltf" => 5,
            "Laser01.efkefc" => 3,
            "Simple_Turbulence_Fireworks.efkefc" => 2,
            "Simple_Ribbon_Sword.efkefc" | "character.glb" => 1,
            _ => 0,
        };
        assert_eq!(found.len(), expected, "{path:?}: {found:?}");
        assert!(found.iter().all(|named| path.with_file_name(named).is_file()), "{path:?}: {found:?}");
    }
}

#[test]
fn damage_gives_an_error_or_paths_that_can_be_rewritten() {
    let mut samples: Vec<_> = real_media().into_iter().map(|(_, format, bytes)| (format, bytes)).collect();
    samples.retain(|(_, bytes)| bytes.len() < 100_000);
    samples.extend([
        (Format::Gltf, gltf(&["a.png", "b.png"]).into()),
        (Format::Gltf, glb(&["a.png"])),
        (Format::Fbx, ascii_fbx("a.png", None).into()),
        (Format::Obj, "mtllib a.mtl \"b c.mtl\"\n".into()),
        (Format::Mtl, "map_Kd -s 1 1 \"a.png\" # b\nbump -bm 1 c.png\n".into()),
        (Format::Effekseer, effect(1700, &["a.png"])),
    ]);
    let mut random = fastrand::Rng::with_seed(1);
    for (format, sample) in samples.iter().cycle().take(2000) {
        let mut bytes = sample.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.choice([0, 0xff, b'"', b' ', b'\n', bytes[at] ^ 1]).unwrap();
        }
        bytes.truncate(random.usize(..bytes.len() * 4));
        if let Ok(rewritten) = format.rewrite_paths(&bytes, |_| Some("new.mtl".into())) {
            assert!(listed(*format, rewritten).iter().all(|path| path == "new.mtl"));
        }
    }
}

#[test]
fn collada_images_are_listed_in_both_versions_and_rewritten_in_place() {
    let text = "<COLLADA><library_images><image id=\"a\"/>\n\
                <image id=\"b\"><init_from>file://maps/a%20b&amp;c.png</init_from></image>\n\
                <image><init_from><ref>d.png</ref></init_from></image>\n\
                <image><init_from><hex format=\"PNG\">89</hex></init_from></image>\n\
                <image><init_from>https://example.invalid/e.png</init_from></image></library_images>\n\
                <surface><init_from>b</init_from></surface></COLLADA>";
    assert_eq!(listed(Format::Collada, text), ["maps/a b&c.png", "d.png"]);
    assert_eq!(rewritten(Format::Collada, text, "d.png", "../<f>.png"), text.replace("d.png", "../%3Cf%3E.png"));
    let cut = &text.as_bytes()[..text.find("</ref>").unwrap()];
    assert_eq!(Format::Collada.embedded_paths(cut).unwrap_err().line(), Some(3));
    let latin = b"<image><init_from>\xE9.png</init_from></image>";
    assert_eq!(listed(Format::Collada, latin), ["\u{fffd}.png"]);
    assert!(Format::Collada.rewrite_paths(latin, |_| Some("e.png".into())).is_err());
}
