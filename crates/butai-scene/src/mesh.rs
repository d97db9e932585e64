//! Triangles, as a model file or a linked scene gives them.

use std::ops::Range;

use crate::Conversion;

/// Indexed triangles, split by material.
///
/// Each list of attributes is empty or as long as `positions`. In every [`Space`](crate::Space),
/// `(b - a) × (c - a)` points out of a triangle's front.
#[derive(Clone, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices, in the space of the node that shows the mesh.
    pub positions: Vec<[f32; 3]>,
    /// Unit normals.
    pub normals: Vec<[f32; 3]>,
    /// Where u grows, and a sign: v grows along `(normal × tangent) * sign`.
    pub tangents: Vec<[f32; 4]>,
    /// Red, green, blue and alpha, as the file states them.
    pub colors: Vec<[f32; 4]>,
    /// The sets of texture coordinates. (0, 0) is an image's lower left corner.
    pub uv_sets: Vec<Vec<[f32; 2]>>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// The indices that each of a [`MeshView`](crate::MeshView)'s materials is drawn with.
    pub parts: Vec<Range<u32>>,
}

impl Mesh {
    /// The lowest and the highest corner of the box around the vertices, if there are any.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let corners = self.positions.iter().map(|&position| [glam::Vec3::from(position); 2]);
        corners.reduce(|[low, high], [next, _]| [low.min(next), high.max(next)]).map(|it| it.map(Into::into))
    }

    /// The memory that the lists take, in bytes.
    pub fn size(&self) -> usize {
        let uvs: usize = self.uv_sets.iter().map(Vec::len).sum();
        let (triples, quadruples) =
            (self.positions.len() + self.normals.len(), self.tangents.len() + self.colors.len());
        4 * (3 * triples + 4 * quadruples + 2 * uvs + self.indices.len())
    }

    /// Takes the mesh to another space. Fronts stay fronts.
    pub fn convert(&mut self, conversion: &Conversion) {
        self.positions.iter_mut().for_each(|it| *it = conversion.point((*it).into()).into());
        self.normals.iter_mut().for_each(|it| *it = conversion.direction((*it).into()).into());
        for [x, y, z, sign] in &mut self.tangents {
            [*x, *y, *z] = conversion.direction([*x, *y, *z].into()).into();
            *sign = if conversion.mirrors() { -*sign } else { *sign };
        }
        if conversion.mirrors() {
            self.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
    }
}
