//! `butai render`, and the pictures of `diff --html`.

use base64::prelude::{BASE64_STANDARD, Engine};
use butai_testkit::Scratch;
use image::RgbaImage;
use insta::assert_snapshot;

use crate::run::{Run, butai, command};

const SCENE: &str = "Assets/Scenes/Harbour.unity";

fn picture(scratch: &Scratch, path: &str) -> RgbaImage {
    image::open(scratch.path(path)).unwrap().into()
}

/// Runs a command on a computer whose Vulkan has no driver.
fn without_adapter(scratch: &Scratch, args: &[&str]) -> Run {
    let none = scratch.path("no-driver.json");
    let variables = [("VK_DRIVER_FILES", &none), ("VK_ICD_FILENAMES", &none)];
    Run::of(command(scratch, args).env("WGPU_BACKEND", "vulkan").envs(variables))
}

fn pictures_in(page: &str) -> Vec<RgbaImage> {
    let encoded = page.split("data:image/png;base64,").skip(1).filter_map(|rest| rest.split('"').next());
    encoded.map(|it| image::load_from_memory(&BASE64_STANDARD.decode(it).unwrap()).unwrap().into()).collect()
}

#[test]
fn draws_through_the_camera_or_frames_an_object() {
    let scratch = Scratch::sample();
    assert_snapshot!(butai(&scratch, &["render", "harbour", "-o", "a.png", "--size", "160x90"]), @"a.png: 160 × 90, through Main Camera");
    let whole = picture(&scratch, "a.png");
    assert_eq!((whole.dimensions(), whole[(1, 1)].0), ((160, 90), [69, 54, 95, 255]));

    let framed = ["--frame", "Town/Dock/FestivalBoat", "--from", "-20,10", "--background", "none", "--json"];
    let run = butai(&scratch, &[&["render", "harbour", "-o", "b.png", "--size", "64x64"], &framed[..]].concat()).ok();
    assert_snapshot!(run, @r#"{"path":"b.png","width":64,"height":64,"camera":null,"empty":false,"blank":null,"warnings":[]}"#);
    let is_red = |pixel: &&image::Rgba<u8>| pixel[0] / 2 > pixel[1].max(pixel[2]);
    assert!(picture(&scratch, "b.png").pixels().filter(is_red).count() > 200);
}

#[test]
fn says_what_is_missing_and_refuses_what_it_cannot_do() {
    let scratch = Scratch::sample();
    std::fs::write(scratch.path("Assets/Models/Boat.fbx"), "").unwrap();
    let runs = [
        &["boat", "-o", "a.png", "--size", "8x8"][..],
        &["harbour", "-o", "b.jpg"],
        &["harbour", "-o", "b.png", "--camera", "Player"],
        &["harbour", "-o", "b.png", "--size", "9000x2"],
        &["Assets/Audio/Bell.wav", "-o", "b.png"],
    ];
    let runs = runs.map(|args| butai(&scratch, &[&["render"], args].concat()).to_string());
    assert_snapshot!(runs.concat(), @"
    a.png: 8 × 8
    [stderr]
    warning: Assets/Models/Boat.fbx: the file is empty; `Boat/Model` needs it
      hint: restore it, or export it again
    [stderr]
    error: b.jpg: only PNG files are written
     hint: end the name with .png
    [exit 2]
    [stderr]
    error: `Player` has no camera
     hint: name one of: Main Camera
    [exit 1]
    [stderr]
    error: a picture cannot be 9000 × 2 pixels: each side is from 1 to 8192
    [exit 2]
    [stderr]
    error: Assets/Audio/Bell.wav: this kind of file cannot be drawn
     hint: name a scene, a prefab, an FBX, glTF or OBJ model, a material or an effect
    [exit 2]
    ");
    assert!(!scratch.path("b.png").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_it_says_what_to_install_and_the_rest_works() {
    let scratch = Scratch::sample();
    assert_snapshot!(without_adapter(&scratch, &["render", "harbour", "-o", "a.png"]), @"
    [stderr]
    error: there is no graphics adapter to draw with
     hint: install a Vulkan driver; on Debian or Ubuntu, `apt install mesa-vulkan-drivers libvulkan1` needs no GPU
    [exit 2]
    ");
    scratch.write("Edited.unity", scratch.read(SCENE).replace("m_Name: Street", "m_Name: Lane"));
    let diff = without_adapter(&scratch, &["diff", "--files", SCENE, "Edited.unity", "--html", "page.html"]).ok();
    assert!(diff.stderr.contains("the page lacks pictures") && scratch.read("page.html").contains("Lane"), "{diff}");
    let tour = without_adapter(&scratch, &["demo", "tour"]).ok();
    assert!(tour.stderr.contains("mesa-vulkan-drivers") && tour.stdout.contains("Try your own project"), "{tour}");
}

#[test]
fn a_diff_s_page_shows_both_sides_with_the_changes_outlined() {
    let scratch = Scratch::unity();
    let cube = |id: i64, name, x: i32| {
        let owner = format!("m_GameObject: {{fileID: {id}}}");
        let mesh = "m_Mesh: {fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}";
        butai_testkit::yaml::node(id, name, 0, &[], &[id + 2, id + 3])
            .replace("Position: {x: 0", &format!("Position: {{x: {x}"))
            + &butai_testkit::yaml::object(33, "MeshFilter", id + 2, &format!("{owner}\n{mesh}"))
            + &butai_testkit::yaml::object(23, "MeshRenderer", id + 3, &owner)
    };
    let write = |cubes: &[String]| scratch.asset("Assets/Yard.unity", 1, butai_testkit::yaml::file(cubes));
    write(&[cube(10, "Kept", 0), cube(20, "Moved", 2), cube(30, "Gone", 4)]);
    scratch.git(&["init", "--quiet"]);
    scratch.commit("A yard");
    write(&[cube(10, "Kept", 0), cube(20, "Moved", -2), cube(40, "New", 6)]);

    butai(&scratch, &["diff", "--html", "page.html"]).ok();
    // The mean column of the outline in each of the legend's colours: added, removed and changed.
    let outlines = |picture: &RgbaImage| {
        [[0x2e, 0xe0, 0x6a], [0xff, 0x3b, 0x30], [0xff, 0xc4, 0x00]].map(|color: [u8; 3]| {
            let is_it = |pixel: &image::Rgba<u8>| pixel.0.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 16);
            let columns: Vec<_> = picture.enumerate_pixels().filter(|it| is_it(it.2)).map(|it| it.0).collect();
            columns.iter().sum::<u32>().checked_div(columns.len() as u32)
        })
    };
    let seen: Vec<_> = pictures_in(&scratch.read("page.html")).iter().map(outlines).collect();
    let [[None, Some(gone), Some(before)], [Some(new), None, Some(after)]] = seen[..] else { panic!("{seen:?}") };
    assert!([after, before, gone, new].is_sorted() || [new, gone, before, after].is_sorted(), "{seen:?}");

    butai(&scratch, &["diff", "--html", "plain.html", "--no-pictures"]).ok();
    assert!(pictures_in(&scratch.read("plain.html")).is_empty());
}
