//! Canvases, images, masks and text.

use butai_scene::Space;
use butai_testkit::ui::{Element, Ui};

use crate::set::*;

const SPRITE: i64 = 21300000;

fn image<'a>(element: &'a mut Element, color: Rgb, more: &str) -> &'a mut Element {
    element.with("Image", &format!("m_Color: {}; {more}", written(color, 1.0)))
}

/// A canvas in the world that fills the picture, and has one pixel of a sprite in each unit.
fn canvas() -> Ui {
    let mut ui = Ui::default();
    let root = ui.add("C").at([0.0; 2], [8.0; 2]).with("Canvas", "m_RenderMode: 2");
    root.with("CanvasScaler", "m_ReferencePixelsPerUnit: 1");
    ui
}

fn show(mut set: Set, ui: &Ui) -> (Set, Shown) {
    set.loose.extend(ui.objects());
    let shown = set.show();
    (set, shown)
}

fn share_of(shown: &mut Shown, color: Rgb) -> f32 {
    let picture = shown.picture();
    picture.pixels().chunks(4).filter(|it| is_near([it[0], it[1], it[2]], color)).count() as f32 / 4096.0
}

#[test]
fn later_elements_lie_on_top_unless_a_canvas_sorts_them() {
    let (mut set, mut ui) = (Set::new(), canvas());
    let raised = ui.add("C/Raised").at([2.0, 2.0], [2.0; 2]).with("Canvas", "m_OverrideSorting: 1; m_SortingOrder: 1");
    image(raised, BLUE, "");
    image(ui.add("C/Back").at([0.0; 2], [6.0; 2]), RED, "");
    image(ui.add("C/Front").at([-2.0, 2.0], [2.0; 2]), GREEN, "");
    image(ui.add("C/Off").off().at([0.0; 2], [8.0; 2]), WHITE, "");
    set.loose.extend(ui.objects());
    for space in [Space::UNITY, Space::BLENDER] {
        let mut shown = set.show_in(space);
        shown.expect([([2.0, 2.0], BLUE), ([-2.0, 2.0], GREEN), ([0.0, 0.0], RED), ([3.5, 0.0], BLACK)]);
        assert_eq!(shown.picked([-2.0, 2.0]), "Front");
    }
}

#[test]
fn an_opaque_plate_behind_a_canvas_hides_nothing_on_it() {
    let (mut set, mut ui) = (Set::new(), canvas());
    let plate = set.unlit(RED);
    image(ui.add("C/Button").at([0.0; 2], [2.0; 2]), GREEN, "");
    image(ui.add("C/Plate").at([0.0; 2], [6.0; 2]), WHITE, &format!("m_Material: {plate}"));
    set.loose.extend(ui.objects());
    set.loose[2] = set.loose[2].replace("Position: {x: 0, y: 0, z: 0}", "Position: {x: 0, y: 0, z: 1}");
    set.show().expect([([0.0, 0.0], GREEN), ([2.0, 0.0], RED)]);
}

#[test]
fn images_are_simple_sliced_tiled_or_filled() {
    let (mut set, mut ui) = (Set::new(), canvas());
    let bar = set.image(SPRITE, 4, &[RED, GREEN, BLUE, WHITE].map(opaque), "spriteBorder: {x: 1, y: 0, z: 1, w: 0}");
    let kinds = [
        ("m_Type: 0", [RED, RED, GREEN, GREEN, BLUE, BLUE, WHITE, WHITE]),
        ("m_Type: 0; m_PreserveAspect: 1", [BLACK, BLACK, RED, GREEN, BLUE, WHITE, BLACK, BLACK]),
        ("m_Type: 1", [RED, GREEN, GREEN, GREEN, BLUE, BLUE, BLUE, WHITE]),
        ("m_Type: 2", [RED, GREEN, BLUE, GREEN, BLUE, GREEN, BLUE, WHITE]),
        ("m_Type: 3; m_FillMethod: 0; m_FillAmount: 0.5", [RED, RED, GREEN, GREEN, BLACK, BLACK, BLACK, BLACK]),
    ];
    for (at, (fields, _)) in kinds.iter().enumerate() {
        image(
            ui.add(&format!("C/{at}")).at([0.0, at as f32 - 3.5], [8.0, 1.0]),
            WHITE,
            &format!("m_Sprite: {bar}; {fields}"),
        );
    }
    let part =
        format!("m_Texture: {}; m_UVRect: {{x: 0.5, y: 0, width: 0.5, height: 1}}", bar.replace("21300000", "2800000"));
    ui.add("C/Raw").at([0.0, 3.5], [8.0, 1.0]).with("RawImage", &part);
    let (_set, mut shown) = show(set, &ui);
    for (row, (_, colors)) in kinds.into_iter().enumerate() {
        shown.expect(std::array::from_fn::<_, 8, _>(|at| ([at as f32 - 3.5, row as f32 - 3.5], colors[at])));
    }
    shown.expect([([-2.0, 3.5], BLUE), ([2.0, 3.5], WHITE)]);
}

#[test]
fn a_radial_fill_sweeps_from_its_origin() {
    let (mut set, mut ui) = (Set::new(), canvas());
    let white = set.image(SPRITE, 1, &[opaque(WHITE)], "spriteMode: 1");
    let fields = format!("m_Sprite: {white}; m_Type: 3; m_FillMethod: 4; m_FillOrigin: 2; m_FillAmount: 0.375");
    image(ui.add("C/Clock").at([0.0; 2], [8.0; 2]), RED, &fields);
    let (_set, mut shown) = show(set, &ui);
    shown.expect([([2.0, 2.0], RED), ([3.0, -1.0], RED), ([1.0, -3.0], BLACK), ([-2.0, 2.0], BLACK)]);
}

#[test]
fn masks_cut_and_groups_fade() {
    let mut ui = canvas();
    ui.add("C/Rect").at([-2.0, 2.0], [2.0; 2]).with("RectMask2D", "");
    image(ui.add("C/Rect/Wide").at([0.0; 2], [4.0; 2]), RED, "");
    image(ui.add("C/Mask").at([2.0, 2.0], [2.0; 2]), BLUE, "").with("Mask", "m_ShowMaskGraphic: 0");
    image(ui.add("C/Mask/Aside").at([1.0, 0.0], [2.0; 2]), GREEN, "");
    ui.add("C/Faded").at([0.0, -2.0], [2.0; 2]).with("CanvasGroup", "m_Alpha: 0.25");
    image(ui.add("C/Faded/White").at([0.0; 2], [2.0; 2]), WHITE, "");
    let (_set, mut shown) = show(Set::new(), &ui);
    shown.expect([([-2.0, 2.0], RED), ([-3.5, 2.0], BLACK), ([0.0, -2.0], [137; 3])]);
    shown.expect([([2.5, 2.0], GREEN), ([3.5, 2.0], BLACK), ([1.5, 2.0], BLACK)]);
}

#[test]
fn a_screen_canvas_covers_what_a_camera_sees() {
    for mode in ["m_RenderMode: 0", "m_RenderMode: 1; m_Camera: {fileID: 102}; m_PlaneDistance: 2"] {
        let (mut set, mut ui) = (Set::new(), Ui::default());
        ui.add("Eye").with("Camera", "field of view: 60; near clip plane: 0.1; far clip plane: 50");
        ui.add("C").with("Canvas", mode);
        image(ui.add("C/Left").anchored([0.0, 0.5], [0.5, 1.0]), RED, "");
        set.loose.extend(ui.objects());
        let mut shown = set.show();
        shown.view = shown.stage.camera_view(shown.id("Eye"), 1.0).unwrap();
        shown.expect([([-3.8, 3.8], RED), ([-0.3, 0.3], RED), ([0.3, 0.3], BLACK), ([-0.3, -0.3], BLACK)]);
    }
}

#[test]
fn each_sort_of_text_is_drawn_in_its_colour() {
    let red = written(RED, 1.0);
    for (class, fields) in [
        ("Text", format!("m_Text: H; m_Color: {red}; m_FontData: {{m_FontSize: 6, m_FontStyle: 1}}")),
        ("TextMeshProUGUI", "m_text: <color=red><b>語; m_fontSize: 6".into()),
        ("TextMeshPro", format!("m_text: H; m_fontColor: {red}; m_fontSize: 60; m_fontStyle: 1")),
    ] {
        let mut ui = canvas();
        let label = ui.add("C/Label").at([0.0; 2], [8.0; 2]).with(class, &fields);
        if class == "TextMeshPro" {
            label.with("MeshRenderer", "m_Enabled: 1");
        }
        let (_set, mut shown) = show(Set::new(), &ui);
        let share = share_of(&mut shown, RED);
        assert!((0.03..0.4).contains(&share) && shown.problems().is_empty(), "{class}: {share} {:?}", shown.problems());
        shown.expect([([3.5, -3.5], BLACK)]);
    }
}

#[test]
fn a_prefab_needs_no_canvas_nor_to_be_active_and_an_absent_sprite_has_a_stand_in() {
    let (mut set, mut ui) = (Set::new(), Ui::default());
    let absent = butai_testkit::yaml::external(77, SPRITE);
    image(ui.add("Button").off().at([0.0; 2], [160.0, 40.0]), RED, &format!("m_Sprite: {absent}"));
    set.asset("Button.prefab", 0, ui.text());
    let mut shown = Shown::new(open(&set.project.root(), Space::UNITY), "Assets/Button.prefab");
    shown.view = shown.stage.default_view(1.0);
    let [middle, above] = shown.colors([[0.0, 0.0], [0.0, 3.0]]);
    assert!(middle[0] > 100 && middle[1] == 0 && above == BLACK, "{middle:?} {above:?}");
    assert!(shown.problems()[0].contains("is missing; `Button` needs it"), "{:?}", shown.problems());
}

#[test]
fn a_blank_picture_has_a_reason() {
    let reason = |build: &dyn Fn(&mut Ui)| {
        let mut ui = canvas();
        build(&mut ui);
        let (_set, mut shown) = show(Set::new(), &ui);
        let picture = shown.picture();
        shown.stage.why_blank(&picture, &shown.view, &shown.settings).unwrap_or_default()
    };
    assert!(reason(&|_| {}).starts_with("it has no mesh"));
    assert!(reason(&|ui| _ = image(ui.add("C/A").off().at([0.0; 2], [2.0; 2]), RED, "")).contains("switched off"));
    assert!(reason(&|ui| _ = image(ui.add("C/A").at([50.0; 2], [2.0; 2]), RED, "")).contains("out of sight"));
    assert!(reason(&|ui| _ = image(ui.add("C/A").at([0.0; 2], [9.0; 2]), RED, "")).contains("one colour"));
    assert_eq!(reason(&|ui| _ = image(ui.add("C/A").at([0.0; 2], [2.0; 2]), RED, "")), "");
}

#[test]
fn an_interface_of_too_many_tiles_is_cut_short_with_a_warning() {
    let (mut set, mut ui) = (Set::new(), canvas());
    let dot = set.image(SPRITE, 1, &[opaque(WHITE)], "spriteMode: 1");
    for at in 0..300 {
        image(ui.add(&format!("C/{at}")).at([0.0; 2], [900.0; 2]), RED, &format!("m_Sprite: {dot}; m_Type: 2"));
    }
    let (_set, shown) = show(set, &ui);
    assert!(shown.problems()[0].starts_with("the interface has too many tiles"), "{:?}", shown.problems());
}
