//! Icons as strokes on a grid of 16, so that they need no font and are sharp at any size.

use butai_project::AssetType;
use butai_scene::Node;
use eframe::egui::{Color32, Painter, Rect, Shape, Stroke, vec2};

use super::{AMBER, BLUE, DIM, GREEN, RED, VIOLET};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Icon {
    Node,
    Mesh,
    Prefab,
    Camera,
    Light,
    Folder,
    File,
    Scene,
    Material,
    Image,
    Sound,
    Effect,
    Script,
    Animation,
    Component,
    Error,
    Warning,
    Note,
    Folded,
    Unfolded,
    Close,
    Revert,
    Search,
    Play,
    Pause,
    Back,
    Forward,
    Plus,
    Minus,
    Menu,
    Eye,
    Move,
    Rotate,
    Scale,
}

type Path = &'static [(u8, u8)];

const CUBE: Path = &[(8, 1), (14, 4), (14, 12), (8, 15), (2, 12), (2, 4), (8, 1)];
const EDGES: [Path; 3] = [CUBE, &[(2, 4), (8, 7), (14, 4)], &[(8, 7), (8, 15)]];
const SHEET: Path = &[(3, 1), (10, 1), (13, 4), (13, 15), (3, 15), (3, 1)];

impl Icon {
    pub fn of_asset(sort: AssetType) -> (Self, Color32) {
        match sort {
            AssetType::Scene => (Self::Scene, GREEN),
            AssetType::Prefab => (Self::Prefab, BLUE),
            AssetType::Model => (Self::Mesh, BLUE),
            AssetType::Material | AssetType::Shader => (Self::Material, VIOLET),
            AssetType::Texture | AssetType::Video => (Self::Image, GREEN),
            AssetType::Audio => (Self::Sound, AMBER),
            AssetType::Effect => (Self::Effect, RED),
            AssetType::Script | AssetType::Plugin => (Self::Script, GREEN),
            AssetType::Animation | AssetType::Controller => (Self::Animation, AMBER),
            AssetType::Folder => (Self::Folder, DIM),
            _ => (Self::File, DIM),
        }
    }

    /// For a node that the picture does not show, such as a light.
    pub fn of_marker(node: Node<'_>) -> Option<(Self, Color32)> {
        node.components().iter().find_map(|component| match component.object_type().class() {
            "Camera" => Some((Self::Camera, VIOLET)),
            "Light" => Some((Self::Light, AMBER)),
            "AudioSource" if node.mesh().is_none() => Some((Self::Sound, GREEN)),
            _ => None,
        })
    }

    pub fn of_node(node: Node<'_>) -> (Self, Color32) {
        let has = |class| node.component(class).is_some();
        match node.instance() {
            Some(instance) if instance.problem().is_some() => (Self::Prefab, RED),
            Some(_) => (Self::Prefab, BLUE),
            None if has("Camera") => (Self::Camera, VIOLET),
            None if has("Light") => (Self::Light, AMBER),
            None if has("MeshRenderer") || has("SkinnedMeshRenderer") => (Self::Mesh, DIM),
            None if has("SpriteRenderer") || has("Tilemap") => (Self::Image, DIM),
            None if has("AudioSource") => (Self::Sound, DIM),
            None if node.effects().next().is_some() => (Self::Effect, DIM),
            None => (Self::Node, DIM),
        }
    }

    /// The lines, and the circles as centre and radius.
    fn strokes(self) -> (&'static [Path], &'static [(u8, u8, u8)]) {
        match self {
            Self::Node => (&[], &[(8, 8, 3)]),
            Self::Mesh | Self::Prefab => (&EDGES, &[]),
            Self::Camera => {
                (&[&[(1, 4), (10, 4), (10, 12), (1, 12), (1, 4)], &[(10, 8), (15, 4), (15, 12), (10, 8)]], &[])
            }
            Self::Light => (
                &[
                    &[(8, 0), (8, 2)],
                    &[(8, 14), (8, 16)],
                    &[(0, 8), (2, 8)],
                    &[(14, 8), (16, 8)],
                    &[(2, 2), (4, 4)],
                    &[(12, 12), (14, 14)],
                    &[(14, 2), (12, 4)],
                    &[(4, 12), (2, 14)],
                ],
                &[(8, 8, 3)],
            ),
            Self::Folder => (&[&[(1, 3), (6, 3), (8, 5), (15, 5), (15, 14), (1, 14), (1, 3)]], &[]),
            Self::File => (&[SHEET, &[(6, 8), (10, 8)], &[(6, 11), (10, 11)]], &[]),
            Self::Scene => (&[&[(1, 3), (15, 3)], &[(2, 7), (14, 7)], &[(5, 3), (4, 15)], &[(11, 3), (12, 15)]], &[]),
            Self::Material => (&[&[(5, 8), (6, 6), (8, 5)]], &[(8, 8, 6)]),
            Self::Image => {
                (&[&[(1, 2), (15, 2), (15, 14), (1, 14), (1, 2)], &[(1, 12), (6, 7), (12, 14)]], &[(11, 6, 1)])
            }
            Self::Sound => (
                &[&[(2, 7), (2, 9)], &[(5, 4), (5, 12)], &[(8, 1), (8, 15)], &[(11, 5), (11, 11)], &[(14, 7), (14, 9)]],
                &[],
            ),
            Self::Effect => (&[&[(8, 1), (10, 6), (15, 8), (10, 10), (8, 15), (6, 10), (1, 8), (6, 6), (8, 1)]], &[]),
            Self::Script => (&[&[(5, 4), (1, 8), (5, 12)], &[(11, 4), (15, 8), (11, 12)], &[(9, 3), (7, 13)]], &[]),
            Self::Animation => {
                (&[&[(1, 8), (5, 8)], &[(11, 8), (15, 8)], &[(5, 8), (8, 4), (11, 8), (8, 12), (5, 8)]], &[])
            }
            Self::Component => {
                (&[&[(2, 5), (14, 5)], &[(2, 11), (14, 11)], &[(6, 3), (6, 7)], &[(10, 9), (10, 13)]], &[])
            }
            Self::Error => (&[&[(6, 6), (10, 10)], &[(10, 6), (6, 10)]], &[(8, 8, 7)]),
            Self::Warning => (&[&[(8, 1), (15, 14), (1, 14), (8, 1)], &[(8, 6), (8, 10)], &[(8, 11), (8, 12)]], &[]),
            Self::Note => (&[&[(8, 7), (8, 12)], &[(8, 4), (8, 5)]], &[(8, 8, 7)]),
            Self::Folded => (&[&[(6, 4), (10, 8), (6, 12)]], &[]),
            Self::Unfolded => (&[&[(4, 6), (8, 10), (12, 6)]], &[]),
            Self::Close => (&[&[(4, 4), (12, 12)], &[(12, 4), (4, 12)]], &[]),
            Self::Revert => {
                (&[&[(6, 2), (2, 6), (6, 10)], &[(2, 6), (10, 6), (13, 8), (13, 11), (10, 13), (7, 13)]], &[])
            }
            Self::Search => (&[&[(10, 10), (14, 14)]], &[(7, 7, 4)]),
            Self::Plus => (&[&[(3, 8), (13, 8)], &[(8, 3), (8, 13)]], &[]),
            Self::Minus => (&[&[(3, 8), (13, 8)]], &[]),
            Self::Menu => (&[], &[(8, 3, 1), (8, 8, 1), (8, 13, 1)]),
            Self::Eye => {
                (&[&[(0, 8), (4, 4), (8, 3), (12, 4), (16, 8), (12, 12), (8, 13), (4, 12), (0, 8)]], &[(8, 8, 2)])
            }
            Self::Move => (
                &[
                    &[(0, 8), (16, 8)],
                    &[(8, 0), (8, 16)],
                    &[(6, 2), (8, 0), (10, 2)],
                    &[(6, 14), (8, 16), (10, 14)],
                    &[(2, 6), (0, 8), (2, 10)],
                    &[(14, 6), (16, 8), (14, 10)],
                ],
                &[],
            ),
            Self::Rotate => (
                &[
                    &[(14, 10), (12, 13), (8, 15), (4, 13), (2, 8), (4, 3), (8, 1), (12, 3), (14, 6)],
                    &[(15, 1), (14, 6), (9, 6)],
                ],
                &[],
            ),
            Self::Scale => {
                (&[&[(1, 9), (7, 9), (7, 15), (1, 15), (1, 9)], &[(7, 9), (15, 1)], &[(9, 1), (15, 1), (15, 7)]], &[])
            }
            Self::Play => (&[&[(4, 2), (14, 8), (4, 14), (4, 2)]], &[]),
            Self::Pause => (&[&[(5, 3), (5, 13)], &[(11, 3), (11, 13)]], &[]),
            Self::Back => (&[&[(4, 3), (4, 13)], &[(12, 3), (7, 8), (12, 13)]], &[]),
            Self::Forward => (&[&[(12, 3), (12, 13)], &[(4, 3), (9, 8), (4, 13)]], &[]),
        }
    }

    /// Paints it in the largest square within `rect`.
    pub fn paint(self, painter: &Painter, rect: Rect, color: Color32) {
        let unit = rect.size().min_elem() / 16.0;
        let at = |x: u8, y: u8| rect.center() + vec2(f32::from(x) - 8.0, f32::from(y) - 8.0) * unit;
        let ((lines, circles), stroke) = (self.strokes(), Stroke::new((unit * 0.9).max(1.2), color));
        for (nth, line) in lines.iter().enumerate() {
            let mut points: Vec<_> = line.iter().map(|&(x, y)| at(x, y)).collect();
            if line.len() < 4 || line.first() != line.last() {
                painter.line(points, stroke);
                continue;
            }
            points.pop();
            if nth == 0 && matches!(self, Self::Prefab | Self::Play) {
                let fill = color.gamma_multiply(if self == Self::Play { 1.0 } else { 0.35 });
                painter.add(Shape::convex_polygon(points, fill, stroke));
            } else {
                painter.add(Shape::closed_line(points, stroke));
            }
        }
        for &(x, y, radius) in circles {
            painter.circle_stroke(at(x, y), f32::from(radius) * unit, stroke);
        }
    }
}
