//! Files: reading, watching, and keeping to the folders.

use butai_link::{Transparency, Wrap};
use butai_testkit::link::complete;
use butai_testkit::{Scratch, yaml};
use serde_json::json;

use crate::engine::Engine;

#[test]
fn a_texture_has_its_guid_and_is_reloaded_when_its_file_changes() {
    let scratch = Scratch::empty();
    scratch.asset("Assets/wood.png", 5, "first");
    let (mut engine, mut client) = Engine::connected(|it| it.folders = vec![scratch.root()]);
    let material = json!({"transparency": "cutout", "cutoff": 0.25, "maps": {"base": {"texture": "t", "uv_set": 1}}});
    let texture = json!({"path": scratch.path("Assets/wood.png"), "wrap": ["clamp", "mirror"], "srgb": false});
    engine.apply(&mut client, complete(json!({"materials": {"m": material}, "textures": {"t": texture}})));

    let mirror = engine.link.mirror().clone();
    let material = mirror.material(mirror.materials()[0]).unwrap();
    assert_eq!((material.transparency, material.maps["base"].uv_set), (Transparency::Cutout(0.25), 1));
    let (id, texture) = (material.maps["base"].texture, mirror.texture(material.maps["base"].texture).unwrap());
    assert_eq!(
        (texture.bytes(), texture.wrap(), texture.is_srgb()),
        (Ok(&b"first"[..]), [Wrap::Clamp, Wrap::Mirror], false)
    );
    assert_eq!(texture.asset().unwrap().to_string(), yaml::guid(5).to_string());

    scratch.write("Assets/new.png", "the second");
    std::fs::rename(scratch.path("Assets/new.png"), scratch.path("Assets/wood.png")).unwrap();
    assert_eq!(engine.changes().textures, [id]);
    assert_eq!(engine.link.mirror().texture(id).unwrap().bytes(), Ok(&b"the second"[..]));
    client.expect("redraw");

    std::fs::remove_file(scratch.path("Assets/wood.png")).unwrap();
    engine.changes();
    assert!(engine.link.mirror().texture(id).unwrap().bytes().is_err());
}

#[test]
fn nothing_outside_the_folders_is_read_or_even_admitted_to_exist() {
    let scratch = Scratch::empty();
    scratch.asset("open-not/secret.png", 1, "secret");
    scratch.write("open/plain.png", "plain");
    scratch.write("open/large.png", [0; 5000]);
    let mut outside = vec![
        json!(scratch.path("open-not/secret.png")),
        json!("../open-not/secret.png"),
        json!("gone.png"),
        json!(""),
        json!("a\0b"),
    ];
    #[cfg(unix)]
    for (target, name) in
        [("open-not/secret.png", "link.png"), ("open-not", "folder"), ("open-not/secret.png.meta", "plain.png.meta")]
    {
        std::os::unix::fs::symlink(scratch.path(target), scratch.path("open").join(name)).unwrap();
        outside.extend([json!("link.png"), json!("folder/secret.png")]);
    }
    let (mut engine, mut client) =
        Engine::connected(|it| (it.folders, it.message_limit) = (vec![scratch.path("open")], 4096));
    let mut read = |texture| {
        engine.apply(&mut client, complete(json!({"textures": {"t": texture}})));
        let texture = engine.link.mirror().texture(engine.link.mirror().textures()[0]).unwrap();
        assert_eq!(texture.asset(), None);
        texture.bytes().map(Vec::from).map_err(String::from)
    };
    for path in outside {
        assert_eq!(
            read(json!({"path": path})).unwrap_err(),
            "it is missing, or outside the folders that the engine may read"
        );
    }
    assert_eq!(read(json!({"path": "plain.png"})).unwrap(), b"plain");
    assert!(read(json!({"path": "large.png"})).unwrap_err().contains("limit"));

    let data = client.array(b"packed");
    engine.apply(&mut client, json!({"textures": {"t": {"path": "plain.png", "data": data}}}));
    let texture = engine.link.mirror().texture(engine.link.mirror().textures()[0]).unwrap();
    assert_eq!((texture.bytes(), texture.file()), (Ok(&b"packed"[..]), None));
}
