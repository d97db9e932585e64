//! Choosing what a view sees, and the order in which it is drawn.

use std::cmp::Reverse;

use butai_scene::Space;
use foldhash::HashMap;
use glam::{DMat4, Mat4, Vec2, Vec3};

use super::Stage;
use super::dress::Extra;
use super::pieces::Placed;
use crate::bounds::Extent;
use crate::gpu::{Item, Pass, Placement, Plan, Shape};
use crate::read::{Casting, Segment, Sorting, Speck};
use crate::view::{Frustum, Screens, between};
use crate::{Settings, View};

/// A marker's share of the picture's height.
const MARKER: f32 = 0.028;

/// The queue of what blends.
const TRANSPARENT: i32 = 3000;

/// Unity's order for what blends: a sorting group or a lone object first, then the object within its group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_on_screen: bool,
    outer: (Sorting, i32, Reverse<i32>, u32),
    inner: (Sorting, Reverse<i32>, u32, u32),
}

pub(super) struct Seen<'a> {
    pub solid: Vec<Item<'a>>,
    blended: Vec<(Rank, Item<'a>)>,
    pub fleeting: Vec<Placement>,
    /// The number of placements that come before those.
    lasting: u32,
    /// Right, up and forward in the picture.
    axes: [Vec3; 3],
}

impl<'a> Seen<'a> {
    /// In the order of drawing.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + '_ {
        self.solid.iter().copied().chain(self.blended.iter().map(|&(_, item)| item))
    }

    fn square(&mut self, speck: &Speck, shape: &'a Shape, node: u32) -> Item<'a> {
        let ([right, up, forward], turn) = (self.axes, Vec2::from_angle(speck.angle) * speck.size);
        let (x, y) = (right * turn.x + up * turn.y, up * turn.x - right * turn.y);
        let corner = (speck.position - (x + y) / 2.0).extend(1.0);
        let world = Mat4::from_cols(x.extend(0.0), y.extend(0.0), forward.extend(0.0), corner);
        self.add(&world, speck.tint, speck.rect, shape, node)
    }

    /// One segment of a line, with its ends and the direction that it faces.
    fn strip(
        &mut self,
        [from, to]: [Vec3; 2],
        facing: Vec3,
        segment: &Segment,
        shape: &'a Shape,
        node: u32,
    ) -> Item<'a> {
        let across = (to - from).cross(facing).normalize_or_zero() * segment.width;
        let world = Mat4::from_cols(
            (to - from).extend(0.0),
            across.extend(0.0),
            facing.extend(0.0),
            (from - across / 2.0).extend(1.0),
        );
        self.add(&world, segment.tint, segment.rect, shape, node)
    }

    fn add(&mut self, world: &Mat4, tint: [f32; 4], rect: [f32; 4], shape: &'a Shape, node: u32) -> Item<'a> {
        self.fleeting.push(Placement::new(world, tint, rect));
        let slot = self.lasting + self.fleeting.len() as u32 - 1;
        Item { shape, slot, node, is_mirrored: world.determinant() < 0.0, is_on_screen: false }
    }
}

fn marker_at(world: &Mat4, view: &View) -> Speck {
    let position = world.w_axis.truncate();
    Speck { position, size: view.height_at(position) * MARKER, angle: 0.0, tint: [1.0; 4], rect: [0.0; 4] }
}

pub(super) fn segment_extent(ends: [Vec3; 2], segment: &Segment) -> Extent {
    ends.into_iter().map(|end| Extent::around(end, Vec3::splat(segment.width.abs() / 2.0))).collect()
}

impl Stage {
    /// What lies within the view, or within the part of it that `zoom` makes fill the picture.
    pub(super) fn gather(&self, view: &View, zoom: Option<DMat4>) -> Seen<'_> {
        let (clip, flattenings) = (zoom.map_or(view.clip(), |zoom| zoom * view.clip()), self.flattenings());
        let (frustum, axes, lasting) = (Frustum::new(clip), view.axes(), self.pieces.placements.len());
        let mut seen = Seen { solid: Vec::new(), blended: Vec::new(), fleeting: Vec::new(), lasting, axes };
        let axis = self.reader.sort_axis.map_or(axes[2], |it| between(Space::UNITY, self.space).transform_vector3(it));
        let distance = |point: Vec3| {
            // The bits of a float, as an integer that is ordered like it.
            let bits = (point.dot(axis) + 0.0).to_bits() as i32;
            Reverse(if bits < 0 { bits ^ i32::MAX } else { bits })
        };
        let rank = |item: &Item<'_>, sorting, anchor: Vec3, own: Vec3, sequence| {
            let (group, outer, point) = match self.nodes[item.node as usize].group {
                Some((group, outer)) => (group, outer, self.nodes[group as usize].world.w_axis.truncate()),
                None => (item.node, sorting, anchor),
            };
            let outer = (outer, item.shape.material.queue, distance(point), group);
            Rank { is_on_screen: false, outer, inner: (sorting, distance(own), item.node, sequence) }
        };

        let is_overlay = |screen: usize| {
            let camera = self.interface.as_ref().and_then(|interface| interface.canvases[screen].camera);
            matches!(view.screens, Screens::Over(own) if own.is_none() || own != camera)
        };
        for (placed @ Placed { piece, .. }, mut item) in self.pieces.shown(u32::MAX) {
            let (node, screen) = (&self.nodes[item.node as usize], piece.canvas.and_then(|canvas| canvas.screen));
            let overlay = screen.filter(|&screen| is_overlay(screen)).map(|screen| flattenings[screen]);
            if let Some(flattening) = overlay {
                let on_screen = zoom.unwrap_or(DMat4::IDENTITY).as_mat4() * flattening * node.world * piece.local;
                item =
                    Item { is_on_screen: true, ..seen.add(&on_screen, piece.tint, piece.rect, item.shape, item.node) };
            } else if placed.layer & view.layers == 0
                || piece.casting == Casting::OnlyShadows
                || (screen.is_some() && view.screens == Screens::Hidden)
                || !frustum.touches(placed.extent)
            {
                continue;
            }
            if let Some(canvas) = piece.canvas {
                let (sorter, nearest) = (&self.nodes[canvas.sorter as usize], Reverse(0));
                let depth = if item.is_on_screen { nearest } else { distance(sorter.world.w_axis.truncate()) };
                let outer = (piece.sorting, TRANSPARENT, depth, canvas.sorter);
                let inner =
                    ((-i32::from(canvas.is_backing && !item.is_on_screen), 0), nearest, item.node, placed.sequence);
                seen.blended.push((Rank { is_on_screen: item.is_on_screen, outer, inner }, item));
            } else if item.shape.material.style.is_blended {
                let anchor = piece.outer(node).transform_point3(piece.anchor);
                seen.blended.push((rank(&item, piece.sorting, anchor, anchor, placed.sequence), item));
            } else {
                seen.solid.push(item);
            }
        }
        for (node, world, extra) in self.extras().filter(|(at, ..)| self.nodes[*at as usize].layer & view.layers != 0) {
            let (specks, shape, sorting) = match extra {
                Extra::Emitter(emitter) => (emitter.particles(self.time, world), &emitter.shape, emitter.sorting),
                Extra::Line(line, shape) => {
                    for (segment, sequence) in line.segments.iter().zip(0..) {
                        let (ends, anchor) =
                            (line.ends(segment, &world), line.ends(&line.segments[line.segments.len() / 2], &world)[0]);
                        let facing = match line.faces_eye {
                            true if view.is_perspective() => ends[0].midpoint(ends[1]) - view.eye(),
                            true => axes[2],
                            false => world.transform_vector3(between(Space::UNITY, self.space).z_axis.truncate()),
                        };
                        if frustum.touches(segment_extent(ends, segment)) {
                            let item = seen.strip(ends, facing, segment, shape, node);
                            seen.blended.push((rank(&item, line.sorting, anchor, anchor, sequence), item));
                        }
                    }
                    continue;
                }
                Extra::Marker => (vec![marker_at(&world, view)], &self.marker, (i32::MAX, 0)),
                _ => continue,
            };
            for (speck, sequence) in specks.iter().zip(0..) {
                let item = match extra {
                    Extra::Emitter(emitter) if let Some(at) = emitter.place(speck, world) => {
                        seen.add(&at, speck.tint, speck.rect, shape, node)
                    }
                    _ if frustum.touches(speck.extent()) => seen.square(speck, shape, node),
                    _ => continue,
                };
                seen.blended.push((rank(&item, sorting, world.w_axis.truncate(), speck.position, sequence), item));
            }
        }
        seen.blended.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        seen
    }

    pub(super) fn plan(&self, view: &View, size: [u32; 2], samples: u32, settings: &Settings) -> Plan {
        let mut seen = self.gather(view, None);
        let marked = self.marked(view, &mut seen);
        let mut plan = Plan::new(view.mirrors(), std::mem::take(&mut seen.fleeting));
        plan.solid = plan.batches(Pass::Color, seen.solid.iter().map(|&item| (item, 0)));
        plan.blended = plan.batches(Pass::Color, seen.blended.iter().map(|&(_, item)| (item, 0)));
        plan.marked = plan.batches(Pass::Mark, marked);
        self.surround(&mut plan, view, settings);

        let receivers = seen.items().filter(|item| item.shape.material.style.is_lit && item.slot < seen.lasting);
        let receivers: Vec<Extent> = receivers.filter_map(|it| Some(self.pieces.get(it.slot, !0)?.0.extent)).collect();
        plan.shadow_side = if size[1] * samples > 1200 { 4096 } else { (size[1] * samples * 2).next_power_of_two() };
        plan.shadow_side = plan.shadow_side.clamp(512, if samples > 1 { 4096 } else { 2048 });
        self.light(&mut plan, view, &receivers, settings.shadows);

        let (frame, height) = (&mut plan.frame, (size[1] * samples) as f32);
        let glows = settings.bloom && seen.items().any(|item| item.shape.material.glows);
        // Each halving adds its own halo.
        frame.bloom = if glows { 0.9 / (height / 16.0).max(2.0).log2() } else { 0.0 };
        frame.outline = if plan.marked.is_empty() { 0.0 } else { (height / 360.0).max(2.0 * samples as f32) };
        (frame.fxaa, frame.samples) = (f32::from(settings.fxaa), samples as f32);
        plan
    }

    /// What is to be outlined, each with its colour as a tag. A node that shows nothing gets a marker's outline.
    fn marked<'a>(&'a self, view: &View, seen: &mut Seen<'a>) -> Vec<(Item<'a>, u32)> {
        let known = self.marks.iter().filter_map(|(node, color)| {
            let tag = u32::from_le_bytes(color.to_srgb().map(|part| (part * 255.0).round() as u8));
            Some((*self.positions.get(node)?, tag))
        });
        let mut marks: Vec<_> = known.collect();
        // So that a node's own mark wins over its ancestor's.
        marks.sort_by_key(|&(at, _)| at);
        let (mut tags, mut marked) = (HashMap::default(), Vec::new());
        for (at, tag) in marks {
            tags.extend(self.subtree(at).map(|node| (node as u32, tag)));
            let node = &self.nodes[at as usize];
            if node.is_shown
                && node.screen.is_none()
                && self.nodes[self.subtree(at)].iter().all(|it| it.slots.is_empty())
            {
                marked.push((seen.square(&marker_at(&node.world, view), &self.marker, at), tag));
            }
        }
        if !tags.is_empty() {
            marked.extend(seen.items().filter_map(|item| Some((item, *tags.get(&item.node)?))));
        }
        marked
    }
}
