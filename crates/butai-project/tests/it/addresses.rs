//! Addresses, profiles and labels: in native metas, and in Addressables groups.

use butai_project::{ErrorKind, Project, Result};
use butai_testkit::{Scratch, yaml};

use crate::syncing::{native, synced};
use crate::{open, options};

const GROUP: &str = "Assets/AddressableAssetsData/AssetGroups/Harbour.asset";
const SETTINGS: &str = "Assets/AddressableAssetsData/AddressableAssetSettings.asset";

fn set(scratch: &Scratch, asset: &str, address: &str, profile: Option<&str>) -> Result<Vec<String>> {
    open(scratch).find(asset)?.set_address(address, profile)
}

fn which(scratch: &Scratch, address: &str, profile: Option<&str>) -> Option<String> {
    let mut options = options(scratch);
    options.profile = profile.map(Into::into);
    Project::open_with(scratch.root(), options).unwrap().find(address).ok().map(|asset| asset.name().into())
}

#[test]
fn a_profile_chooses_the_file_and_falls_back_on_the_one_without() {
    let scratch = synced(&["Assets/real", "Assets/box", "Assets/third"]);
    scratch.write("butai.toml", "profiles = ['demo']");
    let chosen = || {
        [None, Some("debug"), Some("demo"), Some("release")].map(|it| which(&scratch, "hero", it).unwrap_or_default())
    };
    set(&scratch, "Assets/box", "hero", Some("debug")).unwrap();
    assert_eq!(chosen(), ["", "box", "", ""]);
    set(&scratch, "Assets/real", "hero", None).unwrap();
    set(&scratch, "Assets/box", "hero", Some("demo")).unwrap();
    assert_eq!(chosen(), ["real", "box", "box", "real"]);
    for (profile, holder) in [(None, "Assets/real"), (Some("demo"), "Assets/box")] {
        let refusal = set(&scratch, "Assets/third", "hero", profile).unwrap_err();
        assert!(refusal.kind() == ErrorKind::Refused && refusal.cause().ends_with(holder), "{refusal}");
    }
    open(&scratch).find("Assets/box").unwrap().clear_address(Some("debug")).unwrap();
    assert_eq!(chosen(), ["real", "real", "box", "real"]);
}

#[test]
fn an_address_must_be_able_to_lead_to_its_asset() {
    let scratch = synced(&["Assets/a.txt", "Assets/b@が.txt"]);
    for taken in ["Assets/b@が.txt", ".\\Assets\\b@が.txt", "Assets/b@が.TXT", "か\u{3099}"] {
        assert_eq!(set(&scratch, "Assets/a.txt", taken, None).unwrap_err().kind(), ErrorKind::Refused, "{taken}");
    }
    for unfit in ["", " a", "a\nb", &yaml::guid(1)] {
        assert_eq!(set(&scratch, "Assets/a.txt", unfit, None).unwrap_err().kind(), ErrorKind::Invalid, "{unfit}");
    }
    for odd in ["Assets/a.txt", "a: b #c", "'\"%41;=", "勇者 🎮", &"long words ".repeat(30)[..329]] {
        set(&scratch, "Assets/a.txt", odd, None).unwrap();
        assert_eq!(open(&scratch).find(odd).unwrap().address(), Some(odd));
    }
}

#[test]
fn editing_a_meta_and_undoing_that_leaves_every_byte() {
    for rest in [
        "TextureImporter:\n  mipmaps:\n    enableMipMap: 1\n  userData: \n  assetBundleName: \n",
        "labels:\n- theirs\nTextureImporter:\n  userData: '{\"tool\": 1}'\n",
        "timeCreated: 1\nTextureImporter:\n  userData: Version 2.0",
        "TextureImporter: {}\n",
    ] {
        for newline in ["\n", "\r\n"] {
            let (scratch, before) = (native(&["Assets/a.png"]), (yaml::meta(1) + rest).replace('\n', newline));
            scratch.write("Assets/a.png.meta", &before);
            set(&scratch, "Assets/a.png", "first", None).unwrap();
            set(&scratch, "first", "hero", None).unwrap();
            open(&scratch).find("hero").unwrap().add_labels(&["b: c", "a", "a"]).unwrap();
            let (project, edited) = (open(&scratch), scratch.read("Assets/a.png.meta"));
            let asset = project.find("hero").unwrap();
            assert_eq!(asset.labels().filter(|it| *it != "theirs").collect::<Vec<_>>(), ["a", "b: c"]);
            assert!(before.lines().all(|line| edited.contains(line)), "{edited}");
            assert_eq!(edited.matches('\n').count(), edited.matches(newline).count());
            asset.remove_labels(&["a", "b: c"]).unwrap();
            asset.clear_address(None).unwrap();
            assert_eq!(scratch.read("Assets/a.png.meta"), before);
        }
    }
}

#[test]
fn the_stored_form_opens_and_keeps_what_it_does_not_know() {
    let scratch = native(&["Assets/a"]);
    let meta = |record: &str| format!("{}labels: [x, y]\nDefaultImporter:\n  userData: {record}\n", yaml::meta(1));
    scratch.write("Assets/a.meta", meta("butai/1;address=big%20hero;profile=debug;later=1"));
    assert_eq!(which(&scratch, "big hero", Some("debug")).unwrap(), "a");
    set(&scratch, "Assets/a", "small", None).unwrap();
    assert_eq!(scratch.read("Assets/a.meta"), meta("butai/1;address=small;later=1"));
    open(&scratch).find("small").unwrap().remove_labels(&["x"]).unwrap();
    assert!(scratch.read("Assets/a.meta").contains("labels:\n- y\nDefault"));

    scratch.write("Assets/a.meta", meta("butai/2;name=hero"));
    let refusal = set(&scratch, "Assets/a", "other", None).unwrap_err();
    assert_eq!((refusal.line(), refusal.hint()), (Some(5), Some("update Butai")));
}

#[test]
fn a_new_entry_takes_its_place_in_the_default_group() {
    for newline in ["\n", "\r\n"] {
        let scratch = Scratch::sample();
        let before = scratch.read(GROUP).replace('\n', newline);
        scratch.write(GROUP, &before);
        scratch.asset("Assets/New.txt", 1, "new");
        open(&scratch).find("Assets/New.txt").unwrap().add_labels(&["audio", "fresh"]).unwrap();
        assert_eq!(open(&scratch).find("Assets/New.txt").unwrap().address(), Some("Assets/New.txt"));
        assert_eq!(set(&scratch, "Assets/New.txt", "new", None).unwrap(), [GROUP]);

        let fields = "    m_Address: new\n    m_ReadOnly: 0\n    m_SerializedLabels:\n    - audio\n    - fresh\n";
        let entry = format!("  - m_GUID: {}\n{fields}  - m_GUID: d17e", yaml::guid(1)).replace('\n', newline);
        assert_eq!(scratch.read(GROUP), before.replace("  - m_GUID: d17e", &entry));
        assert!(scratch.read(SETTINGS).contains("    - vehicle\n    - fresh\n  m_SchemaTemplates"));

        open(&scratch).find("new").unwrap().remove_labels(&["audio", "fresh"]).unwrap();
        open(&scratch).find("new").unwrap().clear_address(None).unwrap();
        assert_eq!(scratch.read(GROUP), before);
    }
}

#[test]
fn an_empty_group_gets_its_first_entry() {
    let scratch = Scratch::sample();
    let full = scratch.read(GROUP);
    let entries = &full[full.find("\n  - m_GUID").unwrap()..full.find("\n  m_ReadOnly").unwrap()];
    scratch.replace(GROUP, entries, " []");
    scratch.asset("Assets/New.txt", 1, "new");
    set(&scratch, "Assets/New.txt", "new", None).unwrap();
    assert_eq!(which(&scratch, "new", None).unwrap(), "New.txt");
    open(&scratch).find("new").unwrap().clear_address(None).unwrap();
    assert_eq!(scratch.read(GROUP), full.replace(entries, " []"));
}

#[test]
fn clearing_keeps_an_entry_that_is_still_needed() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/New.txt", 1, "new");
    let user = yaml::object(114, "MonoBehaviour", 1, &format!("next:\n  m_AssetGUID: {}", yaml::guid(1)));
    scratch.asset("Assets/User.asset", 2, yaml::file(&[user]));
    set(&scratch, "Assets/New.txt", "new", None).unwrap();
    for (address, path) in [("new", "Assets/New.txt"), ("bell", "Assets/Audio/Bell.wav")] {
        open(&scratch).find(address).unwrap().clear_address(None).unwrap();
        assert_eq!(open(&scratch).find(path).unwrap().address(), Some(path));
    }
}

#[test]
fn what_addressables_cannot_hold_is_refused() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/Code.cs", 1, "");
    scratch.asset("Assets/Resources/Text.txt", 2, "");
    let before = scratch.read(GROUP);
    for (asset, address, profile, cause) in [
        ("bell", "boat", None, "belongs to Assets/Prefabs/Boat.prefab"),
        ("bell", "a[b]", None, "sub-assets"),
        ("bell", "chime", Some("debug"), "profile"),
        ("Assets/Code.cs", "code", None, "does not take code"),
        ("Assets/Resources/Text.txt", "text", None, "Resources"),
    ] {
        let refusal = set(&scratch, asset, address, profile).unwrap_err();
        assert!(refusal.cause().contains(cause), "{refusal}");
    }
    assert_eq!(scratch.read(GROUP), before);

    scratch.replace(GROUP, "  m_Settings", "<<<<<<< a\n=======\n>>>>>>> b\n  m_Settings");
    assert_eq!(set(&scratch, "Assets/Audio/Bell.wav", "chime", None).unwrap_err().path(), Some(GROUP));

    let bare = Scratch::unity();
    bare.asset("Assets/a.txt", 1, "");
    assert!(set(&bare, "Assets/a.txt", "a", None).unwrap_err().cause().contains("no Addressables settings"));
}
