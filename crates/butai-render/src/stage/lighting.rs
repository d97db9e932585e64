//! The lights, shadows and surroundings of one picture.

use butai_scene::{Color, LightShape, LightView};
use glam::{DVec2, Mat3, Mat4, Vec3, Vec4};

use super::Stage;
use super::dress::Extra;
use crate::bounds::Extent;
use crate::gpu::{Item, LightData, MOST_LIGHTS, Pass, Plan};
use crate::read::Casting;
use crate::view::{Frustum, axes};
use crate::{Settings, View};

/// Behind a scene that has no sky.
const BACKDROP: Color = Color::from_srgb([0.2, 0.21, 0.23, 1.0]);
/// Both white text and Unity's usual dark grey can be read on it.
const BEHIND_INTERFACE: Color = Color::from_srgb([0.44, 0.48, 0.55, 1.0]);

impl Stage {
    /// Fills in the eye, the sky, the fog and the grid.
    pub(super) fn surround(&self, plan: &mut Plan, view: &View, settings: &Settings) {
        let (frame, environment, [right, up, forward]) = (&mut plan.frame, &self.environment, axes(self.space));
        let (ahead, is_perspective) = (view.axes()[2], view.is_perspective());
        frame.clip = view.clip().as_mat4().to_cols_array_2d();
        let [middle, across, upward] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|at| view.line(at));
        [frame.starts, frame.steps] = [0, 1].map(|at| {
            [middle[at], across[at] - middle[at], upward[at] - middle[at]].map(|it| it.as_vec3().extend(0.0).into())
        });
        frame.eye = if is_perspective { view.eye().extend(1.0) } else { (-ahead).extend(0.0) }.into();
        frame.ahead = ahead.extend(view.eye().dot(ahead)).into();
        (frame.up, frame.exposure) = (up.into(), settings.exposure.clamp(-30.0, 30.0).exp2().max(0.0));

        let ambient = settings.ambient.map(|color| [color.to_linear(); 3]);
        frame.ambient = ambient.unwrap_or(environment.ambient);
        frame.reflected = ambient.unwrap_or(environment.reflected);
        let plain = |color: Color, alpha: f32| [(Vec4::from(color.to_linear()).with_w(1.0) * alpha).into(); 3];
        frame.background = match (settings.background, view.background, environment.sky) {
            (Some(color), ..) => plain(color, color.to_srgb()[3].clamp(0.0, 1.0)),
            // A camera's colour mostly has no alpha, and a screen shows it all the same.
            (_, Some(color), _) => plain(color, 1.0),
            (.., Some(sky)) if is_perspective => sky,
            _ if self.reader.is_prefab && self.interface.is_some() => plain(BEHIND_INTERFACE, 1.0),
            _ => plain(BACKDROP, 1.0),
        };
        if settings.fog {
            (frame.fog, frame.fog_color) = (environment.fog, environment.fog_color);
        }

        let faces = |axis: Vec3| !is_perspective && axis.dot(ahead).abs() > 0.999;
        let plane = if faces(forward) { [right, up] } else { [if faces(right) { up } else { right }, forward] };
        let reach = match is_perspective {
            true => view.eye().dot(up).abs() / ahead.dot(up).abs().max(0.3),
            false => view.height_at(Vec3::ZERO),
        };
        let decade = ((reach * self.space.metres_per_unit as f32).max(1e-3) / 40.0).log10();
        let step = 10f32.powf(decade.floor()) / self.space.metres_per_unit as f32;
        frame.grid = [plane[0].extend(step).into(), plane[1].extend(1.0 - (decade - decade.floor())).into()];
        frame.is_inverse_square = settings.inverse_square_lights.into();
        plan.has_grid = settings.grid;
    }

    /// Chooses the lights. `receivers` are the boxes of what is seen and lit.
    pub(super) fn light(&self, plan: &mut Plan, view: &View, receivers: &[Extent], has_shadows: bool) {
        let (frustum, forward) = (Frustum::new(view.clip()), axes(self.space)[2]);
        let all = self.extras().filter_map(|(_, world, extra)| match extra {
            // Area lights are only baked.
            Extra::Light(light, shadow) if light.shape != LightShape::Area => Some((world, light, *shadow)),
            _ => None,
        });
        let weigh = |(world, light, shadow): (Mat4, &LightView, f32)| {
            let (position, reach) = (world.w_axis.truncate(), Vec3::splat(light.range));
            let mut data = light_data(light, position, -world.transform_vector3(forward).normalize_or(forward));
            data.cone[2] = (light.range * self.space.metres_per_unit as f32).powi(2);
            let brightness = Vec3::from_slice(&data.color).max_element();
            let weight = match light.shape {
                LightShape::Directional => (true, brightness),
                _ if !(light.range > 0.0 && frustum.touches(Extent::around(position, reach))) => return None,
                _ => (false, brightness * light.range / position.distance(view.eye()).max(light.range)),
            };
            (brightness > 0.0 && brightness.is_finite()).then_some((weight, data, shadow))
        };
        let mut lights: Vec<_> = all.clone().filter_map(weigh).collect();
        lights.sort_by(|(a, ..), (b, ..)| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let counts =
            |(_, light, _): (Mat4, &LightView, f32)| !self.reader.is_prefab || light.shape == LightShape::Directional;
        if !all.clone().any(counts) {
            let ([right, up, ahead], mut key) = (view.axes(), LightView::new(LightShape::Directional));
            (key.color, key.intensity) = (Color::from_srgb([1.0, 0.98, 0.95, 1.0]), 0.8);
            let towards = (up * 0.55 - right * 0.45 - ahead * 0.7).normalize_or(Vec3::Y);
            lights.insert(0, ((true, 1.0), light_data(&key, Vec3::ZERO, towards), 0.0));
        }
        plan.frame.light_count = lights.len().min(MOST_LIGHTS) as u32;
        plan.frame.lights.iter_mut().zip(&lights).for_each(|(slot, light)| *slot = light.1);

        let sun =
            lights.first().filter(|((is_directional, _), _, shadow)| has_shadows && *is_directional && *shadow > 0.0);
        match sun
            .and_then(|(_, sun, shadow)| Some((self.cast(view, Vec3::from_slice(&sun.direction), receivers)?, shadow)))
        {
            Some(((clip, width, casters), shadow)) => {
                let texel = 1.0 / plan.shadow_side as f32;
                plan.frame.shadow = [width * texel, texel, shadow.min(1.0), 0.0];
                plan.frame.shadow_clip = clip.to_cols_array_2d();
                plan.casters = plan.batches(Pass::Shadow, casters.into_iter().map(|item| (item, 0)));
            }
            None => plan.shadow_side = 1,
        }
    }

    /// The matrix of a shadow map that covers no more than it must, its width in the world, and what is drawn to it.
    fn cast(&self, view: &View, towards_sun: Vec3, receivers: &[Extent]) -> Option<(Mat4, f32, Vec<Item<'_>>)> {
        let (across, upward) = towards_sun.any_orthonormal_pair();
        let to_light = Mat4::from_mat3(Mat3::from_cols(across, upward, -towards_sun).transpose());
        let mut covered: Extent = receivers.iter().map(|it| it.moved(&to_light)).collect();

        // A floor can reach the horizon, so the middles of objects say how far shadows are worth having.
        let (eye, ahead) = (view.eye(), view.axes()[2]);
        let mut depths: Vec<_> = receivers.iter().map(|it| (it.centre() - eye).dot(ahead).abs()).collect();
        let most = depths.len().checked_sub(1)? * 9 / 10;
        let far = *depths.select_nth_unstable_by(most, f32::total_cmp).1 * 2.0;
        if view.is_perspective() {
            let far = f64::from(far).max(10.0 / self.space.metres_per_unit);
            let edges = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|at| view.line(at.into()));
            let corners = edges.into_iter().flat_map(|[start, step]| [start, start + step * far]);
            covered = covered.intersection(corners.map(|it| to_light.transform_point3(it.as_vec3())).collect());
        }

        let (mut casters, mut casting) = (Vec::new(), Extent::EMPTY);
        for (placed, item) in self.pieces.shown(view.layers) {
            let style = item.shape.material.style;
            let extent = placed.extent.moved(&to_light);
            let shades = !extent.intersection(Extent { min: covered.min.with_z(f32::MIN), ..covered }).is_empty();
            if shades && placed.piece.casting != Casting::No && !style.is_blended {
                casting = casting.union(extent);
                casters.push(item);
            }
        }
        let (low, high) = (covered.min.max(casting.min).with_z(casting.min.z), covered.max.min(casting.max));
        let (low, high) = (low, high.with_z(casting.max.z));
        let size = (high - low) * 1.02 + (high - low).max_element() * 0.01;
        let scale = Mat4::from_scale(Vec3::new(2.0, 2.0, 1.0) / size);
        let clip =
            Mat4::from_translation(Vec3::Z / 2.0) * scale * Mat4::from_translation(-(low + high) / 2.0) * to_light;
        (!casters.is_empty() && clip.is_finite()).then_some((clip, size.x.max(size.y), casters))
    }
}

fn light_data(light: &LightView, position: Vec3, towards: Vec3) -> LightData {
    let cosine = |angle: f32| (angle.to_radians() / 2.0).cos();
    let outer = cosine(light.spot_angle);
    let factor = 1.0 / (cosine(light.inner_spot_angle) - outer).max(1e-3);
    LightData {
        position: position.extend(if light.shape == LightShape::Directional { 0.0 } else { light.range }).into(),
        direction: towards.extend(0.0).into(),
        color: light.color.to_linear().map(|part| part * light.intensity),
        cone: if light.shape == LightShape::Spot { [factor, -outer * factor, 0.0, 0.0] } else { [0.0, 1.0, 0.0, 0.0] },
    }
}
