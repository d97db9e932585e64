//! A span of one or two recordings, sampled evenly for a picture that moves.

mod gif;
mod page;

use std::collections::BTreeMap;

use butai_replay::{Aligned, EventKind, Id, Placer, Recording, Role};
use butai_scene::{SceneBuilder, Space};
use glam::{Mat4, Quat, Vec3};

use super::figure;

/// The poses that a clip may hold. Its rate is lowered to stay within them.
const MOST_POSES: f64 = 600_000.0;
pub(super) const LEAST_RATE: f64 = 5.0;

type Place = (Vec3, Quat);

struct Figure {
    name: String,
    role: Option<Role>,
    is_second: bool,
    color: [u8; 3],
    /// The frame of its first place.
    first: usize,
    /// Not finite where it is absent.
    places: Vec<Place>,
}

impl Figure {
    fn at(&self, frame: usize) -> Option<Place> {
        self.places.get(frame.checked_sub(self.first)?).copied().filter(|it| it.0.is_finite())
    }

    fn world(&self, frame: usize) -> Option<Mat4> {
        self.at(frame).map(|(position, rotation)| Mat4::from_rotation_translation(rotation, position))
    }

    fn moves(&self) -> bool {
        self.places.iter().any(|it| *it != self.places[0])
    }
}

pub(super) struct Clip {
    /// The names of the recordings.
    titles: Vec<String>,
    start: f64,
    rate: f64,
    frames: usize,
    figures: Vec<Figure>,
    /// The head, left hand and right hand of each recording that has one of each.
    bodies: Vec<[usize; 3]>,
    markers: Vec<(f64, String)>,
    /// Where the two part, with the figure in each.
    spans: Vec<([f64; 2], [usize; 2])>,
}

/// Where a clip is first seen from. Angles are in radians.
struct View {
    centre: Vec3,
    distance: f32,
    yaw: f32,
    pitch: f32,
    floor: f32,
    /// The side of a square of the floor's grid.
    cell: f32,
}

impl Clip {
    /// The highest rate up to `wanted` at which so many seconds fit.
    pub fn rate(recordings: &[Recording], seconds: f64, wanted: f64) -> f64 {
        let objects: f64 =
            recordings.iter().map(Recording::summary).map(|it| it.poses as f64 / it.frames.max(1) as f64).sum();
        wanted.min(MOST_POSES / (objects.max(1.0) * seconds))
    }

    pub fn new(
        titles: Vec<String>,
        recordings: &mut [Recording],
        aligned: Option<&Aligned>,
        [start, end]: [f64; 2],
        rate: f64,
    ) -> butai_replay::Result<Self> {
        let (frames, scene) = (((end - start) * rate + 1e-6) as usize + 1, SceneBuilder::new(Space::UNITY).finish());
        let (mut figures, mut bodies, mut found) =
            (Vec::<Figure>::new(), Vec::new(), BTreeMap::<(usize, Id), usize>::new());
        for (side, recording) in recordings.iter_mut().enumerate() {
            let (labels, (mut roles, is_guess), placer) =
                (recording.labels()?, recording.likely_roles()?, Placer::new(recording.settings(), &scene));
            for pair in aligned.iter().filter(|_| side == 1).flat_map(|it| &it.pairs) {
                let role = found.get(&(0, pair.ids[0])).and_then(|at| figures[*at].role);
                role.into_iter().for_each(|role| _ = roles.entry(pair.ids[1]).or_insert(role));
            }
            for frame in 0..frames {
                let time = start + frame as f64 / rate;
                let time = aligned.filter(|_| side == 1).map_or(time, |it| it.clock.forward(time));
                let state = recording.state_at(time)?;
                let placed = state
                    .ids()
                    .iter()
                    .zip(state.poses())
                    .filter_map(|(id, pose)| Some((*id, placer.transform(*pose)?)));
                for (id, place) in placed.filter(|_| (state.time() - time).abs() < 1e-3) {
                    let at = *found.entry((side, id)).or_insert_with(|| {
                        let (role, is_second) = (roles.get(&id).copied(), side == 1);
                        let by_role = || role.map(|it| format!("{}{}", it.name(), if is_guess { "?" } else { "" }));
                        let name = labels.names.get(&id).cloned().or_else(by_role).unwrap_or_else(|| id.to_string());
                        figures.push(Figure {
                            name,
                            role,
                            is_second,
                            color: figure::color(role, figures.len(), is_second),
                            first: frame,
                            places: Vec::new(),
                        });
                        figures.len() - 1
                    });
                    let Figure { first, places, .. } = &mut figures[at];
                    places.resize(frame - *first, (Vec3::NAN, Quat::IDENTITY));
                    places.push((place.position.into(), place.rotation.into()));
                }
            }
            bodies.extend(figure::body(&roles).and_then(|[a, b, c]| {
                Some([*found.get(&(side, a))?, *found.get(&(side, b))?, *found.get(&(side, c))?])
            }));
        }
        let markers = recordings[0].events_between(start, end)?.into_iter().filter_map(|event| match event.kind {
            EventKind::Marker(text) => Some((event.time, text.to_string())),
            _ => None,
        });
        let spans = aligned.iter().flat_map(|it| &it.spans).filter(|it| it.end >= start && it.start <= end);
        let spans = spans
            .filter_map(|it| Some(([it.start, it.end], [*found.get(&(0, it.ids[0]))?, *found.get(&(1, it.ids[1]))?])));
        Ok(Self { titles, start, rate, frames, markers: markers.collect(), spans: spans.collect(), figures, bodies })
    }

    pub fn frames(&self) -> u64 {
        self.frames as u64
    }

    pub fn poses(&self) -> u64 {
        self.figures.iter().flat_map(|it| &it.places).filter(|it| it.0.is_finite()).count() as u64
    }

    /// Takes in what moves, but for a few strays, and looks at a head from the front and a little aside.
    fn view(&self) -> View {
        let any_moves = self.figures.iter().any(Figure::moves);
        let shown = || {
            self.figures
                .iter()
                .filter(|it| it.moves() || !any_moves)
                .flat_map(|it| &it.places)
                .filter(|it| it.0.is_finite())
        };
        let range = |axis: usize| {
            let mut all: Vec<f32> = shown().map(|it| it.0[axis]).collect();
            all.sort_unstable_by(f32::total_cmp);
            [all.len() / 400, all.len().saturating_sub(all.len() / 400 + 1)]
                .map(|at| all.get(at).copied().unwrap_or(0.0))
        };
        let ranges = [0, 1, 2].map(range);
        let [low, high] = [0, 1].map(|end| Vec3::from(ranges.map(|it| it[end])));
        let head = self.figures.iter().find(|it| it.role == Some(Role::Head));
        let ahead = head.map_or(Vec3::Z, |head| head.places.iter().map(|it| it.1 * Vec3::Z).sum());
        let radius = (low.distance(high) / 2.0 + 0.3).min(1e6);
        let floor = if low.y > -0.2 && low.y < 2.0 { 0.0 } else { low.y };
        let (yaw, cell) =
            (ahead.x.atan2(ahead.z) + 0.6, 0.5 * 10f32.powf((radius / 2.5).log10().ceil().max(0.0)).sqrt().round());
        View {
            centre: low.midpoint(high),
            distance: radius * if head.is_some() { 1.9 } else { 2.2 },
            yaw,
            pitch: if head.is_some() { 0.25 } else { 0.5 },
            floor,
            cell,
        }
    }
}
