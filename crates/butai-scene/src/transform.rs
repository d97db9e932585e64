//! Local and world transforms.

use glam::{DMat4, DQuat, DVec2, DVec3};

use crate::{Node, Properties, Property, Scene};

/// A node's place relative to its parent.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Transform {
    /// The translation.
    pub position: mint::Vector3<f32>,
    /// The rotation, of unit length.
    pub rotation: mint::Quaternion<f32>,
    /// The scale along each axis.
    pub scale: mint::Vector3<f32>,
}

/// The rectangle of a RectTransform in its own space. It is empty for a plain Transform.
#[derive(Clone, Copy, Default)]
struct Rect {
    min: DVec2,
    size: DVec2,
}

struct Placed {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
    rect: Rect,
}

impl Placed {
    const IDENTITY: Self = Self {
        position: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
        rect: Rect { min: DVec2::ZERO, size: DVec2::ZERO },
    };

    fn of(node: Node<'_>, parent: Rect) -> Self {
        let Some(transform) = node.component("Transform").or_else(|| node.component("RectTransform")) else {
            return Self::IDENTITY;
        };
        let fields = transform.properties();
        let rotation = DQuat::from_array(vector(fields, "m_LocalRotation", [0.0, 0.0, 0.0, 1.0]));
        let mut placed = Self {
            position: vector(fields, "m_LocalPosition", [0.0; 3]).into(),
            rotation: if rotation.length_squared().is_normal() { rotation.normalize() } else { DQuat::IDENTITY },
            scale: vector(fields, "m_LocalScale", [1.0; 3]).into(),
            rect: Rect::default(),
        };
        // Unity derives x and y from the anchors, and often writes zeros for them.
        if transform.object_type().class() == "RectTransform" {
            let pair = |key, default| DVec2::from(vector(fields, key, [default; 2]));
            let (low, high, pivot) = (pair("m_AnchorMin", 0.5), pair("m_AnchorMax", 0.5), pair("m_Pivot", 0.5));
            let anchor = parent.min + parent.size * (low + (high - low) * pivot);
            let size = parent.size * (high - low) + pair("m_SizeDelta", 0.0);
            placed.position = (anchor + pair("m_AnchoredPosition", 0.0)).extend(placed.position.z);
            placed.rect = Rect { min: -size * pivot, size };
        }
        placed
    }

    fn matrix(&self) -> DMat4 {
        DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

fn vector<const N: usize>(fields: &Properties, key: &str, mut parts: [f64; N]) -> [f64; N] {
    if let Some(field) = fields.field(key) {
        for (part, axis) in parts.iter_mut().zip(["x", "y", "z", "w"]) {
            *part = field.field(axis).and_then(Property::number).unwrap_or(*part);
        }
    }
    parts
}

impl Node<'_> {
    /// The place relative to the parent. A RectTransform's position follows from its anchors; the layout
    /// that scripts and canvases apply while running is not known here.
    pub fn local_transform(self) -> Transform {
        let (placed, _) = self.place();
        Transform {
            position: placed.position.as_vec3().into(),
            rotation: placed.rotation.as_quat().into(),
            scale: placed.scale.as_vec3().into(),
        }
    }

    /// The matrix from this node's space to the world's. For many nodes, use [`Scene::world_matrices`].
    pub fn world_matrix(self) -> mint::ColumnMatrix4<f32> {
        self.place().1.as_mat4().into()
    }

    fn place(self) -> (Placed, DMat4) {
        let ancestry: Vec<_> = std::iter::successors(Some(self), |node| node.parent()).collect();
        ancestry.into_iter().rev().fold((Placed::IDENTITY, DMat4::IDENTITY), |(parent, world), node| {
            let placed = Placed::of(node, parent.rect);
            let world = world * placed.matrix();
            (placed, world)
        })
    }
}

impl Scene {
    /// The world matrix of each node, in the order of [`nodes`](Self::nodes).
    pub fn world_matrices(&self) -> Vec<mint::ColumnMatrix4<f32>> {
        let mut ancestors: Vec<(Rect, DMat4)> = Vec::new();
        let world_of = |node: Node<'_>| {
            ancestors.truncate(node.depth());
            let (rect, parent) = ancestors.last().copied().unwrap_or((Rect::default(), DMat4::IDENTITY));
            let placed = Placed::of(node, rect);
            let world = parent * placed.matrix();
            ancestors.push((placed.rect, world));
            world.as_mat4().into()
        };
        self.nodes().map(world_of).collect()
    }
}
