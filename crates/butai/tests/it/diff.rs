//! `butai diff`

use butai_testkit::Scratch;
use butai_testkit::yaml::{external, file, instance, node, object, script};
use insta::assert_snapshot;
use serde_json::json;

use crate::run::butai;

const SCENE: &str = "Assets/Main.unity";
const BOAT: &str = "Assets/Boat.prefab";

fn boat(mass: u32, drag: u32) -> String {
    let body = format!("m_GameObject: {{fileID: 10}}\nm_Mass: {mass}\nm_Drag: {drag}");
    file(&[node(10, "Boat", 0, &[], &[12]), object(54, "Rigidbody", 12, &body)])
}

fn moored(overrides: &[(i64, &str, &str)], more: &str) -> String {
    file(&[instance(100, 1, 0, overrides, more)])
}

/// A committed project with a prefab, and a scene that holds it.
fn harbour() -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset(BOAT, 1, boat(1, 0));
    scratch.asset(SCENE, 2, moored(&[], ""));
    scratch.commit("Start");
    scratch
}

/// `diff --files` of two texts, outside any project.
fn loose(old: &str, new: &str, flags: &[&str]) -> String {
    let scratch = Scratch::empty();
    scratch.write("a", old);
    scratch.write("b", new);
    butai(&scratch, &[&["diff", "--files", "a", "b"], flags].concat()).to_string()
}

#[test]
fn an_override_changes_its_target_from_the_value_that_it_had() {
    let scratch = harbour();
    assert_snapshot!(butai(&scratch, &["diff", "--exit-code"]), @"");
    scratch.write(SCENE, moored(&[(12, "m_Mass", "5"), (12, "m_Drag", "0"), (99, "m_Gone", "1")], ""));
    assert_snapshot!(butai(&scratch, &["diff", "--exit-code"]), @"
    Assets/Main.unity
      ~ Boat: Rigidbody.m_Mass 1 → 5 (new override)
      save noise: stale override 1, override without effect 1

    1 change in 1 file, and 2 of save noise (--all shows it)
    [exit 1]
    ");
    assert_snapshot!(butai(&scratch, &["diff", "--all"]), @"
    Assets/Main.unity
      Boat
        ~ &99.m_Gone (not overridden) → 1 [stale override]
        ~ Rigidbody.m_Mass 1 → 5 (new override)
        ~ Rigidbody.m_Drag (not overridden) → 0 [override without effect]

    1 change in 1 file, and 2 of save noise
    ");
    let change = &butai(&scratch, &["diff", "--json"]).ok().json()[0]["changes"][0];
    let fields = ["kind", "object", "property", "old", "new"].map(|key| &change[key]);
    assert_eq!(json!(fields), json!(["changed", "Boat:Rigidbody", "m_Mass", "1", "5"]));
    butai(&scratch, &["show", SCENE, "Boat:Rigidbody"]).ok();
}

#[test]
fn a_prefab_lists_what_it_affects_and_scenes_do_not_repeat_it() {
    let scratch = harbour();
    scratch.asset("Assets/Pinned.unity", 3, moored(&[(12, "m_Mass", "7")], ""));
    scratch.asset("Assets/Variant.prefab", 4, moored(&[], ""));
    scratch.asset("Assets/Far.unity", 5, file(&[instance(200, 4, 0, &[], "")]));
    scratch.commit("More");
    scratch.write(BOAT, boat(2, 0));
    scratch.write(SCENE, moored(&[(12, "m_Drag", "3")], ""));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Boat.prefab
      ~ Boat: Rigidbody.m_Mass 1 → 2
      affects Assets/Far.unity
      affects Assets/Main.unity
      affects Assets/Variant.prefab

    Assets/Main.unity
      ~ Boat: Rigidbody.m_Drag 0 → 3 (new override)

    2 changes in 2 files
    ");
}

#[test]
fn takes_revisions_and_paths_as_git_does() {
    let scratch = harbour();
    scratch.git(&["checkout", "--quiet", "-b", "side"]);
    scratch.write(BOAT, boat(2, 0));
    scratch.commit("Heavier");
    scratch.git(&["checkout", "--quiet", "main"]);
    scratch.write(BOAT, boat(1, 4));
    scratch.commit("Slower");
    scratch.write("Assets/New.txt", "untracked");
    let told = |args: &[&str]| {
        let files = butai(&scratch, &[&["diff", "--json"], args].concat()).ok().json();
        let changes = files.as_array().unwrap().iter().flat_map(|file| file["changes"].as_array().unwrap());
        changes.map(|it| it["new"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(told(&[]), "Assets/New.txt");
    assert_eq!(told(&["HEAD~"]), "4 Assets/New.txt");
    assert_eq!(told(&["HEAD~", "--", BOAT]), "4");
    assert_eq!(told(&["HEAD~", "--", "*.txt"]), "Assets/New.txt");
    assert_eq!([told(&["main", "side"]), told(&["..side"]), told(&["main...side"])], ["2 0", "2 0", "2"]);
    assert_snapshot!(butai(&scratch, &["diff", BOAT]), @"
    [stderr]
    error: git knows no revision `Assets/Boat.prefab`
     hint: put `--` before paths, as in `butai diff -- Assets/Boat.prefab`, or use --files
    [exit 2]
    ");
}

#[test]
fn before_the_first_commit_everything_is_added() {
    let scratch = Scratch::unity();
    scratch.asset(BOAT, 1, boat(1, 0));
    scratch.git(&["init", "--quiet"]);
    assert_snapshot!(butai(&scratch, &["diff", "--", "Assets"]), @"
    Assets/Boat.prefab
      + added
          Boat (Rigidbody)

    1 change in 1 file
    ");
}

#[test]
fn follows_assets_by_guid_and_names_references() {
    let scratch = Scratch::sample();
    scratch.commit("Start");
    butai(&scratch, &["mv", "Assets/Materials/Wood.mat", "Assets/Oak.mat"]).ok();
    scratch.replace("Assets/Oak.mat", "- _Metallic: 0", "- _Added: 3\n    - _Metallic: 1");
    let [wood, steel] = ["95ece800f20e7cb8614b2f287ce4d1f0", "d66c3d85982a241a76cf4b42daf08902"];
    scratch.replace("Assets/Scenes/Harbour.unity", wood, steel);
    scratch.replace("Assets/Textures/Planks.png.meta", "isReadable: 0", "isReadable: 1");
    scratch.write("Assets/Textures/Planks.png", b"\x89PNG\0");
    scratch.replace("Assets/Scripts/Ferry.cs", "public class", "public sealed class");
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Oak.mat
      > moved from Assets/Materials/Wood.mat
      Oak
        ~ Material.m_Name Wood → Oak
        + Material.m_SavedProperties.m_Floats._Added added 3
        ~ Material.m_SavedProperties.m_Floats._Metallic 0 → 1

    Assets/Scenes/Harbour.unity
      ~ Town/Dock: MeshRenderer.m_Materials[0] material Wood → Steel

    Assets/Scripts/Ferry.cs
      ~ changed (text; 1 line added, 1 removed)

    Assets/Textures/Planks.png
      ~ changed (binary; 703 bytes → 5 bytes)

    Assets/Textures/Planks.png.meta
      ~ TextureImporter.isReadable 0 → 1

    8 changes in 5 files
    ");
}

#[test]
fn reads_through_lfs_and_says_when_it_cannot() {
    let (scratch, content) = (harbour(), boat(1, 0));
    let id = "ab".repeat(32);
    scratch
        .write(BOAT, format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {}\n", content.len()));
    scratch.commit("Pointer");
    scratch.write(BOAT, boat(2, 0));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Boat.prefab
      ~ changed (kept in Git LFS, and the content is not here; 457 bytes → 457 bytes)
      affects Assets/Main.unity

    1 change in 1 file
    ");
    scratch.write(&format!(".git/lfs/objects/ab/ab/{id}"), content);
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Boat.prefab
      ~ Boat: Rigidbody.m_Mass 1 → 2
      affects Assets/Main.unity

    1 change in 1 file
    ");
}

#[test]
fn a_project_adds_its_own_noise() {
    let scratch = harbour();
    scratch.write("butai.toml", "[diff]\nnoise = [\"Rigid*.m_Drag\"]\n");
    scratch.write(BOAT, boat(1, 9));
    assert_snapshot!(butai(&scratch, &["diff", "--exit-code", "--", "Assets"]), @"
    Assets/Boat.prefab
      save noise: project rule 1

    0 changes in 1 file, and 1 of save noise (--all shows it)
    ");
    scratch.write("butai.toml", "[diff]\nnoise = [\"m_Drag\"]\n");
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    [stderr]
    error: butai.toml:2: `m_Drag` cannot be a noise rule
     hint: write `Type.property`, such as `RectTransform.m_SizeDelta`; `*` stands for anything
    [exit 2]
    ");
}

#[test]
fn structure_is_one_change_each() {
    let leaves = |father| [(20, "A"), (30, "B"), (40, "C")].map(|(id, name)| node(id, name, father, &[], &[])).concat();
    let old = [node(10, "Town", 0, &[21, 31, 41, 51], &[]), leaves(11), node(50, "Cart", 11, &[], &[])];
    let new = [
        node(10, "City", 0, &[41, 21, 31, 61], &[]),
        leaves(11),
        node(50, "Cart", 0, &[], &[]).replace("y: 0, z: 0, w: 1", "y: 0.7071068, z: 0, w: 0.7071068"),
        node(60, "Inn", 11, &[71], &[]),
        node(70, "Sign", 61, &[], &[]),
    ];
    assert_snapshot!(loose(&file(&old), &file(&new), &[]), @"
    b
      > City: renamed from Town
      > City/C: reordered, position 2 → 0
      + City/Inn: added (1 object below)
          Sign
      > Cart: moved from Town/Cart
      ~ Cart: Transform.m_LocalRotation (0°, 0°, 0°) → (0°, 90°, 0°)

    5 changes in 1 file
    ");
}

#[test]
fn lists_are_aligned_and_noise_is_folded() {
    let holder = |fields: &str| file(&[node(10, "Gate", 0, &[], &[12]), script(12, 10, 7, fields)]);
    let old =
        holder("stops:\n- a\n- b\n- c\nspeed: 0.1\nsize: {x: 1, y: 1}\nrows:\n- name: k\n  v: 1\n- name: l\n  v: 2");
    let new = "stops:\n- n\n- a\n- b\n- c\nspeed: 0.100000001\nsize: {x: 2, y: 3}\nrows:\n- name: l\n  v: 5\nblank: 0\nset: 4";
    assert_snapshot!(loose(&old, &holder(new), &["--all"]), @"
    b
      Gate
        + MonoBehaviour.blank added 0
        + MonoBehaviour.set added 4
        + MonoBehaviour.stops[0] added n
        ~ MonoBehaviour.speed 0.1 → 0.100000001 [rounding]
        ~ MonoBehaviour.size (1, 1) → (2, 3)
        - MonoBehaviour.rows[k] removed {name: k, v: 1}
        ~ MonoBehaviour.rows[l].v 2 → 5

    6 changes in 1 file, and 1 of save noise
    ");
    let [old, new] = ["- x\n- a\n- b\n- c\n- d", "- b\n- c\n- n\n- d\n- a"].map(|it| format!("stops:\n{it}"));
    assert_snapshot!(loose(&holder(&old), &holder(&new), &[]), @"
    b
      Gate
        - MonoBehaviour.stops[0] removed x
        > MonoBehaviour.stops reordered, position 1 → 4
        + MonoBehaviour.stops[2] added n

    3 changes in 1 file
    ");
}

#[test]
fn without_the_prefab_overrides_show_by_instance() {
    let old = moored(&[(12, "m_Mass", "2")], "m_RemovedComponents: []");
    let removed = format!("m_RemovedComponents:\n- {}", external(1, 13));
    let new = moored(&[(10, "m_Name", "Skiff"), (12, "m_Mass", "5"), (12, "m_Drag", "1")], &removed);
    assert_snapshot!(loose(&old, &new, &[]), @"
    b
      Skiff
        ~ m_Name (not overridden) → Skiff
        ~ &12.m_Drag (not overridden) → 1
        ~ &12.m_Mass 2 → 5
        - component &13 removed

    4 changes in 1 file
    ");
}

#[test]
fn a_material_is_compared_across_forms_of_its_tables() {
    let material = |rows: &str| file(&[object(21, "Material", 1, &format!("m_SavedProperties:\n  m_Floats:{rows}"))]);
    let old_row = |name| format!("\n    data:\n      first:\n        name: {name}\n      second: 1");
    let old = material(&["_Cutoff", "_Gloss"].map(old_row).concat());
    assert_snapshot!(loose(&old, &material("\n  - _Cutoff: 1\n  - _Gloss: 2"), &[]), @"
    b
      ~ Material.m_SavedProperties.m_Floats._Gloss 1 → 2
      save noise: format upgrade 1

    1 change in 1 file, and 1 of save noise (--all shows it)
    ");
}

#[test]
fn says_why_nothing_is_shown() {
    let old = boat(1, 0);
    assert_snapshot!(loose(&old, &old.replace('\n', "\r\n"), &[]), @"
    b
      note: only the line endings differ

    0 changes in 1 file
    ");
    assert_snapshot!(loose(&old, &old.replace("m_Name: Boat", "m_Name: 'Boat'"), &[]), @"
    b
      note: the text differs and means the same: wrapping, quoting, or the order of objects or overrides

    0 changes in 1 file
    ");
    assert_snapshot!(loose(&old, &format!("{old}<<<<<<< ours\n"), &[]), @"
    b
      ~ changed (the new side cannot be read: the file holds conflict markers (line 23); finish the merge: run `butai resolve` on the file, or keep one side of each conflict by hand)

    1 change in 1 file
    ");
}

#[test]
fn a_closed_pipe_does_not_hide_changes() {
    let scratch = Scratch::empty();
    // The report is larger than any buffer.
    let boats = |name: &str| file(&(1..2000).map(|id| node(id * 2, &name.repeat(20), 0, &[], &[])).collect::<Vec<_>>());
    scratch.write("a", boats("a"));
    scratch.write("b", boats("b"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut diff = crate::run::command(&scratch, &["diff", "--files", "a", "b", "--exit-code"]);
    assert_eq!(diff.stdout(writer).status().unwrap().code(), Some(1));
}

#[test]
fn loose_files_take_no_rules_from_a_project_that_is_only_nearby() {
    let (scratch, elsewhere) = (harbour(), Scratch::empty());
    scratch.write("butai.toml", "[diff]\nnoise = [\"*.m_Drag\"]\n");
    elsewhere.write("a", boat(1, 0));
    elsewhere.write("b", boat(1, 9));
    let [a, b] = ["a", "b"].map(|name| elsewhere.path(name).display().to_string());
    assert_eq!(butai(&scratch, &["diff", "--exit-code", "--files", &a, &b]).status, 1);
    assert_eq!(butai(&scratch, &["-C", ".", "diff", "--exit-code", "--files", &a, &b]).status, 0);
}

#[test]
fn a_component_that_takes_the_id_of_another_is_one_change() {
    let new = file(&[
        node(10, "Boat", 0, &[], &[12]),
        object(65, "BoxCollider", 12, "m_GameObject: {fileID: 10}\nm_Size: 2"),
    ]);
    assert_snapshot!(loose(&boat(1, 0), &new, &[]), @"
    b
      ~ Boat: BoxCollider.type Rigidbody → BoxCollider

    1 change in 1 file
    ");
}

#[test]
fn a_native_address_is_told_as_one() {
    let meta = |importer: &str| format!("{}{importer}", butai_testkit::yaml::meta(1));
    let with = |record: &str| meta(&format!("DefaultImporter:\n  userData: {record}\n"));
    assert_snapshot!(loose(&with("butai/1;address=hero"), &with("butai/1;address=old%20hero;profile=debug"), &[]), @"
    b
      ~ address hero → old hero
      + profiles added debug

    2 changes in 1 file
    ");
    assert!(loose(&meta(""), &with("butai/1;address=hero"), &[]).contains("+ address added hero\n\n1 change"));
    assert!(loose(&with("butai/1;address=hero"), &with(""), &[]).contains("- address removed hero\n\n1 change"));
    assert!(loose(&with("butai/1;address=a"), &with("butai/1;address=b;later=1"), &[]).contains("later=1"));
}

#[test]
fn files_that_only_moved_with_their_folder_are_counted() {
    let scratch = harbour();
    for (number, name) in [(3, "a.txt"), (4, "Deep/b.txt"), (5, "edited.txt")] {
        scratch.asset(&format!("Assets/Old/{name}"), number, name);
    }
    butai(&scratch, &["sync"]).ok();
    scratch.commit("More");
    butai(&scratch, &["mv", "Assets/Old", "Assets/New"]).ok();
    scratch.write("Assets/New/edited.txt", "other");
    for flags in [&["diff"][..], &["diff", "--markdown"]] {
        let told = butai(&scratch, flags).stdout;
        assert!(told.contains("with 3 assets in it") && told.contains("Assets/New/edited.txt"), "{told}");
        assert!(!told.contains("a.txt") && !told.contains("Deep"), "{told}");
    }
    for flag in ["--json", "--all"] {
        assert!(butai(&scratch, &["diff", flag]).stdout.contains("Assets/New/Deep/b.txt"));
    }
}

/// A tilemap whose cells are each an x, and positions in `tiles` and in a table of white and red.
fn tilemap(cells: &[[usize; 3]], tiles: &[u32]) -> String {
    let mut body = "m_GameObject: {fileID: 10}\nm_Tiles:\n".to_owned();
    for [x, tile, color] in cells {
        body += &format!("- first: {{x: {x}, y: -1, z: 0}}\n  second:\n    m_TileIndex: {tile}\n");
        body += &format!("    m_TileColorIndex: {color}\n");
    }
    let uses = |part: usize, at| cells.iter().filter(|cell| cell[part] == at).count();
    body += "m_TileAssetArray:\n";
    for (at, &tile) in tiles.iter().enumerate() {
        let guid = butai_testkit::yaml::guid(tile);
        body += &format!("- m_RefCount: {}\n  m_Data: {{fileID: 11400000, guid: {guid}, type: 2}}\n", uses(1, at));
    }
    body += "m_TileColorArray:\n";
    for (at, color) in ["{r: 1, g: 1, b: 1}", "{r: 1, g: 0, b: 0}"].into_iter().enumerate() {
        body += &format!("- m_RefCount: {}\n  m_Data: {color}\n", uses(2, at));
    }
    file(&[node(10, "Ground", 0, &[], &[12]), object(1839735485, "Tilemap", 12, &body)])
}

#[test]
fn a_tilemap_is_told_cell_by_cell() {
    let scratch = harbour();
    for (number, name) in [(3, "Grass"), (4, "Sand")] {
        let tile = file(&[object(114, "MonoBehaviour", 11400000, &format!("m_Name: {name}"))]);
        scratch.asset(&format!("Assets/{name}.asset"), number, tile);
    }
    scratch.write(SCENE, tilemap(&[[0, 0, 0], [1, 0, 0], [2, 1, 0], [3, 1, 0]], &[3, 4]));
    scratch.commit("Paint");
    // The table is in another order, so cell 1 keeps its index and cell 2 its tile.
    scratch.write(SCENE, tilemap(&[[1, 0, 0], [2, 0, 0], [3, 0, 1], [4, 1, 0]], &[4, 3]));
    let told = butai(&scratch, &["diff"]).stdout;
    assert_snapshot!(told.split_once("  save noise: bookkeeping").unwrap().0, @"
    Assets/Main.unity
      Ground
        - Tilemap.m_Tiles[0, -1] erased Grass
        ~ Tilemap.m_Tiles[1, -1] Grass → Sand
        ~ Tilemap.m_Tiles[3, -1].color {r: 1, g: 1, b: 1} → {r: 1, g: 0, b: 0}
        + Tilemap.m_Tiles[4, -1] painted Grass
    ");
}
