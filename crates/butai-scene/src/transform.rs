//! Local and world transforms.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3};

use crate::shear;
use crate::{Node, Properties, Property, Scene, Space};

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

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Transform = Transform {
        position: mint::Vector3 { x: 0.0, y: 0.0, z: 0.0 },
        rotation: mint::Quaternion { v: mint::Vector3 { x: 0.0, y: 0.0, z: 0.0 }, s: 1.0 },
        scale: mint::Vector3 { x: 1.0, y: 1.0, z: 1.0 },
    };

    /// The keys and numbers under which a component holds it.
    pub(crate) fn each_field(self, mut visit: impl FnMut(&str, &[f32])) {
        visit("m_LocalRotation", &<[f32; 4]>::from(self.rotation));
        visit("m_LocalPosition", &<[f32; 3]>::from(self.position));
        visit("m_LocalScale", &<[f32; 3]>::from(self.scale));
    }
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
    shear: Option<DMat3>,
    rect: Rect,
}

impl Placed {
    const IDENTITY: Self = Self {
        position: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
        shear: None,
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
            shear: shear::read(fields),
            rect: Rect::default(),
        };
        // Unity derives x and y from the anchors, and often writes zeros for them. Anchors are in Unity's space;
        // a conversion to another writes the position out.
        if transform.object_type().class() == "RectTransform" && node.scene().space() == Space::UNITY {
            let pair = |key, default| DVec2::from(vector(fields, key, [default; 2]));
            let (low, high, pivot) = (pair("m_AnchorMin", 0.5), pair("m_AnchorMax", 0.5), pair("m_Pivot", 0.5));
            let anchor = parent.min + parent.size * (low + (high - low) * pivot);
            let size = parent.size * (high - low) + pair("m_SizeDelta", 0.0);
            placed.position = (anchor + pair("m_AnchoredPosition", 0.0)).extend(placed.position.z);
            placed.rect = Rect { min: -size * pivot, size };
        }
        placed
    }

    fn transform(&self) -> Transform {
        Transform {
            position: self.position.as_vec3().into(),
            rotation: self.rotation.as_quat().into(),
            scale: self.scale.as_vec3().into(),
        }
    }

    fn matrix(&self) -> DMat4 {
        let Some(shear) = self.shear else {
            return DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.position);
        };
        let linear = DMat3::from_quat(self.rotation) * shear * DMat3::from_diagonal(self.scale);
        DMat4::from_mat3_translation(linear, self.position)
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
        self.placed().transform()
    }

    /// The matrix from this node's space to its parent's. Unlike [`local_transform`](Self::local_transform), it has
    /// the shear that a linked node can have.
    pub fn local_matrix(self) -> mint::ColumnMatrix4<f32> {
        self.placed().matrix().as_mat4().into()
    }

    fn placed(self) -> Placed {
        match self.component("RectTransform") {
            Some(_) => self.place().0,
            None => Placed::of(self, Rect::default()),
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
    /// The local transform of each node, in the order of [`nodes`](Self::nodes).
    pub fn local_transforms(&self) -> impl Iterator<Item = Transform> {
        self.placements().map(|it| it.transform())
    }

    /// The [local matrix](Node::local_matrix) of each node, in the order of [`nodes`](Self::nodes).
    pub fn local_matrices(&self) -> impl Iterator<Item = mint::ColumnMatrix4<f32>> {
        self.placements().map(|it| it.matrix().as_mat4().into())
    }

    fn placements(&self) -> impl Iterator<Item = Placed> {
        let mut ancestors = Vec::new();
        self.nodes().map(move |node| {
            ancestors.truncate(node.depth());
            let placed = Placed::of(node, ancestors.last().copied().unwrap_or_default());
            ancestors.push(placed.rect);
            placed
        })
    }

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
