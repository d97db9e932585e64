//! Finding the corners that can be one vertex.
//!
//! Only corners of one point can be, so nothing is hashed. The corners start in groups by point, and each attribute
//! splits those groups further.

use super::arrays::NONE;

/// How many of a group's newest values a corner is compared with. The tip of a cone can have thousands, and to
/// miss one of them only costs a vertex.
const SEARCH: usize = 32;

/// The vertex of each corner.
pub struct Weld {
    pub vertices: Vec<u32>,
    /// The first corner of each vertex, once there has been a split. Vertices are numbered in that order.
    pub firsts: Vec<u32>,
    groups: usize,
}

impl Weld {
    /// Begins with each corner in one of so many `groups`.
    pub fn new(vertices: Vec<u32>, groups: usize) -> Self {
        Self { vertices, firsts: Vec::new(), groups }
    }

    /// Parts the corners of a vertex whose values differ.
    pub fn split<const N: usize>(&mut self, value_of: impl Fn(usize) -> [f32; N]) {
        let mut newest = vec![NONE; self.groups];
        // Each vertex's value, and the vertex that its group made before it.
        let mut made: Vec<([f32; N], u32)> = Vec::with_capacity(self.groups.min(self.vertices.len()));
        self.firsts = Vec::with_capacity(made.capacity());
        'corners: for (corner, vertex) in self.vertices.iter_mut().enumerate() {
            let (value, newest) = (value_of(corner), &mut newest[*vertex as usize]);
            *vertex = *newest;
            for _ in 0..SEARCH {
                match made.get(*vertex as usize) {
                    Some((known, _)) if *known == value => continue 'corners,
                    Some(&(_, earlier)) => *vertex = earlier,
                    None => break,
                }
            }
            *vertex = made.len() as u32;
            made.push((value, std::mem::replace(newest, *vertex)));
            self.firsts.push(corner as u32);
        }
        self.groups = made.len();
    }

    /// Numbers the vertices, if no attribute has.
    pub fn finish(&mut self) {
        if self.firsts.is_empty() {
            self.split(|_| []);
        }
    }

    /// The value of each vertex.
    pub fn gather<T>(&self, value_of: impl Fn(usize) -> T) -> Vec<T> {
        self.firsts.iter().map(|&corner| value_of(corner as usize)).collect()
    }

    /// Whether all corners of each vertex have one value.
    pub fn fits<const N: usize>(&self, value_of: impl Fn(usize) -> [f32; N] + Copy) -> bool {
        let values = self.gather(value_of);
        self.vertices.iter().enumerate().all(|(corner, &vertex)| values[vertex as usize] == value_of(corner))
    }
}
