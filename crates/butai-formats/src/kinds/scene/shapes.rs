//! The six shapes that are built into Unity, at its sizes. Round ones are divided differently from Unity's own.

use std::f32::consts::{FRAC_PI_2, TAU};

use butai_scene::{AssetId, Mesh, Reference, Space};
use glam::Vec3;

const AROUND: u32 = 24;

/// Where Unity's shapes are. Its materials are in another file, with ids of its own.
const DEFAULT_RESOURCES: AssetId = AssetId::from_bytes([0, 0, 0, 0, 0, 0, 0, 0, 0xe0, 0, 0, 0, 0, 0, 0, 0]);

/// Unity's cube, sphere, capsule, cylinder, plane or quad, if the reference names one.
pub fn built_in_mesh(reference: Reference, space: Space) -> Option<Mesh> {
    let (_, id) = reference.asset().filter(|(asset, _)| *asset == DEFAULT_RESOURCES)?;
    let mut mesh = Mesh::default();
    mesh.uv_sets.push(Vec::new());
    match id.0 {
        10202 => {
            for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
                square(&mut mesh, normal * 0.5, normal, up, 1.0, 1);
            }
        }
        10206 => {
            turn(&mut mesh, &[(0.5, -1.0, 0.0), (0.5, 1.0, 0.0)]);
            for side in [-1.0, 1.0] {
                let first = mesh.positions.len();
                let mut cap = [(0.5, side, side * FRAC_PI_2), (0.0, side, side * FRAC_PI_2)];
                cap.rotate_left(usize::from(side < 0.0));
                turn(&mut mesh, &cap);
                for at in first..mesh.positions.len() {
                    let [x, _, z] = mesh.positions[at];
                    (mesh.uv_sets[0][at], mesh.tangents[at]) = ([0.5 + x, 0.5 + z * side], [1.0, 0.0, 0.0, -1.0]);
                }
            }
        }
        10207 => turn(&mut mesh, &arc(-8..=8, 0.0).collect::<Vec<_>>()),
        10208 => turn(&mut mesh, &arc(-8..=0, -0.5).chain(arc(0..=8, 0.5)).collect::<Vec<_>>()),
        10209 => square(&mut mesh, Vec3::ZERO, Vec3::Y, Vec3::NEG_Z, 10.0, 10),
        10210 => square(&mut mesh, Vec3::ZERO, Vec3::NEG_Z, Vec3::Y, 1.0, 1),
        _ => return None,
    }
    mesh.parts.push(0..mesh.indices.len() as u32);
    mesh.convert(&Space::UNITY.to(space));
    Some(mesh)
}

/// Rings of a sphere around `height`, in sixteenths of a half turn from its equator.
fn arc(steps: std::ops::RangeInclusive<i8>, height: f32) -> impl Iterator<Item = (f32, f32, f32)> {
    steps
        .map(|step| f32::from(step) / 8.0 * FRAC_PI_2)
        .map(move |it| (0.5 * it.cos().max(0.0), height + 0.5 * it.sin(), it))
}

fn square(mesh: &mut Mesh, middle: Vec3, normal: Vec3, up: Vec3, side: f32, cells: u32) {
    let right = normal.cross(up);
    grid(mesh, [cells; 2], |column, row| {
        let [u, v] = [column, row].map(|it| it as f32 / cells as f32);
        (middle + (right * (u - 0.5) + up * (v - 0.5)) * side, normal, right, [u, v])
    });
}

/// A surface around y, through rings that are each a radius, a height and the normal's elevation.
fn turn(mesh: &mut Mesh, rings: &[(f32, f32, f32)]) {
    let last = rings.len() as u32 - 1;
    grid(mesh, [AROUND, last], |column, row| {
        let (u, (radius, height, elevation)) = (column as f32 / AROUND as f32, rings[row as usize]);
        let out = Vec3::new((u * TAU).cos(), 0.0, (u * TAU).sin());
        let normal = out * elevation.cos() + Vec3::Y * elevation.sin();
        (out * radius + Vec3::Y * height, normal, out.cross(Vec3::Y), [u, row as f32 / last as f32])
    });
}

/// `vertex` gives a position, a normal, a tangent and texture coordinates. Seen from outside, columns go right and
/// rows go up.
fn grid(mesh: &mut Mesh, [columns, rows]: [u32; 2], vertex: impl Fn(u32, u32) -> (Vec3, Vec3, Vec3, [f32; 2])) {
    for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
        let (at, above) = (mesh.positions.len() as u32, mesh.positions.len() as u32 + columns + 1);
        let (position, normal, tangent, uv) = vertex(column, row);
        mesh.positions.push(position.into());
        mesh.normals.push(normal.into());
        mesh.tangents.push(tangent.extend(-1.0).into());
        mesh.uv_sets[0].push(uv);
        if column < columns && row < rows {
            mesh.indices.extend([at, above, above + 1, at, above + 1, at + 1]);
        }
    }
}
