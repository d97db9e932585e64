//! Layout groups: rows, columns and grids. Places count from the left and from the top.

use butai_scene::ui::UiClass;
use glam::Vec2;

use super::Solver;
use super::wishes::Wish;
use crate::Fields;

/// Whether a group sets the sizes of its members from their wishes. Before Unity 5.5 each did.
pub(super) fn controls((class, group): (UiClass, Fields<'_>), axis: usize) -> bool {
    class != UiClass::GridGroup && group.flag(["m_ChildControlWidth", "m_ChildControlHeight"][axis], true)
}

/// What any group says along one axis.
struct Along {
    /// Before the members, and on both sides together.
    padding: [f32; 2],
    /// The share of the spare room that comes before them.
    alignment: f32,
}

impl Along {
    fn new(group: Fields<'_>, axis: usize) -> Self {
        let keys = [["m_Padding.m_Left", "m_Padding.m_Right"], ["m_Padding.m_Top", "m_Padding.m_Bottom"]][axis];
        let ([before, after], anchor) =
            (keys.map(|key| group.number(key, 0.0)), group.integer("m_ChildAlignment", 0_u8));
        Self { padding: [before, before + after], alignment: f32::from([anchor % 3, anchor / 3][axis]) / 2.0 }
    }

    /// Where members start that take `needed` of the group's `size`.
    fn start(&self, size: f32, needed: f32) -> f32 {
        self.padding[0] + (size - needed - self.padding[1]) * self.alignment
    }
}

fn is_main_axis(class: UiClass, axis: usize) -> bool {
    (class == UiClass::VerticalGroup) == (axis == 1)
}

impl Solver<'_> {
    /// What a row or column takes a member to want, and the scale by which that counts.
    fn member_wish(&self, member: usize, whole @ (_, group): (UiClass, Fields<'_>), axis: usize) -> (Wish, f32) {
        let (member, side) = (&self.elements[member], ["Width", "Height"][axis]);
        let own = member.frame.size_delta[axis];
        let mut wish =
            if controls(whole, axis) { member.wish } else { Wish { least: own, preferred: own, flexible: 0.0 } };
        wish.flexible = wish.flexible.max(f32::from(group.flag(&format!("m_ChildForceExpand{side}"), true)));
        (wish, if group.flag(&format!("m_ChildScale{side}"), false) { member.scale[axis] } else { 1.0 })
    }

    pub(super) fn group_wish(&self, at: usize, axis: usize) -> Wish {
        let element = &self.elements[at];
        let Some(whole @ (class, group)) = element.component(UiClass::is_group) else { return Wish::default() };
        let padding = Along::new(group, axis).padding[1];
        if class == UiClass::GridGroup {
            let (grid, count) = (Grid::new(group), element.members.len());
            let [least, preferred] = match grid.fixed {
                Some((fixed, lines)) => [if fixed == axis { lines } else { count.div_ceil(lines) }; 2],
                None if axis == 0 => [1, (count as f32).sqrt().ceil() as usize],
                None => [1, count.div_ceil(grid.fitting(element.frame.size, 0))],
            };
            return Wish {
                least: padding + grid.span(least, axis),
                preferred: padding + grid.span(preferred, axis),
                flexible: -1.0,
            };
        }
        let mut total = [0.0_f32; 3];
        for (wish, scale) in element.members.iter().map(|&member| self.member_wish(member, whole, axis)) {
            for (total, part) in total.iter_mut().zip([wish.least, wish.preferred, wish.flexible]) {
                *total = if is_main_axis(class, axis) { *total + part * scale } else { total.max(part * scale) };
            }
        }
        let gaps = if is_main_axis(class, axis) { element.members.len().saturating_sub(1) } else { 0 };
        let added = padding + gaps as f32 * group.number("m_Spacing", 0.0);
        Wish { least: total[0] + added, preferred: total[1].max(total[0]) + added, flexible: total[2] }
    }

    pub(super) fn place_members(&mut self, at: usize, axis: usize) {
        let element = &self.elements[at];
        let Some(whole @ (class, group)) = element.component(UiClass::is_group) else { return };
        let (along, size, total, mut members) =
            (Along::new(group, axis), element.frame.size[axis], element.group_wish, element.members.clone());
        if class == UiClass::GridGroup {
            return self.place_cells(&members, &Grid::new(group), element.frame.size, axis);
        }
        if group.flag("m_ReverseArrangement", false) {
            members.reverse();
        }
        let spare = (size - total.preferred).max(0.0);
        let mut next = along.padding[0] + if total.flexible > 0.0 { 0.0 } else { spare * along.alignment };
        let per_share = if total.flexible > 0.0 { spare / total.flexible } else { 0.0 };
        let eased =
            if total.preferred > total.least { (size - total.least) / (total.preferred - total.least) } else { 0.0 };
        for member in members {
            let (wish, scale) = self.member_wish(member, whole, axis);
            let (start, cell) = if is_main_axis(class, axis) {
                let cell =
                    wish.least + (wish.preferred - wish.least) * eased.clamp(0.0, 1.0) + wish.flexible * per_share;
                let after = next + cell * scale + group.number("m_Spacing", 0.0);
                (std::mem::replace(&mut next, after), cell)
            } else {
                let (inner, most) = (size - along.padding[1], if wish.flexible > 0.0 { size } else { wish.preferred });
                let cell = if inner < wish.least { wish.least } else { inner.min(most) };
                (along.start(size, cell * scale), cell)
            };
            let own = if controls(whole, axis) { cell } else { self.elements[member].frame.size_delta[axis] };
            self.put(member, axis, start + (cell - own) * along.alignment, own, scale);
        }
    }

    fn place_cells(&mut self, members: &[usize], grid: &Grid<'_>, size: Vec2, axis: usize) {
        let (count, main) = (members.len(), grid.fields.integer("m_StartAxis", 0_usize).min(1));
        // A cell's column may follow from the height, so here it gets only its width.
        if axis == 0 {
            return members.iter().for_each(|&member| self.put(member, 0, 0.0, grid.cell.x, 1.0));
        }
        let most = [0, 1].map(|axis| match grid.fixed {
            Some((fixed, lines)) if fixed == axis => lines,
            Some((_, lines)) => count.div_ceil(lines).max(1),
            None => grid.fitting(size, axis),
        });
        let used = [0, 1].map(|axis| most[axis].min(if axis == main { count } else { count.div_ceil(most[main]) }));
        let corner = grid.fields.integer("m_StartCorner", 0_usize);
        for axis in [0, 1] {
            let start = Along::new(grid.fields, axis).start(size[axis], grid.span(used[axis], axis));
            for (nth, &member) in members.iter().enumerate() {
                let line = if axis == main { nth % most[main] } else { nth / most[main] } as f32;
                let line = if corner >> axis & 1 == 1 { used[axis] as f32 - 1.0 - line } else { line };
                self.put(member, axis, start + line * (grid.cell + grid.spacing)[axis], grid.cell[axis], 1.0);
            }
        }
    }

    fn put(&mut self, member: usize, axis: usize, start: f32, size: f32, scale: f32) {
        let frame = &mut self.elements[member].frame;
        (frame.anchors, frame.size_delta[axis]) = ([Vec2::Y; 2], size);
        frame.position[axis] = match axis {
            0 => start + size * scale * frame.pivot.x,
            _ => -start - size * scale * (1.0 - frame.pivot.y),
        };
    }
}

struct Grid<'a> {
    fields: Fields<'a>,
    cell: Vec2,
    spacing: Vec2,
    /// The axis along which the number of cells is given, and that number.
    fixed: Option<(usize, usize)>,
}

impl<'a> Grid<'a> {
    fn new(fields: Fields<'a>) -> Self {
        let axis = fields.integer("m_Constraint", 0_usize).checked_sub(1).filter(|&axis| axis < 2);
        let fixed = axis.map(|axis| (axis, fields.integer("m_ConstraintCount", 2_usize).max(1)));
        Self { fields, cell: fields.pair("m_CellSize", 100.0), spacing: fields.pair("m_Spacing", 0.0), fixed }
    }

    fn span(&self, cells: usize, axis: usize) -> f32 {
        ((self.cell + self.spacing) * cells as f32 - self.spacing)[axis]
    }

    /// How many cells fit along an axis.
    fn fitting(&self, size: Vec2, axis: usize) -> usize {
        let (room, pitch) = (size[axis] - Along::new(self.fields, axis).padding[1], (self.cell + self.spacing)[axis]);
        if pitch > 0.0 { (((room + self.spacing[axis] + 0.001) / pitch) as usize).max(1) } else { usize::MAX }
    }
}
