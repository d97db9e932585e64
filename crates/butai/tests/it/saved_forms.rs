//! Files as people save and type them: the clean file's result, or a message that names the cause.

use std::fs;

use butai_testkit::{Scratch, files_under, yaml};
use insta::assert_snapshot;

use crate::run::butai;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A prefab whose name is these bytes.
fn named(name: &[u8], is_active: u8) -> Vec<u8> {
    let text = yaml::file(&[yaml::node(1, "NAME", 0, &[], &[])]).replace("Active: 1", &format!("Active: {is_active}"));
    let (before, after) = text.split_once("NAME").unwrap();
    [before.as_bytes(), name, after.as_bytes()].concat()
}

#[test]
fn names_in_shift_jis_are_told_apart_and_reported() {
    // 唖 and 娃, of which no byte is UTF-8.
    let (old, new) = (b"\x88\xA0", b"\x88\xA1");
    let scratch = Scratch::unity();
    scratch.write("base", named(old, 1));
    scratch.write("ours", named(old, 0));
    scratch.asset("Assets/a.prefab", 1, named(new, 1));
    assert_eq!(butai(&scratch, &["diff", "--files", "base", "Assets/a.prefab", "--exit-code"]).status, 1);
    butai(&scratch, &["merge", "base", "ours", "Assets/a.prefab", "-o", "out"]).ok();
    assert_eq!(fs::read(scratch.path("out")).unwrap(), named(new, 0));
    assert_snapshot!(butai(&scratch, &["tree", "Assets/a.prefab"]), @"
    <88><A1>
    [stderr]
    warning: Assets/a.prefab:7: the text is not UTF-8, so some names or values are garbled
      hint: save it as UTF-8
    ");
    assert!(butai(&scratch, &["check"]).ok().stdout.contains("warning[unreadable-file]: the text is not UTF-8"));
}

#[test]
fn a_name_that_an_unreadable_file_hides_is_explained() {
    let scratch = Scratch::sample();
    let group = "Assets/AddressableAssetsData/AssetGroups/Harbour.asset";
    scratch.write(group, utf16(&scratch.read(group)));
    for args in [&["which", "bell"][..], &["ls"], &["address", "Assets/Audio/Bell.wav"]] {
        let run = butai(&scratch, args);
        assert!(run.stderr.contains(&format!("{group}: the text is encoded as UTF-16")), "{run}");
    }

    let scratch = Scratch::empty();
    scratch.write("Assets/a@hero.png", "a");
    butai(&scratch, &["init"]).ok();
    scratch.write("Assets/a@hero.png.meta", scratch.read("Assets/a@hero.png.meta").replace('\n', "\r"));
    assert!(butai(&scratch, &["which", "hero"]).stderr.contains("a@hero.png.meta: the lines end in a lone carriage"));
}

#[test]
fn slips_in_the_settings_are_named() {
    let scratch = Scratch::empty();
    scratch.write("Assets/a.txt", "a");
    for (settings, cause, hint) in [
        ("roots = ['Asets']", "the root `Asets` does not exist", "did you mean `Assets`?"),
        ("roots\u{3000}= ['Assets']", "a full-width space (U+3000)", "type it again"),
        ("roots = [“Assets”]", "a curly quote (U+201C)", "type it again"),
        ("root = ['（仮）'] # “new”", "there is no setting `root`", "did you mean `roots`?"),
        (r#"ignore = ["Assets\temp"]"#, "a backslash starts an escape", "write paths with `/`"),
        ("keep = []", "there is no setting `keep`", "move `keep` under [unused]"),
        ("[limits]\nnode = 3", "there is no limit `node`", "did you mean `nodes`?"),
    ] {
        scratch.write("butai.toml", settings);
        let run = butai(&scratch, &["ls"]);
        assert!(run.stderr.contains(cause) && run.stderr.contains(hint), "{settings}: {run}");
    }
}

#[test]
fn json_is_read_in_any_usual_encoding_and_its_lookalikes_are_named() {
    let (scratch, manifest) = (Scratch::sample(), "Packages/manifest.json");
    let (text, clean) = (scratch.read(manifest), butai(&scratch, &["check", "--all"]).to_string());
    scratch.write(manifest, utf16(&text));
    assert_eq!(butai(&scratch, &["check", "--all"]).to_string(), clean);
    scratch.write(manifest, text.replacen(": ", ":\u{a0}", 1));
    assert!(butai(&scratch, &["check"]).stdout.contains("a no-break space (U+00A0)"));
}

#[test]
fn writing_keeps_line_ends_and_byte_order_marks() {
    let edited = |form: fn(&str) -> String| {
        let scratch = Scratch::sample();
        let texts =
            || files_under(&scratch.root()).into_iter().filter_map(|it| Some((fs::read_to_string(&it).ok()?, it)));
        let is_model = |path: &std::path::Path| path.extension().is_some_and(|it| it == "fbx");
        texts().filter(|it| !is_model(&it.1)).for_each(|(text, path)| fs::write(path, form(&text)).unwrap());
        scratch.commit("as saved");
        for line in [
            "set harbour Town/Dock/Boat m_Layer 5",
            "set harbour Town/Dock/Boat Rigidbody.m_Mass 5",
            "restore --from HEAD harbour Town/Dock/Boat m_Mass",
            "set Assets/Textures/Planks.png importer isReadable 1",
            "label boat fresh",
            "address Assets/Textures/OldSign.png 看板",
            "address bell --clear",
            "mv harbour Assets/Port.unity",
        ] {
            butai(&scratch, &line.split(' ').collect::<Vec<_>>()).ok();
        }
        texts().filter(|it| !is_model(&it.1)).map(|it| it.0).collect::<Vec<_>>()
    };
    let windows: fn(&str) -> String = |text| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert!(edited(windows) == edited(str::to_owned).iter().map(|text| windows(text)).collect::<Vec<_>>());
}
