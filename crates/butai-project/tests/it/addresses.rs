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

const REMOTE: &str = "Assets/AddressableAssetsData/AssetGroups/Remote.asset";

fn group(entries: &[(u32, &str, &str)]) -> String {
    let entry = |&(number, address, labels): &(u32, &str, &str)| {
        format!("\n- m_GUID: {}\n  m_Address: {address}\n  m_SerializedLabels: [{labels}]", yaml::guid(number))
    };
    let fields = format!("m_SerializeEntries:{}", entries.iter().map(entry).collect::<String>());
    yaml::file(&[yaml::object(114, "MonoBehaviour", 11400000, &fields)])
}

#[test]
fn every_entry_of_an_asset_in_two_groups_is_changed() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/New.txt", 1, "new");
    set(&scratch, "Assets/New.txt", "new", None).unwrap();
    scratch.asset(REMOTE, 2, group(&[(1, "other", "audio")]));
    let with = |edit: &dyn Fn(butai_project::Asset<'_>) -> Result<Vec<String>>| {
        edit(open(&scratch).find("Assets/New.txt").unwrap()).unwrap()
    };
    assert_eq!(with(&|asset| asset.set_address("keg", None)), [GROUP, REMOTE]);
    assert!([GROUP, REMOTE].iter().all(|group| scratch.read(group).contains("m_Address: keg\n")));
    assert_eq!(with(&|asset| asset.add_labels(&["audio"])), [GROUP]);
    assert_eq!(with(&|asset| asset.remove_labels(&["audio"])), [GROUP, REMOTE]);
    assert_eq!(with(&|asset| asset.clear_address(None)), [GROUP, REMOTE]);
    assert!([GROUP, REMOTE].iter().all(|group| !scratch.read(group).contains(&yaml::guid(1))));
}

#[test]
fn clearing_keeps_an_entry_that_only_an_override_leads_to() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/New.txt", 1, "new");
    let instance = yaml::instance(1, 9, 0, &[(3, "next.m_AssetGUID", &yaml::guid(1))], "");
    scratch.asset("Assets/User.unity", 2, yaml::file(&[instance]));
    set(&scratch, "Assets/New.txt", "new", None).unwrap();
    open(&scratch).find("new").unwrap().clear_address(None).unwrap();
    assert_eq!(open(&scratch).find("Assets/New.txt").unwrap().address(), Some("Assets/New.txt"));
}

#[test]
fn clearing_keeps_the_entry_of_a_folder_that_a_reference_leads_into() {
    let scratch = Scratch::sample();
    scratch.write("Assets/Notes.meta", yaml::meta(3));
    scratch.asset("Assets/Notes/New.txt", 1, "new");
    let user = yaml::object(114, "MonoBehaviour", 1, &format!("next:\n  m_AssetGUID: {}", yaml::guid(1)));
    scratch.asset("Assets/User.asset", 2, yaml::file(&[user]));
    set(&scratch, "Assets/Notes", "notes", None).unwrap();
    open(&scratch).find("Assets/Notes").unwrap().clear_address(None).unwrap();
    assert_eq!(open(&scratch).find("Assets/Notes/New.txt").unwrap().address(), Some("Assets/Notes/New.txt"));
}

#[test]
fn no_edit_leaves_an_address_with_brackets() {
    const OLD: &str = "Assets/Props/[Old].txt";
    let scratch = Scratch::sample();
    scratch.write("Assets/Props.meta", yaml::meta(1));
    scratch.asset(OLD, 2, "old");
    let refuses = |edit: &dyn Fn(&Project) -> Result<Vec<String>>| {
        let before = scratch.read(GROUP);
        let refusal = edit(&open(&scratch)).unwrap_err();
        assert!(refusal.cause().contains("sub-assets") && refusal.path() == Some(OLD), "{refusal}");
        assert_eq!(scratch.read(GROUP), before);
    };
    refuses(&|project| project.find(OLD)?.add_labels(&["props"]));
    refuses(&|project| project.find("Assets/Props")?.add_labels(&["props"]));
    refuses(&|project| project.find("Assets/Props")?.set_address("props", None));
    set(&scratch, OLD, "old", None).unwrap();
    set(&scratch, "Assets/Props", "props", None).unwrap();
    refuses(&|project| project.find(OLD)?.clear_address(None));
    open(&scratch).find(OLD).unwrap().add_labels(&["props"]).unwrap();
    refuses(&|project| project.find(OLD)?.clear_address(None));
}

#[test]
fn no_move_or_copy_leaves_an_address_that_addressables_rejects() {
    let scratch = Scratch::unity();
    scratch.write("Assets/Props.meta", yaml::meta(1));
    for (number, path) in (2..).zip(["Props/[Old].txt", "Props/Code.cs", "Props/Rope.txt", "[Loose].txt"]) {
        scratch.asset(&format!("Assets/{path}"), number, "");
    }
    scratch.asset("Assets/Group.asset", 9, group(&[(1, "props", "")]));
    let project = open(&scratch);
    let at = |path| project.find(path).unwrap();
    for plan in [
        at("Assets/[Loose].txt").plan_move("Assets/Props"),
        at("Assets/[Loose].txt").plan_copy("Assets/Props"),
        at("Assets/Props/Rope.txt").plan_copy("Assets/Props/[Spare]/"),
    ] {
        assert!(plan.unwrap_err().cause().contains("sub-assets"));
    }
    for (from, to, entries, warnings) in [
        ("Assets/Props/[Old].txt", "Assets/Props/Old.txt", 0, 1),
        ("Assets/Props/Code.cs", "Assets/Code.cs", 0, 0),
        ("Assets/Props/Rope.txt", "Assets/Editor/", 0, 1),
        ("Assets/Props/Rope.txt", "Assets/Props/[Rope].txt", 1, 0),
        ("Assets/Props", "Assets/Things", 0, 0),
    ] {
        let plan = at(from).plan_move(to).unwrap();
        assert_eq!((plan.rewrites().len(), plan.warnings().len()), (entries, warnings), "{from} to {to}");
    }
}

#[test]
fn many_assets_are_labelled_all_or_none() {
    let scratch = Scratch::sample();
    let paths = ["Assets/A.txt", "Assets/B.txt", "Assets/Audio/Bell.wav", "Assets/Code.cs"];
    [(paths[0], 2), (paths[1], 1), (paths[3], 3)]
        .into_iter()
        .for_each(|(path, number)| scratch.asset(path, number, ""));
    let (project, before) = (open(&scratch), scratch.read(GROUP));
    let assets = paths.map(|path| project.find(path).unwrap());
    assert!(project.add_labels(&assets, &["boot"]).is_err() && scratch.read(GROUP) == before);
    assert_eq!(project.add_labels(&assets[..3], &["boot"]).unwrap(), [[SETTINGS, GROUP]; 3]);
    assert!(scratch.read(GROUP).find(&yaml::guid(1)) < scratch.read(GROUP).find(&yaml::guid(2)));
    assert_eq!(scratch.read(SETTINGS).matches("- boot").count(), 1);
    let project = open(&scratch);
    assert!(paths[..3].iter().all(|path| project.find(path).unwrap().labels().any(|label| label == "boot")));
}
