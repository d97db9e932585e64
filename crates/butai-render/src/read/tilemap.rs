//! Tilemaps, with each tile as Unity last saved it. The scripts of rule tiles need not run for that.

use butai_scene::{Color, Node, Object, Property, Reference};
use glam::{IVec3, Mat4, Vec3, Vec3Swizzles, Vec4};

use super::{Sorting, find, first_material, items, number, parse, sorting, vector};

const HEXAGON: u8 = 1;
const ISOMETRIC: u8 = 2;
const Z_AS_Y: u8 = 3;

pub(crate) struct Tilemap {
    pub material: Reference,
    pub sorting: Sorting,
    /// Whether each tile is sorted among the scene's sprites by itself.
    pub is_individual: bool,
    pub sprites: Vec<Reference>,
    /// In the order of drawing.
    pub tiles: Vec<Tile>,
}

pub(crate) struct Tile {
    /// A position in `sprites`.
    pub sprite: usize,
    /// From the sprite to the tilemap's node, both in Unity's space.
    pub matrix: Mat4,
    pub tint: [f32; 4],
    cell: IVec3,
}

struct Grid {
    size: Vec3,
    gap: Vec3,
    layout: u8,
    swizzle: u8,
}

impl Grid {
    fn read(grid: &Object) -> Self {
        Self {
            size: vector(grid, "m_CellSize", Vec3::ONE),
            gap: vector(grid, "m_CellGap", Vec3::ZERO),
            layout: number(grid, "m_CellLayout", 0),
            swizzle: number(grid, "m_CellSwizzle", 0),
        }
    }

    /// The place that lies `anchor` of the way through a cell.
    fn position(&self, cell: IVec3, anchor: Vec3) -> Vec3 {
        let (pitch, mut at) = (self.size + self.gap, cell.as_vec3() + anchor);
        at = match self.layout {
            HEXAGON => Vec3::new(at.x + 0.5 * (cell.y & 1) as f32, at.y * 0.75, at.z) * pitch,
            ISOMETRIC | Z_AS_Y => {
                let rise = if self.layout == Z_AS_Y { at.z * pitch.z } else { 0.0 };
                Vec3::new((at.x - at.y) / 2.0, (at.x + at.y + rise) / 2.0, at.z) * pitch
            }
            _ => cell.as_vec3() * pitch + anchor * self.size,
        };
        *[at, at.xzy(), at.yxz(), at.yzx(), at.zxy(), at.zyx()].get(usize::from(self.swizzle)).unwrap_or(&at)
    }
}

/// An isometric grid needs this axis in the project's graphics settings, so it is taken to be there.
pub(super) fn sort_axis(grid: &Object) -> Option<Vec3> {
    let grid = Grid::read(grid);
    match grid.layout {
        ISOMETRIC => Some(Vec3::Y),
        // A little more than undoes the rise, so that the higher of two tiles in one cell is in front.
        Z_AS_Y => Some(Vec3::new(0.0, 1.0, -0.52 * (grid.size.y + grid.gap.y))),
        _ => None,
    }
}

impl Tilemap {
    pub(super) fn read(node: Node<'_>, renderer: &Object) -> Option<Self> {
        let map = node.component("Tilemap").filter(|_| number(renderer, "m_Enabled", 1) != 0)?;
        let grid = Grid::read(std::iter::successors(Some(node), |it| it.parent()).find_map(|it| it.component("Grid"))?);
        let table = |key| items(map, key).map(|row| row.field("m_Data"));
        let linear = |color: Option<Property<'_>>| {
            Vec4::from(color.and_then(Property::color).unwrap_or(Color::WHITE).to_linear())
        };
        let sprite = |it: Option<Property<'_>>| it.and_then(Property::reference).unwrap_or(Reference::Null);
        let sprites: Vec<_> = table("m_TileSpriteArray").map(sprite).collect();
        let matrices: Vec<_> = table("m_TileMatrixArray").map(matrix).collect();
        let colors: Vec<_> = table("m_TileColorArray").map(linear).collect();
        let (anchor, tint) = (vector(map, "m_TileAnchor", Vec3::ZERO), linear(find(map, "m_Color")));
        let orientation = matrix(find(map, "m_TileOrientationMatrix"));

        let tile = |row: Property<'_>| {
            let (cell, data) = (row.field("first")?, row.field("second")?);
            let cell = IVec3::new(parse(cell.field("x"))?, parse(cell.field("y"))?, parse(cell.field("z"))?);
            let index = |key| parse(data.field(key)).unwrap_or(usize::MAX);
            let own = matrices.get(index("m_TileMatrixIndex")).unwrap_or(&Mat4::IDENTITY);
            Some(Tile {
                sprite: Some(index("m_TileSpriteIndex")).filter(|&at| at < sprites.len())?,
                matrix: Mat4::from_translation(grid.position(cell, anchor)) * orientation * *own,
                tint: (tint * *colors.get(index("m_TileColorIndex")).unwrap_or(&Vec4::ONE)).into(),
                cell,
            })
        };
        let mut tiles: Vec<_> = items(map, "m_Tiles").filter_map(tile).collect();
        // It names the corner at which drawing starts: bottom left, bottom right, top left or top right.
        let corner = number(renderer, "m_SortOrder", 0);
        let from_end = |at: i32, bit: u8| if corner & bit == 0 { at } else { !at };
        tiles.sort_by_key(|Tile { cell, .. }| (cell.z, from_end(cell.y, 2), from_end(cell.x, 1)));
        let is_individual = number(renderer, "m_Mode", 0) == 1;
        Some(Self { material: first_material(renderer), sorting: sorting(renderer), is_individual, sprites, tiles })
    }
}

fn matrix(value: Option<Property<'_>>) -> Mat4 {
    let keys = ["e00", "e10", "e20", "e01", "e11", "e21", "e02", "e12", "e22", "e03", "e13", "e23"];
    value.and_then(|it| it.numbers(keys)).map_or(Mat4::IDENTITY, |it| glam::Affine3A::from_cols_array(&it).into())
}
