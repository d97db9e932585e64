//! Moving, copying and removing. Kills are tested beside the code, where the steps can be seen.

use std::collections::BTreeMap;
use std::fs;

use butai_project::{Asset, Breakage, ErrorKind, Plan, Project, Result};
use butai_testkit::{Scratch, files_under, media, yaml};

use crate::{open, options};

fn writer(scratch: &Scratch) -> Project {
    Project::open_to_write(scratch.root(), options(scratch)).unwrap()
}

/// Carries out the plan and gives its warnings, unless it breaks something.
fn change(
    scratch: &Scratch,
    from: &str,
    plan: impl FnOnce(Asset<'_>) -> Result<Plan<'_>>,
) -> Result<Vec<String>, Vec<Breakage>> {
    let project = writer(scratch);
    let plan = plan(project.find(from).unwrap()).unwrap();
    match plan.carry_out() {
        Ok(_) => Ok(plan.warnings().iter().map(ToString::to_string).collect()),
        Err(error) if error.kind() == ErrorKind::Refused => Err(plan.breakages().to_vec()),
        Err(error) => panic!("{error}"),
    }
}

fn mv(scratch: &Scratch, from: &str, to: &str) -> Result<Vec<String>, Vec<Breakage>> {
    change(scratch, from, |asset| asset.plan_move(to))
}

fn cp(scratch: &Scratch, from: &str, to: &str) -> Result<Vec<String>, Vec<Breakage>> {
    change(scratch, from, |asset| asset.plan_copy(to))
}

fn rm(scratch: &Scratch, name: &str) -> Result<Vec<String>, Vec<Breakage>> {
    change(scratch, name, |asset| asset.plan_removal())
}

fn used_by(scratch: &Scratch, name: &str) -> Vec<String> {
    open(scratch).find(name).unwrap().dependencies().iter().filter_map(|it| it.asset.map(Asset::path)).collect()
}

fn with_files(files: &[(&str, &[u8])]) -> Scratch {
    let scratch = Scratch::unity();
    (1..).zip(files).for_each(|(number, (path, content))| scratch.asset(path, number, content));
    scratch
}

fn group(entries: &[(u32, &str)]) -> String {
    let entry = |(number, address): &(u32, &str)| {
        format!("\n- m_GUID: {}\n  m_Address: {address}\n  m_SerializedLabels:\n  - early", yaml::guid(*number))
    };
    let entries: String = entries.iter().map(entry).collect();
    yaml::file(&[yaml::object(114, "MonoBehaviour", 1, &format!("m_SerializeEntries:{entries}\nm_ReadOnly: 0"))])
}

#[test]
fn destinations_are_read_as_a_shell_reads_them() {
    let scratch = with_files(&[("Assets/In/a.txt", b"a"), ("Assets/Other/b.txt", b"b")]);
    let project = Project::open_with(scratch.path("Assets/In"), options(&scratch)).unwrap();
    let absolute = project.root().join("Assets/c.txt");
    for (typed, expected) in [
        ("c.txt", "Assets/In/c.txt"),
        ("A.txt", "Assets/In/A.txt"),
        ("..", "Assets/a.txt"),
        ("..\\Other", "Assets/Other/a.txt"),
        ("New\\", "Assets/In/New/a.txt"),
        ("Assets/Other/c.txt", "Assets/Other/c.txt"),
        (absolute.to_str().unwrap(), "Assets/c.txt"),
    ] {
        let plan = project.find("a.txt").unwrap().plan_move(typed).unwrap();
        assert_eq!(plan.assets()[0].to.as_deref(), Some(expected), "{typed}");
    }
}

#[test]
fn nothing_is_overwritten_hidden_or_taken_outside() {
    let scratch = with_files(&[("Assets/In/a.txt", b"a"), ("Assets/b.txt", b"b")]);
    scratch.write("Assets/gone.txt.meta", yaml::meta(9));
    let project = open(&scratch);
    for (from, to, cause) in [
        ("Assets/In/a.txt", "Assets/b.txt", "exists already"),
        ("Assets/In/a.txt", "Assets/gone.txt", "exists already"),
        ("Assets/In/a.txt", "Assets/B.txt", "letter case"),
        ("Assets/b.txt", "Assets/in/c.txt", "letter case"),
        ("Assets/In/a.txt", "Assets/b.txt/a.txt", "is a file"),
        ("Assets/b.txt", "Assets/b.txt/c.txt", "is a file"),
        ("Assets/b.txt", "Assets", "the same"),
        ("Assets/In", "Assets/In/Deeper", "into itself"),
        ("Assets/b.txt", "b.txt", "outside"),
        ("Assets/b.txt", "Assets/../../b.txt", "outside"),
        ("Assets/b.txt", "ProjectSettings", "outside"),
        ("Assets/b.txt", "Assets/Old~/b.txt", "ignores"),
        ("Assets/b.txt", "Assets/.b.txt", "ignores"),
        ("Assets/b.txt", "Assets/b.meta", "a meta"),
        ("ProjectSettings/ProjectVersion.txt", "Assets", "settings"),
    ] {
        let asset = project.find(from).unwrap();
        for error in [asset.plan_move(to).unwrap_err(), asset.plan_copy(to).unwrap_err()] {
            assert!(error.kind() == ErrorKind::Refused && error.cause().contains(cause), "{from} {to}: {error}");
        }
    }
}

#[test]
fn a_plan_needs_the_lock_and_a_fresh_index() {
    let scratch = with_files(&[("Assets/a.txt", b"a")]);
    assert!(open(&scratch).find("Assets/a.txt").unwrap().plan_removal().unwrap().carry_out().is_err());
    let project = writer(&scratch);
    let asset = project.find("Assets/a.txt").unwrap();
    let (first, second) = (asset.plan_move("Assets/b.txt").unwrap(), asset.plan_removal().unwrap());
    first.carry_out().unwrap();
    assert!(second.carry_out().is_err());
    project.reopen().unwrap().find("Assets/b.txt").unwrap().plan_removal().unwrap().carry_out().unwrap();
    assert_eq!(fs::read_dir(scratch.path("Assets")).unwrap().count(), 0);
}

#[test]
fn writers_take_turns() {
    let scratch = with_files(&[("Assets/0.txt", b"a")]);
    std::thread::scope(|scope| {
        for thread in 1..5 {
            let scratch = &scratch;
            scope.spawn(move || {
                (0..5)
                    .for_each(|turn| drop(mv(scratch, &yaml::guid(1), &format!("Assets/{thread}{turn}.txt")).unwrap()));
            });
        }
    });
    assert_eq!(files_under(&scratch.path("Assets")).len(), 2);
    assert_eq!(open(&scratch).find(&yaml::guid(1)).unwrap().read().unwrap(), b"a");
}

#[test]
fn text_models_are_rewritten_in_both_directions() {
    let scratch = with_files(&[
        ("Assets/M/a.obj", b"mtllib a.mtl\n"),
        ("Assets/M/a.mtl", b"map_Kd -s 1 1 wood.png\nbump ../Source~/n.png\nmap_d lost.png\n"),
        ("Assets/M/b.fbx", media::ascii_fbx("wood.png", None).as_bytes()),
        ("Assets/M/wood.png", b"wood"),
    ]);
    scratch.write("Assets/Source~/n.png", "ignored");
    mv(&scratch, "Assets/M/wood.png", "Assets/T/old oak.png").unwrap();
    mv(&scratch, "Assets/M/a.mtl", "Assets/M/Deep/").unwrap();
    mv(&scratch, "Assets/T", "Assets/t").unwrap();
    assert_eq!(scratch.read("Assets/M/a.obj"), "mtllib Deep/a.mtl\n");
    let library = "map_Kd -s 1 1 ../../t/old oak.png\nbump ../../Source~/n.png\nmap_d lost.png\n";
    assert_eq!(scratch.read("Assets/M/Deep/a.mtl"), library);
    assert_eq!(used_by(&scratch, "Assets/M/b.fbx"), ["Assets/t/old oak.png"]);
}

#[test]
fn a_texture_found_by_name_may_move_while_it_is_still_found() {
    let model = media::ascii_fbx("C:\\art\\wood.png", None);
    let scratch = with_files(&[("Assets/M/b.fbx", model.as_bytes()), ("Assets/Textures/wood.png", b"wood")]);
    assert_eq!(used_by(&scratch, "Assets/M/b.fbx"), ["Assets/Textures/wood.png"]);
    mv(&scratch, "Assets/Textures", "Assets/M").unwrap();
    assert_eq!(scratch.read("Assets/M/b.fbx"), model);
    mv(&scratch, "Assets/M/Textures", "Assets/Art").unwrap();
    assert!(scratch.read("Assets/M/b.fbx").contains("RelativeFilename: \"../Art/wood.png\""));
}

#[test]
fn a_read_only_file_is_not_rewritten() {
    let scratch = with_files(&[("Assets/a.mtl", b"map_Kd a.png"), ("Assets/a.png", b"a")]);
    let mut permissions = fs::metadata(scratch.path("Assets/a.mtl")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("Assets/a.mtl"), permissions).unwrap();
    assert_eq!(mv(&scratch, "Assets/a.png", "Assets/b.png").unwrap_err()[0].detail, "the file is read-only");
}

#[test]
#[cfg(unix)]
fn a_relative_link_stays_where_it_works() {
    let scratch = with_files(&[("Assets/a.txt", b"a")]);
    std::os::unix::fs::symlink("a.txt", scratch.path("Assets/link.txt")).unwrap();
    assert_eq!(mv(&scratch, "Assets/link.txt", "Assets/Far/").unwrap_err()[0].target, "Assets/a.txt");
    mv(&scratch, "Assets/link.txt", "Assets/renamed.txt").unwrap();
}

#[test]
fn unitys_own_paths_keep_their_style() {
    let sheet = "a { b: url(\"i.png\"); c: url('/Assets/UI/i.png#x'); d: resource(\"r\") }\n\
                 @import url(project://database/Assets/UI/i.png);";
    let shader = b"// \x82\xa0\n#include \"Lib.hlsl\"\n#include \"Assets/UI/Lib.hlsl\"\n";
    let scratch = with_files(&[
        ("Assets/UI/s.uss", sheet.as_bytes()),
        ("Assets/UI/i.png", b"i"),
        ("Assets/Resources/r.png", b"r"),
        ("Assets/UI/s.shader", shader),
        ("Assets/UI/Lib.hlsl", b"lib"),
    ]);
    scratch.write("Packages/kit/package.json", "{\"name\": \"com.kit\"}");
    mv(&scratch, "Assets/UI/i.png", "Assets/Art/my i.png").unwrap();
    assert!(mv(&scratch, "Assets/Resources/r.png", "Assets/Resources/In/q.png").unwrap()[0].contains("loads `r`"));
    let expected = sheet.replace("\"i.png", "\"../Art/my%20i.png").replace("UI/i.png", "Art/my%20i.png");
    assert_eq!(scratch.read("Assets/UI/s.uss"), expected.replace("\"r\"", "\"In/q\""));
    assert_eq!(mv(&scratch, "Assets/Resources/In", "Assets").unwrap_err()[0].file, "Assets/UI/s.uss");

    mv(&scratch, "Assets/UI/Lib.hlsl", "Packages/com.kit").unwrap();
    let expected = b"// \x82\xa0\n#include \"Packages/com.kit/Lib.hlsl\"\n#include \"Packages/com.kit/Lib.hlsl\"\n";
    assert_eq!(fs::read(scratch.path("Assets/UI/s.shader")).unwrap(), expected);
}

#[test]
fn the_build_settings_follow_a_scene() {
    let scratch = Scratch::sample();
    let before = scratch.read("ProjectSettings/EditorBuildSettings.asset");
    mv(&scratch, "Assets/Scenes", "Assets/Levels").unwrap();
    assert_eq!(scratch.read("ProjectSettings/EditorBuildSettings.asset"), before.replace("/Scenes/", "/Levels/"));
    assert_eq!(open(&scratch).find("harbour").unwrap().path(), "Assets/Levels/Harbour.unity");
}

#[test]
fn an_address_from_a_folder_outlives_a_move() {
    let entries = group(&[(9, "icons")]);
    let scratch =
        with_files(&[("Assets/G.asset", entries.as_bytes()), ("Assets/I/a.png", b"a"), ("Assets/I/b.png", b"b")]);
    scratch.write("Assets/I.meta", yaml::meta(9));
    mv(&scratch, "Assets/I", "Assets/J").unwrap();
    assert_eq!(scratch.read("Assets/G.asset"), entries);
    mv(&scratch, "icons/a.png", "Assets/out.png").unwrap();
    assert_eq!(scratch.read("Assets/G.asset"), group(&[(2, "icons/a.png"), (9, "icons")]));
    let project = open(&scratch);
    assert_eq!(project.find("icons/a.png").unwrap().path(), "Assets/out.png");
    let taken = project.find("icons/b.png").unwrap().plan_copy("Assets/J/a.png").unwrap_err();
    assert!(taken.cause().contains("Assets/out.png"), "{taken}");
}

#[test]
fn a_copy_leads_to_itself_in_every_form_and_keeps_outside_references() {
    let [x, y, z, w] = [0, 8, 16, 24].map(|at| {
        let digits: String = yaml::guid(2)[at..at + 8].chars().rev().collect();
        u32::from_str_radix(&digits, 16).unwrap()
    });
    let fields =
        format!("m_Out: {}\nm_Scene:\n  Value:\n    x: {x}\n    y: {y}\n    z: {z}\n    w: {w}", yaml::external(4, 1));
    let scratch = with_files(&[
        ("Assets/K/sub.asset", yaml::file(&[yaml::object(114, "MonoBehaviour", 1, &fields)]).as_bytes()),
        ("Assets/K/t.png", b"t"),
        ("Assets/K/bare.json", format!("[\"{}\"]", yaml::guid(2).to_uppercase()).as_bytes()),
        ("Assets/out.png", b"out"),
        ("Assets/K/m.gltf", media::gltf(&["t.png", "../out.png"]).as_bytes()),
        ("Assets/K/G.asset", group(&[(2, "t"), (4, "out")]).as_bytes()),
        ("Assets/K/light.asset", b"\0\0\0\0\0\0\0\0\0\0\0\x11\0\0\0\0\0\0\0\x002019.4"),
        ("Assets/K/remap.fbx", b""),
    ]);
    scratch.write("Assets/K/remap.fbx.meta", yaml::meta(8) + &format!("I:\n  second: {}\n", yaml::external(2, 1)));
    scratch.write("Assets/K/out.png.meta", yaml::meta(4));
    scratch.write("Assets/K/.notes", "hidden");
    let warnings = cp(&scratch, "Assets/K", "Assets/Far/L").unwrap();
    for (name, count) in [("sub.asset", 2), ("m.gltf", 2), ("bare.json", 1), ("remap.fbx", 1)] {
        assert_eq!(
            used_by(&scratch, &format!("Assets/Far/L/{name}")),
            ["Assets/Far/L/t.png", "Assets/out.png"][..count]
        );
    }
    assert!(warnings[0].contains("L/G.asset") && warnings[1].contains("L/light.asset"), "{warnings:?}");
    assert_eq!(scratch.read("Assets/Far/L/.notes"), "hidden");
    let project = open(&scratch);
    assert_eq!(project.problems(), []);
    assert_eq!(project.find("Assets/Far/L/t.png").unwrap().address(), None);
}

#[test]
fn only_uses_from_outside_stop_a_removal() {
    let scratch = Scratch::sample();
    let users = rm(&scratch, "Assets/Textures").unwrap_err();
    assert!(users.iter().all(|it| it.target == "Assets/Textures/Planks.png" && it.line.is_some()), "{users:?}");
    rm(&scratch, "Assets/Textures/OldSign.png").unwrap();
    assert!(!scratch.path("Assets/Textures/OldSign.png.meta").exists());

    scratch.write("Assets/Kit/a.mtl", "map_Kd a.png");
    scratch.write("Assets/Kit/a.png", "has no meta");
    assert_eq!(rm(&scratch, "Assets/Kit/a.png").unwrap_err()[0].file, "Assets/Kit/a.mtl");
    rm(&scratch, "Assets/Kit").unwrap();
    assert!(!scratch.path("Assets/Kit").exists());
}

#[test]
fn other_tools_sidecars_go_along_in_a_native_project() {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "meta-extension = \"id\"");
    for (extension, text) in [("", "a"), (".id", &yaml::meta(1)), (".meta", "(bevy)"), (".kdfwmeta", "{}")] {
        scratch.write(&format!("Assets/a.png{extension}"), text);
    }
    mv(&scratch, "Assets/a.png", "Assets/b.png").unwrap();
    cp(&scratch, "Assets/b.png", "Assets/c.png").unwrap();
    let files = files_under(&scratch.path("Assets"));
    let names: Vec<_> = files.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    assert_eq!(names, ["b.png", "b.png.id", "b.png.kdfwmeta", "b.png.meta", "c.png", "c.png.id", "c.png.meta"]);
}

#[test]
fn real_media_keep_their_files_or_refuse() {
    let Some(data) = butai_testkit::data() else { return };
    let scratch = Scratch::copy_of(&data.join("media"));
    scratch.write("butai.toml", "roots = [\"effects\", \"gltf\"]");
    open(&scratch).sync(&Default::default()).unwrap();

    let lamp = "gltf/AnisotropyBarnLamp/AnisotropyBarnLamp";
    mv(&scratch, &format!("{lamp}.bin"), "effects/lamp data.bin").unwrap();
    mv(&scratch, &format!("{lamp}.gltf"), "gltf/lamp.gltf").unwrap();
    cp(&scratch, "gltf/lamp.gltf", "effects/Deep/").unwrap();
    assert_eq!(used_by(&scratch, "gltf/lamp.gltf").len(), 5);
    assert_eq!(used_by(&scratch, "effects/Deep/lamp.gltf"), used_by(&scratch, "gltf/lamp.gltf"));

    let files = |broken: Vec<Breakage>| Vec::from_iter(broken.into_iter().map(|it| it.file));
    let effects = files(mv(&scratch, "effects/Texture/Particle01.png", "effects").unwrap_err());
    assert_eq!(effects, ["effects/Laser01.efkefc", "effects/Simple_Turbulence_Fireworks.efkefc"]);
    assert_eq!(files(cp(&scratch, "gltf/kenney/character.glb", "gltf").unwrap_err()), ["gltf/kenney/character.glb"]);
    mv(&scratch, "effects/Laser01.efkefc", "effects/beam.efkefc").unwrap();
    cp(&scratch, "gltf/kenney", "effects/twin").unwrap();
    assert_eq!(used_by(&scratch, "effects/twin/character.glb"), ["effects/twin/Textures/colormap.png"]);
}

#[test]
fn a_real_binary_fbx_holds_on_to_its_texture() {
    let Some(project) = butai_testkit::project("decentraland") else { return };
    let model = project.join("Assets/Scripts/MainScripts/DCL/Components/LoadableShapes/NFTShape/Meshes/Pin.fbx");
    // Past the size up to which every binary file is read whole.
    let model = [fs::read(model).unwrap(), vec![0; 2 << 20]].concat();
    let scratch = with_files(&[("Assets/M/Pin.fbx", &model), ("Assets/M/Pin.fbm/Genesis_TX.png", b"t")]);
    assert_eq!(mv(&scratch, "Assets/M/Pin.fbm/Genesis_TX.png", "Assets/M/t.png").unwrap_err()[0].line, None);
    assert_eq!(mv(&scratch, "Assets/M/Pin.fbx", "Assets").unwrap_err()[0].detail, "the file is binary");
    mv(&scratch, "Assets/M/Pin.fbm", "Assets/Textures").unwrap();
    assert_eq!(used_by(&scratch, "Assets/M/Pin.fbx"), ["Assets/Textures/Genesis_TX.png"]);
}

#[test]
fn moving_one_of_two_files_with_a_guid_is_warned_of() {
    let scratch = with_files(&[("Assets/a.txt", b"a")]);
    scratch.asset("Assets/b.txt", 1, "b");
    assert!(mv(&scratch, "Assets/a.txt", "Assets/c.txt").unwrap()[0].contains("Assets/b.txt has the same GUID"));
}

/// What each GUID uses.
fn graph(project: &Project) -> BTreeMap<String, Vec<String>> {
    let uses = |asset: Asset<'_>| {
        let mut guids: Vec<_> = asset.dependencies().iter().map(|it| it.guid.to_string()).collect();
        guids.sort();
        guids
    };
    project.assets().map(|asset| (asset.guid().unwrap().to_string(), uses(asset))).collect()
}

#[test]
fn a_real_project_can_be_reordered_and_copied() {
    let Some(original) = butai_testkit::project("vmagicmirror") else { return };
    let scratch = Scratch::copy_of(&original);
    let before = graph(&open(&scratch));
    mv(&scratch, "Assets/Baku", "Assets/Game").unwrap();
    assert_eq!(graph(&open(&scratch)), before);

    let project = writer(&scratch);
    let plan = project.find("Assets/Game").unwrap().plan_copy("Assets/Twin").unwrap();
    plan.carry_out().unwrap();
    let old = |path| project.find(path).unwrap().guid().map(|guid| guid.to_string());
    let original_of: BTreeMap<_, _> =
        plan.assets().iter().filter_map(|it| Some((it.guid?.to_string(), old(&it.from)?))).collect();
    let after = graph(&open(&scratch));
    assert!(original_of.len() > 500 && after.len() == before.len() + original_of.len());
    for (copy, original) in &original_of {
        let mut uses: Vec<_> = after[copy].iter().map(|guid| original_of.get(guid).unwrap_or(guid).clone()).collect();
        uses.sort();
        uses.dedup();
        assert_eq!(uses, before[original], "{:?}", project.find(original));
    }
    drop(project);
    rm(&scratch, "Assets/Twin").unwrap();
    assert_eq!(graph(&open(&scratch)), before);
}

#[test]
fn a_copy_takes_a_free_address_from_its_new_name() {
    let scratch = crate::syncing::synced(&["Assets/a@player.png", "Assets/b@boss.png"]);
    let address = |path| open(&scratch).find(path).unwrap().address().map(String::from);
    assert_eq!(cp(&scratch, "player", "Assets/c@rival.png").unwrap(), [""; 0]);
    assert_eq!(address("Assets/c@rival.png").as_deref(), Some("rival"));
    assert_eq!(cp(&scratch, "player", "Assets/Old/").unwrap(), [""; 0]);
    assert_eq!(address("Assets/Old/a@player.png"), None);
    let warnings = cp(&scratch, "player", "Assets/d@boss.png").unwrap();
    assert_eq!(warnings, ["Assets/d@boss.png: the address `boss` belongs to Assets/b@boss.png"]);
    assert_eq!((address("Assets/d@boss.png"), address("Assets/a@player.png")), (None, Some("player".into())));
}
