//! From the client's coordinates to the game's.

use butai_scene::{Axis, Direction, Space};
use glam::{DMat3, DMat4, DVec3, Vec3};

use crate::error::Refusal;
use crate::wire;

/// A `Conversion` as matrices, which are quicker on millions of points.
#[derive(Clone, Copy, PartialEq)]
pub struct Axes {
    /// Only permutes and negates.
    pub directions: DMat3,
    /// The game's units in one of the client's.
    pub factor: f64,
    /// From a node that looks forward to one that looks as the client's lights and cameras do.
    pub turn: DMat4,
    /// From the space of a client's camera to OpenGL's eye space.
    pub eye: DMat4,
    /// The game's unit.
    pub metres_per_unit: f64,
}

impl Axes {
    pub fn new(client: Space, game: Space) -> Self {
        let matrix = |from: Space, to: Space| {
            let conversion = from.to(to);
            let [x, y, z] = Vec3::AXES.map(|axis| Vec3::from(conversion.direction(axis.into())).as_dvec3());
            DMat3::from_cols(x, y, z)
        };
        let looking = if client.left_handed { Space::UNITY } else { Space::OPENGL };
        Self {
            directions: matrix(client, game),
            factor: client.metres_per_unit / game.metres_per_unit,
            turn: DMat4::from_mat3(matrix(client, looking)),
            eye: DMat4::from_mat3(matrix(looking, Space::OPENGL)),
            metres_per_unit: game.metres_per_unit,
        }
    }

    pub fn read(sent: &wire::Space, game: Space) -> Result<Self, Refusal> {
        use Direction::{MinusX, MinusY, MinusZ, PlusX, PlusY, PlusZ};
        let ups = [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];
        let forwards = [("+x", PlusX), ("-x", MinusX), ("+y", PlusY), ("-y", MinusY), ("+z", PlusZ), ("-z", MinusZ)];
        let up = ups.into_iter().find(|it| it.0 == sent.up);
        let forward = forwards.into_iter().find(|it| it.0 == sent.forward);
        let space = up.zip(forward).filter(|_| (1e-9..=1e9).contains(&sent.metres_per_unit));
        let space = space.and_then(|(up, forward)| Space::new(up.1, forward.1, sent.left_handed, sent.metres_per_unit));
        let problem =
            "`space` needs an `up` such as `y`, a `forward` across it such as `+z`, and a unit of 1e-9 to 1e9 m";
        space.map(|it| Self::new(it, game)).ok_or_else(|| Refusal::invalid(problem))
    }

    pub fn mirrors(&self) -> bool {
        self.directions.determinant() < 0.0
    }

    /// The matrix that does to converted points what this affine one does to the client's.
    pub fn matrix(&self, matrix: DMat4) -> DMat4 {
        let linear = self.directions * DMat3::from_mat4(matrix) * self.directions.transpose();
        DMat4::from_mat3_translation(linear, self.directions * matrix.w_axis.truncate() * self.factor)
    }

    /// The matrix from the game's world to OpenGL's eye space, in the game's unit, for a client's camera.
    pub fn view(&self, camera: DMat4) -> DMat4 {
        let to_client = DMat4::from_mat3(self.directions.transpose() / self.factor);
        DMat4::from_scale(DVec3::splat(self.factor)) * self.eye * camera.inverse() * to_client
    }
}

/// Whether the last row is 0, 0, 0, 1, but for what inverting a matrix leaves there.
pub fn is_affine(matrix: DMat4) -> bool {
    matrix.row(3).abs_diff_eq(glam::DVec4::W, 1e-3)
}
