//! Metas, `butai.toml`, and the journal of a move that was killed.

use std::fs;

use butai_project::{Project, Severity};
use butai_testkit::{Scratch, files_under, yaml};

use super::{options, path};

fn open(scratch: &Scratch, profile: Option<&str>) -> Project {
    let mut options = options(scratch);
    options.profile = profile.map(Into::into);
    Project::open_with(scratch.root(), options).unwrap()
}

#[test]
fn metas_give_guids_addresses_labels_and_profiles() {
    let scratch = Scratch::copy_of(&path("0.1/game"));
    let project = open(&scratch, None);
    let told = project.files().map(|it| {
        let (labels, profiles) = (Vec::from_iter(it.labels()), Vec::from_iter(it.profiles()));
        format!("{} {} {:?} {labels:?} {profiles:?}", it.guid().unwrap(), it.name(), it.address())
    });
    assert_eq!(
        Vec::from_iter(told),
        [
            r#"39adf7a7d0a51572c3198238622d16a7 crate.prefab Some("crate") [] []"#,
            r#"21e62b4b883cab3bf03a9846e7feb9a4 greeting.txt Some("ui/greeting 1") ["preload", "港"] []"#,
            r#"d33daf139a8959002d2a276b940a1dc3 spark.png Some("spark") [] []"#,
            r#"524cb19f862a4f1d939d2ad38a254f22 sparks.effect None [] []"#,
            r#"e576fbc2c80322c22ff7fd87ef47274a tale.txt None [] []"#,
            r#"bc2cda97b4cd8edf44e354d993f86e6a 下書き.txt Some("ui/greeting 1") [] ["debug", "demo"]"#,
        ]
    );
    assert!(project.problems().is_empty() && project.check().findings.is_empty());
    for (profile, name) in [(None, "greeting.txt"), (Some("release"), "greeting.txt"), (Some("demo"), "下書き.txt")]
    {
        assert_eq!(open(&scratch, profile).find("ui/greeting 1").unwrap().name(), name);
    }
}

#[test]
fn each_setting_has_its_effect() {
    let scratch = Scratch::copy_of(&path("0.1/game"));
    scratch.write("Assets/ignored.bak", "");
    scratch.write("Assets/unlisted.wav", "");
    scratch.write("Assets/Vendor.meta", yaml::meta(9));
    for (number, orphan) in (1..).zip(["gone.txt", "old.txt", "Vendor/gone.txt"]) {
        scratch.write(&format!("Assets/{orphan}.meta"), yaml::meta(number));
    }
    scratch.replace("Assets/crate.prefab", "d33daf139a8959002d2a276b940a1dc3", "5f7201a12d95ffc409449d95f23cf332");

    let project = open(&scratch, None);
    assert_eq!(Vec::from_iter(project.profiles()), ["debug", "release", "demo"]);
    assert_eq!(project.limits().nodes, 5000);
    assert_eq!(project.noise_patterns(), ["Rigidbody.m_Drag"]);
    assert!(project.reach().is_kept(project.find("Assets/tale.txt").unwrap()));
    let [finding] = &project.check().findings[..] else { panic!("{:#?}", project.check().findings) };
    assert_eq!((finding.rule().id(), finding.severity()), ("orphan-meta", Severity::Error));
    // A CI service keeps the fingerprint, to tell old findings from new.
    assert_eq!((finding.path(), finding.fingerprint()), ("Assets/gone.txt.meta", 0xea9f_71cd_2a07_86cd));
}

/// The files once the next writer has come, and the library of materials that names the moved one.
fn recovered(scratch: &Scratch, outcome: &str) -> (Vec<String>, String) {
    let project = Project::open_to_write(scratch.root(), options(scratch)).unwrap();
    let notice = format!("the move of Assets/planks.png to Assets/Art/wood.png was interrupted, and is now {outcome}");
    assert_eq!(Vec::from_iter(project.notices().iter().map(|it| it.cause())), [notice]);
    assert_eq!(project.find("planks").unwrap().guid().unwrap().to_string(), "0b05ae4e39a8c3fe8b55b112c5bffbad");
    assert!(!scratch.path(".butai-journal").exists());
    let names =
        files_under(&scratch.path("Assets")).into_iter().map(|it| it.file_name().unwrap().display().to_string());
    (names.collect(), scratch.read("Assets/crate.mtl"))
}

#[test]
fn a_killed_move_is_undone_or_finished() {
    let scratch = Scratch::copy_of(&path("0.1/interrupted"));
    let (files, library) = recovered(&scratch, "undone");
    assert_eq!(files, ["crate.mtl", "crate.mtl.meta", "planks.png", "planks.png.meta"]);
    assert_eq!(library, "newmtl Wood\nmap_Kd planks.png\n");

    // The command was killed just before this rename.
    let scratch = Scratch::copy_of(&path("0.1/interrupted"));
    fs::rename(scratch.path("Assets/planks.png"), scratch.path("Assets/Art/wood.png")).unwrap();
    let (files, library) = recovered(&scratch, "finished");
    assert_eq!(files, ["wood.png", "wood.png.meta", "Art.meta", "crate.mtl", "crate.mtl.meta"]);
    assert_eq!(library, "newmtl Wood\nmap_Kd Art/wood.png\n");
}
