//! Selecting several nodes, copying them, and the gizmos.

use butai_editor::Start;
use butai_editor::egui::{Event, Key, Modifiers, vec2};
use butai_project::{InitOptions, Project};
use butai_review::assets::{self, Blank};
use butai_review::draft::{Action, Draft, Slot};
use butai_scene::Scene;
use butai_testkit::Scratch;
use butai_unity::objects::Preset;
use glam::{Mat4, Quat, Vec3};

use crate::driver::{Driver, node, project, saved, value};

pub const YARD: &str = "Assets/Yard.unity";
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// A native project with a scene that has these nodes, besides its camera and sun. The camera looks along z.
pub fn yard(nodes: &[(Preset, [f32; 3])]) -> Scratch {
    let scratch = Scratch::empty();
    let mut options = butai_project::Options::default();
    options.cache = None;
    Project::init(scratch.root(), &InitOptions::default(), options).unwrap();
    assets::create(&project(&scratch), Blank::Scene, YARD).unwrap().0.write(&project(&scratch)).unwrap();
    let project = project(&scratch);
    let mut draft = Draft::open(project.find(YARD).unwrap()).unwrap();
    for &(preset, at) in nodes {
        draft.apply(&project, &Action::Create(preset, Slot::default(), Some(at.into()))).unwrap();
    }
    draft.save(&project).unwrap();
    scratch
}

pub fn open(scratch: &Scratch) -> Driver {
    Driver::open(scratch, Start::Asset(YARD.into()))
}

fn pair() -> Scratch {
    yard(&[(Preset::Cube, [-2.0, 1.0, 0.0]), (Preset::Sphere, [2.0, 1.0, 0.0])])
}

fn save(editor: &mut Driver, scratch: &Scratch) -> Scene {
    editor.command(Key::S);
    saved(scratch, YARD)
}

fn position(scene: &Scene, path: &str) -> Vec3 {
    Mat4::from(node(scene, path).world_matrix()).w_axis.truncate()
}

fn names(scene: &Scene) -> Vec<String> {
    scene.nodes().skip(2).map(|node| node.path()).collect()
}

#[test]
fn a_box_selects_what_is_duplicated_grouped_and_undone() {
    let scratch = pair();
    let (before, mut editor) = (scratch.read(YARD), open(&scratch));
    let view = editor.place("Viewport");
    editor.drag(view.center() - vec2(200.0, 30.0), view.center() + vec2(200.0, 30.0));
    editor.screenshot("box");
    editor.command(Key::D);
    editor.keys(CTRL_SHIFT, Key::G);
    let scene = save(&mut editor, &scratch);
    assert_eq!(names(&scene), ["Cube", "Sphere", "Group", "Group/Cube (1)", "Group/Sphere (1)"]);
    assert_eq!(position(&scene, "Group/Sphere (1)"), Vec3::new(2.0, 1.0, 0.0));
    (0..2).for_each(|_| editor.command(Key::Z));
    editor.command(Key::S);
    assert_eq!(scratch.read(YARD), before);
}

#[test]
fn the_hierarchy_selects_several_and_drags_and_deletes_them_together() {
    let scratch = yard(&[Preset::Cube, Preset::Sphere, Preset::Quad, Preset::Empty].map(|it| (it, [0.0; 3])));
    let mut editor = open(&scratch);
    editor.click("Cube");
    editor.holding(Modifiers::SHIFT, |editor| editor.click("Quad"));
    editor.holding(Modifiers::COMMAND, |editor| editor.click("Sphere"));
    editor.drag(editor.place("Cube").center(), editor.place("GameObject").center());
    assert_eq!(names(&save(&mut editor, &scratch)), ["Sphere", "GameObject", "GameObject/Cube", "GameObject/Quad"]);
    editor.keys(Modifiers::ALT.plus(Modifiers::SHIFT), Key::A);
    assert!(!node(&save(&mut editor, &scratch), "GameObject/Quad").is_active());
    editor.context("Quad", &["Delete"]);
    assert_eq!(names(&save(&mut editor, &scratch)), ["Sphere", "GameObject"]);
    editor.command(Key::A);
    editor.key(Key::Delete);
    assert_eq!(save(&mut editor, &scratch).nodes().len(), 0);
}

#[test]
fn nodes_are_cut_and_pasted_also_into_another_file() {
    let scratch = pair();
    let mut editor = open(&scratch);
    editor.click("Cube");
    editor.send(Event::Cut);
    editor.click("Sphere");
    editor.keys(CTRL_SHIFT, Key::V);
    let scene = save(&mut editor, &scratch);
    assert_eq!(
        (names(&scene), position(&scene, "Sphere/Cube")),
        (vec!["Sphere".into(), "Sphere/Cube".into()], Vec3::new(-2.0, 1.0, 0.0))
    );

    editor.click("Sphere");
    editor.send(Event::Copy);
    editor.command(Key::N);
    editor.answer("Other");
    editor.send(Event::Paste("Sphere".into()));
    editor.command(Key::V);
    editor.command(Key::S);
    assert_eq!(
        names(&saved(&scratch, "Assets/Other.unity")),
        ["Sphere", "Sphere/Cube", "Sphere (1)", "Sphere (1)/Cube"]
    );
}

#[test]
fn the_gizmos_turn_and_scale_in_steps_and_in_either_space() {
    let scratch = pair();
    let mut editor = open(&scratch);
    editor.click("Cube");
    editor.key(Key::E);
    editor.screenshot("rotate");
    editor.holding(Modifiers::COMMAND, |editor| editor.pull("Rotate about z", vec2(50.0, 10.0)));
    let turned = Quat::from(node(&save(&mut editor, &scratch), "Cube").local_transform().rotation);
    let (axis, angle) = turned.to_axis_angle();
    assert!(
        axis.z.abs() > 0.999 && angle > 0.2 && (angle.to_degrees() / 15.0 + 0.001).fract() < 0.002,
        "{axis} {angle}"
    );

    editor.key(Key::W);
    editor.key(Key::X);
    editor.pull("Move along x", vec2(60.0, 0.0));
    let moved = position(&save(&mut editor, &scratch), "Cube") - Vec3::new(-2.0, 1.0, 0.0);
    assert!(moved.length() > 0.2 && moved.normalize().dot(turned * Vec3::X).abs() > 0.999, "{moved}");
    editor.key(Key::X);
    editor.clicks(&["Snap off", "Snap"]);
    editor.key(Key::Escape);
    editor.pull("Move along x", vec2(47.0, 0.0));
    assert_eq!(position(&save(&mut editor, &scratch), "Cube").x % 0.25, 0.0, "it lands on the grid");

    editor.click("Sphere");
    editor.key(Key::R);
    editor.screenshot("scale");
    editor.pull("Scale along y", vec2(0.0, -84.0));
    editor.pull("Scale evenly", vec2(42.0, 0.0));
    let scale = Vec3::from(node(&save(&mut editor, &scratch), "Sphere").local_transform().scale);
    assert!(scale.x == 1.5 && scale.z == 1.5 && (2.8..3.2).contains(&scale.y), "{scale}");
}

#[test]
fn several_nodes_turn_around_their_middle_or_each_around_itself() {
    let scratch = pair();
    let mut editor = open(&scratch);
    editor.click("Cube");
    editor.holding(Modifiers::COMMAND, |editor| editor.click("Sphere"));
    editor.key(Key::E);
    editor.pull("Rotate about z", vec2(50.0, 10.0));
    let scene = save(&mut editor, &scratch);
    let (cube, sphere) = (position(&scene, "Cube"), position(&scene, "Sphere"));
    let turn = Quat::from(node(&scene, "Sphere").local_transform().rotation);
    assert!(
        (cube + sphere).abs_diff_eq(Vec3::Y * 2.0, 1e-4)
            && (sphere - cube).abs_diff_eq(turn * Vec3::X * 4.0, 1e-4)
            && sphere.y != 1.0
    );
    editor.key(Key::Z);
    editor.pull("Rotate about z", vec2(50.0, 10.0));
    let after = save(&mut editor, &scratch);
    assert!(position(&after, "Cube") == cube && Quat::from(node(&after, "Sphere").local_transform().rotation) != turn);
}

#[test]
fn nodes_and_prefabs_are_dropped_onto_what_is_under_the_pointer() {
    let scratch = yard(&[(Preset::Plane, [0.0, -1.5, 0.0]), (Preset::Cube, [0.0, 1.0, 0.0])]);
    let mut editor = open(&scratch);
    editor.click("Cube");
    editor.pull("Move onto a surface", vec2(60.0, 90.0));
    let cube = position(&save(&mut editor, &scratch), "Cube");
    assert!((cube.y + 1.0).abs() < 0.006 && cube.x > 0.5, "it stands on the plane: {cube}");

    editor.context("Cube", &["Make prefab…"]);
    editor.answer("Block");
    editor.command(Key::Num1);
    editor.drag(editor.place("Block.prefab").center(), editor.place("Viewport").center() + vec2(-80.0, 90.0));
    let block = position(&save(&mut editor, &scratch), "Block");
    assert!((block.y + 1.0).abs() < 0.006 && block.x < -0.5, "{block}");
}

#[test]
fn a_camera_is_aligned_with_the_view() {
    let scratch = pair();
    let mut editor = open(&scratch);
    let corner = editor.place("Viewport").left_bottom() + vec2(20.0, -20.0);
    editor.holding(Modifiers::ALT, |editor| editor.drag(corner, corner + vec2(100.0, 60.0)));
    editor.keys(CTRL_SHIFT, Key::N);
    editor.click("Main Camera");
    editor.keys(CTRL_SHIFT, Key::F);
    editor.click("Cube");
    editor.keys(Modifiers::COMMAND.plus(Modifiers::ALT), Key::F);
    let scene = save(&mut editor, &scratch);
    let (eye, target) = (Mat4::from(node(&scene, "Main Camera").world_matrix()), position(&scene, "GameObject"));
    assert!(
        eye.z_axis.truncate().dot((target - eye.w_axis.truncate()).normalize()) > 0.9999 && eye.z_axis.x.abs() > 0.3
    );
    assert!(eye.x_axis.y.abs() < 1e-4 && eye.y_axis.y > 0.5 && position(&scene, "Cube").abs_diff_eq(target, 1e-4));
}

#[test]
fn colliders_and_the_reach_of_lights_and_cameras_are_drawn() {
    let scratch = yard(&[
        (Preset::Capsule, [-2.0, 1.0, 0.0]),
        (Preset::SpotLight, [1.0, 3.0, 0.0]),
        (Preset::Camera, [3.0, 1.0, -2.0]),
    ]);
    let mut editor = open(&scratch);
    editor.key(Key::Q);
    for (name, color) in [
        ("Capsule", [0x7f, 0xd6, 0x8a]),
        ("Icon of Spot Light", [0xff, 0xb8, 0x4d]),
        ("Icon of Camera", [0xdf, 0xe2, 0xe8]),
    ] {
        editor.keys(Modifiers::SHIFT, Key::D);
        let before = editor.count_in_viewport(color);
        editor.click(name);
        editor.screenshot(name);
        assert!(editor.count_in_viewport(color) > before + 40, "{name}");
        assert!(editor.has("Tab Yard.unity"), "showing the values of {name} changes none");
    }
}

#[test]
fn an_element_on_a_screen_canvas_is_picked_and_moved() {
    let scratch = yard(&[(Preset::Cube, [0.0; 3]), (Preset::Empty, [0.0; 3])]);
    let project = project(&scratch);
    let mut batch = butai_review::batch::Batch::new(&project);
    batch.add_component(YARD, Some("GameObject"), "Canvas").unwrap();
    batch.set(YARD, "GameObject:Canvas", "m_RenderMode", "0", &Default::default()).unwrap();
    batch
        .add_object(YARD, butai_review::batch::Placement { parent: Some("GameObject"), before: None }, "Badge")
        .unwrap();
    batch.add_component(YARD, Some("GameObject/Badge"), "Image").unwrap();
    batch.finish().unwrap().write().unwrap();

    let mut editor = open(&scratch);
    editor.click("UI");
    editor.click_at(editor.place("Viewport").center());
    editor.screenshot("interface");
    assert!(editor.has("Line Image"));
    editor.pull("Move along x", vec2(40.0, 0.0));
    let scene = save(&mut editor, &scratch);
    let at = |axis| {
        value(&scene, "GameObject/Badge:RectTransform", &format!("m_AnchoredPosition.{axis}")).parse::<f32>().unwrap()
    };
    assert!(at("x") > 5.0 && at("y") == 0.0);
    editor.clicks(&["GameObject", "Object", "Add component…"]);
    editor.answer("VerticalLayoutGroup");
    editor.click("Badge");
    editor.pull("Move along x", vec2(40.0, 0.0));
    assert!(editor.says("a layout decides where"));
    editor.click("UI");
    assert!(editor.has("Icon of Sun"), "the scene is back");
}
