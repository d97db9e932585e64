//! Sprites and tilemaps.

use butai_scene::Space;

use crate::set::*;

const SPRITE: i64 = 21300000;

fn sprite<'a>(node: &'a mut Node, sprite: &str, more: &str) -> &'a mut Node {
    node.with(212, "SpriteRenderer", &format!("m_Sprite: {sprite}\n{more}"))
}

fn tinted(color: Rgb, more: &str) -> String {
    format!("m_Color: {}\n{more}", written(color, 1.0))
}

#[test]
fn a_sprite_stands_on_its_pivot_and_flips_about_it() {
    let mut set = Set::new();
    let flag = set.image(SPRITE, 2, &[RED, GREEN, BLUE, WHITE].map(opaque), "alignment: 6");
    sprite(set.node("Plain").at([1.0, 1.0, 0.0]), &flag, "");
    sprite(set.node("Flipped").at([-1.0, 1.0, 0.0]), &flag, "m_FlipX: 1");
    sprite(set.node("Tinted").at([1.0, -3.0, 0.0]), &flag, &tinted([128, 0, 255], ""));
    for space in [Space::UNITY, Space::BLENDER, Space::MAYA] {
        let mut shown = set.show_in(space);
        shown.expect([([1.5, 2.5], RED), ([2.5, 2.5], GREEN), ([1.5, 1.5], BLUE), ([0.5, 0.5], BLACK)]);
        shown.expect([([-1.5, 2.5], RED), ([-2.5, 2.5], GREEN), ([2.5, -2.5], [128, 0, 255])]);
    }
}

#[test]
fn layer_then_order_then_distance_decide_what_is_on_top() {
    let mut set = Set::new();
    let white = set.image(SPRITE, 1, &[opaque(WHITE)], "spriteMode: 1");
    let rows = [("m_SortingLayer: 1", "m_SortingOrder: 9", 1.0), ("m_SortingOrder: 1", "", 1.0), ("", "", -1.0)];
    for ((upper, lower, z), y) in rows.into_iter().zip([3.0, 1.0, -1.0]) {
        sprite(set.node("Upper").at([0.0, y, z]), &white, &tinted(GREEN, upper));
        sprite(set.node("Lower").at([0.0, y, 0.0]), &white, &tinted(RED, lower));
    }
    sprite(set.node("Outside").at([0.0, -3.0, 0.0]), &white, &tinted(GREEN, "m_SortingOrder: 2"));
    set.node("Group").with(210, "SortingGroup", "m_SortingOrder: 1");
    sprite(set.node("Inside").under("Group").at([0.0, -3.0, 0.0]), &white, &tinted(RED, "m_SortingOrder: 5"));
    let mut shown = set.show();
    shown.expect([3.0, 1.0, -1.0, -3.0].map(|y| ([0.0, y], GREEN)));
    assert_eq!(shown.picked([0.0, -3.0]), "Outside");
}

#[test]
fn borders_keep_their_size_and_the_middle_stretches_or_repeats() {
    let mut set = Set::new();
    let bar = set.image(SPRITE, 4, &[RED, GREEN, BLUE, WHITE].map(opaque), "spriteBorder: {x: 1, y: 0, z: 1, w: 0}");
    sprite(set.node("Sliced").at([0.0, 2.0, 0.0]), &bar, "m_DrawMode: 1\nm_Size: {x: 8, y: 1}");
    sprite(set.node("Tiled").at([0.0, -2.0, 0.0]), &bar, "m_DrawMode: 2\nm_Size: {x: 8, y: 1}");
    let mut shown = set.show();
    let row = |y: f32, colors: [Rgb; 8]| std::array::from_fn::<_, 8, _>(|at| ([at as f32 - 3.5, y], colors[at]));
    shown.expect(row(2.0, [RED, GREEN, GREEN, GREEN, BLUE, BLUE, BLUE, WHITE]));
    shown.expect(row(-2.0, [RED, GREEN, BLUE, GREEN, BLUE, GREEN, BLUE, WHITE]));
}

#[test]
fn a_smooth_sprite_shows_nothing_of_its_neighbours_or_of_unseen_pixels() {
    let mut set = Set::new();
    let sheet =
        "spriteMode: 2, spriteSheet: {sprites: [{name: a, internalID: 5, rect: {x: 0, y: 0, width: 2, height: 1}}]}";
    let cut = set.image(5, 4, &[[0, 0, 255, 0], opaque(GREEN), opaque(RED), opaque(RED)], sheet);
    set.project.replace("Assets/1.png.meta", "filterMode: 0", "filterMode: 1");
    sprite(set.node("Cut").scaled([3.0; 3]), &cut, "");
    let mut shown = set.show();
    let picture = shown.picture();
    assert!(picture.pixels().chunks(4).all(|it| it[0] < 6 && it[2] < 6));
    shown.expect([([2.9, 0.0], GREEN)]);
    assert_eq!([2.0, -2.9].map(|x| shown.picked([x, 0.0]).to_owned()), ["Cut", ""]);
}

/// Each tile is a cell, and a row of the colours red, green and blue.
fn tilemap(grid: &str, anchor: f32, renderer: &str, tiles: &[([i32; 3], usize)]) -> Shown {
    let mut set = Set::new();
    let white = set.image(SPRITE, 1, &[opaque(WHITE)], "spriteMode: 1");
    let tile = |&([x, y, z], color): &([i32; 3], usize)| {
        format!("- first: {{x: {x}, y: {y}, z: {z}}}\n  second: {{m_TileSpriteIndex: 0, m_TileColorIndex: {color}}}\n")
    };
    let colors = [RED, GREEN, BLUE].map(|color| format!("{{m_Data: {}}}", written(color, 1.0))).join(", ");
    let map = format!(
        "m_Tiles:\n{}m_TileSpriteArray: [{{m_Data: {white}}}]\nm_TileColorArray: [{colors}]\n\
         m_TileAnchor: {{x: {anchor}, y: {anchor}, z: 0}}",
        tiles.iter().map(tile).collect::<String>(),
    );
    set.node("Grid").with(156049354, "Grid", grid);
    set.node("Map").under("Grid").with(1839735485, "Tilemap", &map).with(483693784, "TilemapRenderer", renderer);
    set.show()
}

#[test]
fn tiles_lie_in_the_cells_of_each_layout() {
    let tiles = [([0, 0, 0], 0), ([1, 0, 0], 1), ([0, -1, 0], 2)];
    let grid =
        |layout, swizzle| format!("m_CellSize: {{x: 2, y: 2, z: 1}}\nm_CellLayout: {layout}\nm_CellSwizzle: {swizzle}");
    for (grid, anchor, [red, green, blue]) in [
        (grid(0, 0), 0.5, [[1.0, 1.0], [3.0, 1.0], [1.0, -1.0]]),
        (grid(1, 0), 0.0, [[0.0, 0.0], [2.0, 0.0], [1.0, -1.5]]),
        (grid(1, 2), 0.0, [[0.0, 0.0], [0.0, 2.0], [-1.5, 1.0]]),
        (grid(2, 0), 0.5, [[0.0, 1.0], [1.0, 2.0], [1.0, 0.0]]),
    ] {
        tilemap(&grid, anchor, "m_Mode: 0", &tiles).expect([
            (red, RED),
            (green, GREEN),
            (blue, BLUE),
            ([-3.0; 2], BLACK),
        ]);
    }
    tilemap(&grid(3, 0), 0.0, "m_Mode: 0", &[([0, 0, 2], 0)]).expect([([0.0, 2.0], RED)]);
}

#[test]
fn tiles_that_overlap_follow_the_sort_order() {
    let (grid, tiles) = ("m_CellSize: {x: 0.5, y: 0.5, z: 1}", [([0, 0, 0], 0), ([0, 1, 0], 1)]);
    tilemap(grid, 0.0, "m_SortOrder: 0", &tiles).expect([([0.0, 0.25], GREEN)]);
    tilemap(grid, 0.0, "m_SortOrder: 3", &tiles).expect([([0.0, 0.25], RED)]);
    // One by one on an isometric grid, the lower is in front whatever that order is.
    let isometric = format!("{grid}\nm_CellLayout: 2");
    tilemap(&isometric, 0.0, "m_SortOrder: 0\nm_Mode: 1", &tiles).expect([([0.0, 0.1], RED)]);
}
