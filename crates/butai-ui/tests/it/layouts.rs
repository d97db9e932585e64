//! Anchors, canvases, groups and fitters.

use butai_testkit::ui::Ui;

use crate::{laid_out, resolved};

/// The left and the top within the parent, then the width and the height.
fn rects<const N: usize>(ui: &Ui, name: &str, paths: [&str; N]) -> [[f32; 4]; N] {
    let resolved = resolved(ui, name);
    let layout = laid_out(&resolved, [1600.0, 900.0]);
    paths.map(|path| {
        let node = resolved.scene().find(path).unwrap().node().unwrap();
        let own = layout.get(node.position()).unwrap();
        let outer = node.parent().map(|parent| layout.get(parent.position()).unwrap().rect);
        let low = outer.map(|outer| own.matrix.w_axis.truncate().truncate() + own.rect.min - outer.min);
        let [left, top] =
            outer.zip(low).map_or([0.0; 2], |(outer, low)| [low.x, outer.size.y - low.y - own.rect.size.y]);
        [left, top, own.rect.size.x, own.rect.size.y].map(|it| (it * 100.0).round() / 100.0 + 0.0)
    })
}

fn group(controls: u8, expands: u8, more: &str) -> String {
    format!(
        "m_ChildControlWidth: {controls}; m_ChildControlHeight: {controls}; m_ChildForceExpandWidth: {expands}; \
         m_ChildForceExpandHeight: {expands}; {more}"
    )
}

#[test]
fn anchors_and_pivots_place_a_rectangle_in_its_parent() {
    let mut ui = Ui::default();
    ui.add("Root").at([0.0; 2], [400.0, 200.0]);
    ui.add("Root/Middle").at([10.0, 20.0], [100.0, 50.0]);
    ui.add("Root/Inset").anchored([0.0; 2], [1.0; 2]).at([0.0; 2], [-20.0, -40.0]);
    ui.add("Root/Corner").anchored([1.0; 2], [1.0; 2]).set("m_Pivot", [1.0; 2]).at([-5.0, -5.0], [30.0, 30.0]);
    ui.add("Root/Half").anchored([0.5, 0.0], [1.0, 0.25]).set("m_Pivot", [0.0; 2]);
    assert_eq!(
        rects(&ui, "A.prefab", ["Root/Middle", "Root/Inset", "Root/Corner", "Root/Half"]),
        [[160.0, 55.0, 100.0, 50.0], [10.0, 20.0, 380.0, 160.0], [365.0, 5.0, 30.0, 30.0], [200.0, 150.0, 200.0, 50.0]]
    );
}

#[test]
fn a_scaler_sizes_a_screen_canvas() {
    let scaled = "m_UiScaleMode: 1; m_ReferenceResolution: {x: 800, y: 900}";
    for (mode, scaler, size) in [
        (0, "m_ScaleFactor: 2", [800.0, 450.0]),
        (0, &format!("{scaled}; m_MatchWidthOrHeight: 0"), [800.0, 450.0]),
        (1, &format!("{scaled}; m_MatchWidthOrHeight: 1"), [1600.0, 900.0]),
        (0, &format!("{scaled}; m_MatchWidthOrHeight: 0.5"), [1131.37, 636.4]),
        (0, &format!("{scaled}; m_ScreenMatchMode: 1"), [1600.0, 900.0]),
        (0, &format!("{scaled}; m_ScreenMatchMode: 2"), [800.0, 450.0]),
        (2, scaled, [30.0, 20.0]),
    ] {
        let mut ui = Ui::default();
        let canvas = ui.add("Canvas").at([0.0; 2], [30.0, 20.0]).with("Canvas", &format!("m_RenderMode: {mode}"));
        canvas.with("CanvasScaler", scaler);
        assert_eq!(rects(&ui, "A.unity", ["Canvas"])[0][2..], size, "{scaler}");
    }
}

#[test]
fn a_row_gives_the_least_then_the_preferred_then_the_rest() {
    for (width, first, second) in [(50.0, 20.0, 40.0), (130.0, 40.0, 70.0), (250.0, 80.0, 150.0)] {
        let mut ui = Ui::default();
        let fields = group(1, 0, "m_Spacing: 10; m_Padding: {m_Left: 4, m_Right: 6, m_Top: 2, m_Bottom: 0}");
        ui.add("Row").at([0.0; 2], [width, 30.0]).with("HorizontalLayoutGroup", &fields);
        let wish = "m_MinWidth: 20; m_PreferredWidth: 60; m_FlexibleWidth: 2; m_PreferredHeight: 10";
        ui.add("Row/A").with("LayoutElement", wish);
        ui.add("Row/Off").off().with("LayoutElement", wish);
        ui.add("Row/Free").at([0.0; 2], [8.0; 2]).with("LayoutElement", "m_IgnoreLayout: 1");
        let wish = "m_MinWidth: 40; m_PreferredWidth: 100; m_FlexibleWidth: 5; m_FlexibleHeight: 1";
        ui.add("Row/B").with("LayoutElement", wish);
        assert_eq!(
            rects(&ui, "A.prefab", ["Row/A", "Row/B", "Row/Free"]),
            [[4.0, 2.0, first, 10.0], [14.0 + first, 2.0, second, 28.0], [width / 2.0 - 4.0, 11.0, 8.0, 8.0]]
        );
    }
}

#[test]
fn a_column_that_controls_nothing_aligns_and_reverses() {
    let mut ui = Ui::default();
    let fields = group(0, 0, "m_ChildAlignment: 8; m_ReverseArrangement: 1");
    ui.add("Column").at([0.0; 2], [100.0, 100.0]).with("VerticalLayoutGroup", &fields);
    ui.add("Column/A").at([0.0; 2], [40.0, 10.0]);
    ui.add("Column/B").at([0.0; 2], [20.0, 30.0]);
    assert_eq!(rects(&ui, "A.prefab", ["Column/A", "Column/B"]), [[60.0, 90.0, 40.0, 10.0], [80.0, 60.0, 20.0, 30.0]]);
}

#[test]
fn a_grid_fills_rows_or_columns_from_its_corner() {
    for (fields, last) in [
        ("m_Constraint: 0", [35.0, 25.0]),
        ("m_Constraint: 1; m_ConstraintCount: 2", [0.0, 50.0]),
        ("m_Constraint: 2; m_ConstraintCount: 2; m_StartAxis: 1", [70.0, 0.0]),
        ("m_Constraint: 0; m_StartCorner: 3", [35.0, 0.0]),
    ] {
        let mut ui = Ui::default();
        let fields = format!("m_CellSize: {{x: 30, y: 20}}; m_Spacing: {{x: 5, y: 5}}; {fields}");
        ui.add("Grid").at([0.0; 2], [110.0, 100.0]).with("GridLayoutGroup", &fields);
        (0..5).for_each(|at| _ = ui.add(&format!("Grid/{at}")));
        assert_eq!(rects(&ui, "A.prefab", ["Grid/4"]), [[last[0], last[1], 30.0, 20.0]], "{fields}");
    }
}

#[test]
fn fitters_follow_contents_and_ratios() {
    let mut ui = Ui::default();
    let list = ui.add("List").at([0.0; 2], [120.0, 1.0]).with("VerticalLayoutGroup", &group(1, 1, "m_Spacing: 4"));
    list.with("ContentSizeFitter", "m_VerticalFit: 2");
    ui.add("List/A").with("LayoutElement", "m_PreferredHeight: 30");
    ui.add("List/A/Within").with("AspectRatioFitter", "m_AspectMode: 3; m_AspectRatio: 2");
    ui.add("List/A/Around").with("AspectRatioFitter", "m_AspectMode: 4; m_AspectRatio: 2");
    ui.add("List/B").with("HorizontalLayoutGroup", &group(1, 0, ""));
    ui.add("List/B/Icon").with("LayoutElement", "m_MinHeight: 16; m_MinWidth: 16");
    assert_eq!(
        rects(&ui, "A.prefab", ["List", "List/B", "List/A/Within", "List/A/Around"]),
        [[0.0, 0.0, 120.0, 50.0], [0.0, 34.0, 120.0, 16.0], [30.0, 0.0, 60.0, 30.0], [0.0, -15.0, 120.0, 60.0]]
    );
}

#[test]
fn a_slider_stretches_its_fill() {
    let mut ui = Ui::default();
    let fields = "m_FillRect: {fileID: 201}; m_MinValue: 10; m_MaxValue: 50; m_Value: 20";
    ui.add("Slider").at([0.0; 2], [200.0, 20.0]).with("Slider", fields);
    ui.add("Slider/Fill").anchored([0.0; 2], [0.0; 2]);
    assert_eq!(rects(&ui, "A.prefab", ["Slider/Fill"]), [[0.0, 0.0, 50.0, 20.0]]);
}

#[test]
fn the_members_of_any_row_that_expands_fill_it_without_a_gap() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..40 {
        let (mut ui, spacing, width) = (Ui::default(), random.u8(..9) as f32, random.u16(200..900) as f32);
        let fields = group(1, 1, &format!("m_Spacing: {spacing}; m_ChildAlignment: {}", random.u8(..9)));
        ui.add("Row").at([0.0; 2], [width, 50.0]).with("HorizontalLayoutGroup", &fields);
        let (paths, least) = (["Row/A", "Row/B", "Row/C", "Row/D"], [(); 4].map(|()| random.u8(..40)));
        for (path, least) in paths.into_iter().zip(least) {
            let (preferred, flexible) = (random.u8(..), random.u8(..4));
            let wish = format!("m_MinWidth: {least}; m_PreferredWidth: {preferred}; m_FlexibleWidth: {flexible}");
            ui.add(path).with("LayoutElement", &wish);
        }
        let mut end = -spacing;
        for ([left, top, own, height], least) in rects(&ui, "A.prefab", paths).into_iter().zip(least) {
            assert!((left - end - spacing).abs() < 0.03 && own >= least.into() && [top, height] == [0.0, 50.0]);
            end = left + own;
        }
        assert!((end - width).abs() < 0.03, "{end} {width}");
    }
}
