//! A clip as an animated GIF. It is drawn straight in the colours of its palette, and needs no graphics device.

use std::convert::Infallible;
use std::io::{self, Write};

use butai_replay::Role;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_7X13;
use embedded_graphics::pixelcolor::Gray8;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Line, PrimitiveStyle, Rectangle, Triangle};
use embedded_graphics::text::Text;
use glam::{Quat, Vec3};

use super::{Clip, View};
use crate::replay::figure::{self, HUES, SECOND, TRAIL_SECONDS};

const SIZE: Size = Size::new(640, 480);
const BACKGROUND: [u8; 3] = [27, 29, 34];
const RED: [u8; 3] = [245, 85, 85];
/// Each colour has so many steps up from the background.
const SHADES: usize = 16;
/// The index for a pixel that stays as it is.
const KEPT: u8 = 255;

fn colors() -> impl Iterator<Item = [u8; 3]> {
    [SECOND, RED].into_iter().chain(HUES)
}

/// The drawing library takes an index for a grey.
fn ink(color: [u8; 3], light: f32) -> Gray8 {
    let ramp = colors().position(|it| it == color).unwrap_or(0);
    Gray8::new((ramp * SHADES) as u8 + (light.clamp(0.0, 1.0) * (SHADES - 1) as f32).round() as u8)
}

struct Canvas {
    pixels: Vec<u8>,
    eye: Vec3,
    /// From the world's directions to the eye's.
    turn: Quat,
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        SIZE
    }
}

impl DrawTarget for Canvas {
    type Color = Gray8;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Gray8>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels.into_iter().filter(|it| Rectangle::new(Point::zero(), SIZE).contains(it.0)) {
            self.pixels[at.y as usize * SIZE.width as usize + at.x as usize] = color.luma();
        }
        Ok(())
    }
}

impl Canvas {
    /// What lies behind the eye or far outside the picture has no place, since drawing visits all of a shape's pixels.
    fn project(&self, point: Vec3) -> Option<Point> {
        let seen = self.turn * (point - self.eye);
        let at = seen.truncate() / seen.z * SIZE.height as f32 * 1.1;
        let centre = Point::zero() + SIZE / 2;
        (seen.z > 0.05 && at.length() < 1500.0).then(|| centre + Point::new(at.x.round() as i32, -at.y.round() as i32))
    }

    fn line(&mut self, points: &[Vec3], ink: Gray8, width: u32) {
        for pair in points.windows(2) {
            if let Some((from, to)) = self.project(pair[0]).zip(self.project(pair[1])) {
                let Ok(()) = Line::new(from, to).into_styled(PrimitiveStyle::with_stroke(ink, width)).draw(self);
            }
        }
    }

    fn text(&mut self, text: &str, at: Point, ink: Gray8) {
        let text: String = text.chars().take(80).map(|it| if it.is_control() { ' ' } else { it }).collect();
        let Ok(_) = Text::new(&text, at, MonoTextStyle::new(&FONT_7X13, ink)).draw(self);
    }

    fn grid(&mut self, &View { centre, floor, cell, .. }: &View) {
        let middle = ((centre / cell).round() * cell).with_y(floor);
        for (line, (along, across)) in
            (-8..=8).flat_map(|line| [(line, (Vec3::X, Vec3::Z)), (line, (Vec3::Z, Vec3::X))])
        {
            let points: Vec<_> =
                (-8..=8).map(|step| middle + (along * step as f32 + across * line as f32) * cell).collect();
            self.line(&points, ink(SECOND, 0.13), 1);
        }
    }
}

impl Clip {
    fn draw_figures(&self, canvas: &mut Canvas, frame: usize) {
        let there = || self.figures.iter().filter_map(|it| Some((it, it.world(frame)?)));
        for &[head, left, right] in &self.bodies {
            let [head, left, right] = [head, left, right].map(|at| self.figures[at].world(frame));
            if let (Some(head), Some(left), Some(right)) = (head, left, right) {
                let limbs = figure::limbs(head, [left, right].map(|it| it.w_axis.truncate()));
                limbs.iter().for_each(|limb| canvas.line(limb, ink(SECOND, 0.33), 3));
            }
        }
        let (reach, mut faces) = ((TRAIL_SECONDS * self.rate) as usize, Vec::new());
        for (it, world) in there() {
            for age in (0..reach.min(frame)).rev() {
                if let Some((from, to)) = it.at(frame - age - 1).zip(it.at(frame - age)).filter(|it| it.0.0 != it.1.0) {
                    canvas.line(&[from.0, to.0], ink(it.color, 0.7 - 0.6 * age as f32 / reach as f32), 1);
                }
            }
            faces.extend(
                figure::faces(it.role, world, canvas.eye, it.is_second).into_iter().map(|face| (face, it.color)),
            );
        }
        faces.sort_by(|a, b| b.0.distance.total_cmp(&a.0.distance));
        for (face, color) in faces {
            let [Some(a), Some(b), Some(c), Some(d)] = face.corners.map(|it| canvas.project(it)) else { continue };
            for triangle in [Triangle::new(a, b, c), Triangle::new(a, c, d)] {
                let Ok(()) = triangle.into_styled(PrimitiveStyle::with_fill(ink(color, face.light))).draw(canvas);
            }
        }
        let is_crowded = there().count() > 12;
        for (it, world) in there().filter(|(it, _)| !it.is_second && (!is_crowded || it.role.is_some())) {
            if let Some(at) = canvas.project(world.w_axis.truncate()) {
                // The hands' names are kept apart.
                let lift = if it.role == Some(Role::LeftHand) { 24 } else { -18 };
                canvas.text(&it.name, at + Point::new(24, lift), ink(it.color, 1.0));
            }
        }
    }

    fn draw_captions(&self, canvas: &mut Canvas, frame: usize) {
        let (time, bottom) = (self.start + frame as f64 / self.rate, SIZE.height as i32);
        let x = |time: f64| {
            ((time - self.start) * self.rate / (self.frames.max(2) - 1) as f64 * f64::from(SIZE.width))
                .clamp(0.0, SIZE.width.into()) as i32
        };
        let bar = |canvas: &mut Canvas, [from, to]: [f64; 2], ink| {
            let area = Rectangle::with_corners(Point::new(x(from), bottom - 6), Point::new(x(to) + 1, bottom));
            let Ok(()) = canvas.fill_solid(&area, ink);
        };
        bar(canvas, [self.start, time], ink(SECOND, 0.5));
        for &([start, end], pair) in &self.spans {
            bar(canvas, [start, end], ink(RED, 1.0));
            if let [Some(a), Some(b)] = pair.map(|at| self.figures[at].at(frame))
                && (start - 0.5 / self.rate..=end + 0.5 / self.rate).contains(&time)
            {
                canvas.line(&[a.0, b.0], ink(RED, 1.0), 2);
            }
        }
        let marker = self.markers.iter().rfind(|it| (time - 1.5..=time).contains(&it.0)).map_or("", |it| &it.1);
        canvas.text(&format!("{time:.2} s  {marker}"), Point::new(8, bottom - 14), ink(SECOND, 1.0));
        for (nth, title) in self.titles.iter().enumerate() {
            canvas.text(title, Point::new(8, 16 + 16 * nth as i32), ink([HUES[0], SECOND][nth], 1.0));
        }
    }

    /// The format counts in hundredths of a second, so the rate should divide 100.
    pub fn write_gif(&self, out: &mut dyn Write) -> io::Result<()> {
        let shade = |color: [u8; 3], step: usize| {
            [0, 1, 2].map(|at| {
                ((usize::from(BACKGROUND[at]) * (SHADES - 1 - step) + usize::from(color[at]) * step) / (SHADES - 1))
                    as u8
            })
        };
        let mut palette: Vec<u8> =
            colors().flat_map(|color| (0..SHADES).flat_map(move |step| shade(color, step))).collect();
        palette.resize(3 * 256, 0);
        let (view, width, height) = (self.view(), SIZE.width as u16, SIZE.height as u16);
        let turn = Quat::from_rotation_y(view.yaw + std::f32::consts::PI) * Quat::from_rotation_x(view.pitch);
        let pixels = vec![0; usize::from(width) * usize::from(height)];
        let mut canvas = Canvas { pixels, eye: view.centre - turn * Vec3::Z * view.distance, turn: turn.inverse() };
        canvas.grid(&view);
        let (floor, mut shown) = (canvas.pixels.clone(), vec![KEPT; canvas.pixels.len()]);
        let mut encoder = gif::Encoder::new(out, width, height, &palette).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        for frame in 0..self.frames {
            canvas.pixels.copy_from_slice(&floor);
            self.draw_figures(&mut canvas, frame);
            self.draw_captions(&mut canvas, frame);
            let changed: Vec<u8> =
                canvas.pixels.iter().zip(&shown).map(|(now, was)| if now == was { KEPT } else { *now }).collect();
            std::mem::swap(&mut shown, &mut canvas.pixels);
            let mut picture = gif::Frame::from_indexed_pixels(width, height, changed, Some(KEPT));
            (picture.delay, picture.dispose) = ((100.0 / self.rate).round() as u16, gif::DisposalMethod::Keep);
            encoder.write_frame(&picture).map_err(io::Error::other)?;
        }
        encoder.into_inner().map(drop).map_err(io::Error::other)
    }
}
