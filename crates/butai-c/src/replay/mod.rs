//! `recorder.h` and `player.h`: recording play, and playing it back.

mod events;
mod pending;
mod player;
mod property;
mod recorder;
mod state;

use butai_replay::{Error, ErrorKind, Id, Input, Precision, Role};
use butai_scene::NodeId;

use crate::boundary::{
    BUTAI_ERROR_ARGUMENT, BUTAI_ERROR_DAMAGED, BUTAI_ERROR_INVALID, BUTAI_ERROR_IO, Failure, Result, butai_result,
};
use crate::values::butai_id;

pub const BUTAI_PRECISION_EXACT: i32 = 0;
pub const BUTAI_PRECISION_FINE: i32 = 1;
pub const BUTAI_PRECISION_COARSE: i32 = 2;

const PRECISIONS: [(i32, Precision); 3] = [
    (BUTAI_PRECISION_EXACT, Precision::Exact),
    (BUTAI_PRECISION_FINE, Precision::Fine),
    (BUTAI_PRECISION_COARSE, Precision::Coarse),
];

pub const BUTAI_ROLE_HEAD: i32 = 1;
pub const BUTAI_ROLE_LEFT_HAND: i32 = 2;
pub const BUTAI_ROLE_RIGHT_HAND: i32 = 3;

fn role(number: i32) -> Result<Role> {
    match number {
        BUTAI_ROLE_HEAD => Ok(Role::Head),
        BUTAI_ROLE_LEFT_HAND => Ok(Role::LeftHand),
        BUTAI_ROLE_RIGHT_HAND => Ok(Role::RightHand),
        other => Err(Failure::unknown("BUTAI_ROLE_", other)),
    }
}

pub const BUTAI_INPUT_NONE: i32 = 0;
pub const BUTAI_INPUT_BUTTON: i32 = 1;
pub const BUTAI_INPUT_AXIS: i32 = 2;
pub const BUTAI_INPUT_VECTOR2: i32 = 3;
pub const BUTAI_INPUT_VECTOR3: i32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct butai_input {
    shape: i32,
    numbers: [f32; 3],
}

impl butai_input {
    fn checked(self) -> Result<Input> {
        let [x, y, z] = self.numbers;
        match self.shape {
            BUTAI_INPUT_BUTTON => Ok(Input::Button(x != 0.0)),
            BUTAI_INPUT_AXIS => Ok(Input::Axis(x)),
            BUTAI_INPUT_VECTOR2 => Ok(Input::Vector2([x, y])),
            BUTAI_INPUT_VECTOR3 => Ok(Input::Vector3([x, y, z])),
            BUTAI_INPUT_NONE => Err(Failure::argument("the input has no shape").hint("set its `shape`")),
            other => Err(Failure::unknown("BUTAI_INPUT_", other)),
        }
    }
}

impl From<Input> for butai_input {
    fn from(input: Input) -> Self {
        let shape = match input {
            Input::Button(_) => BUTAI_INPUT_BUTTON,
            Input::Axis(_) => BUTAI_INPUT_AXIS,
            Input::Vector2(_) => BUTAI_INPUT_VECTOR2,
            Input::Vector3(_) => BUTAI_INPUT_VECTOR3,
            _ => BUTAI_INPUT_NONE,
        };
        Self { shape, numbers: std::array::from_fn(|at| input.numbers().get(at).copied().unwrap_or(0.0)) }
    }
}

impl From<butai_id> for Id {
    fn from(id: butai_id) -> Self {
        NodeId::from(id).into()
    }
}

impl From<Id> for butai_id {
    fn from(id: Id) -> Self {
        NodeId::from(id).into()
    }
}

fn failure(error: &Error, invalid: butai_result) -> Failure {
    let code = match error.kind() {
        ErrorKind::Damaged => BUTAI_ERROR_DAMAGED,
        ErrorKind::Read | ErrorKind::Write => BUTAI_ERROR_IO,
        _ => invalid,
    };
    Failure::new(code, error).hint(error.hint().replace("Recording::", "butai_player_"))
}

/// For a call in which only a file's content can be invalid.
fn failed(error: Error) -> Failure {
    failure(&error, BUTAI_ERROR_INVALID)
}

/// For a call in which only an argument can be invalid.
fn refused(error: Error) -> Failure {
    failure(&error, BUTAI_ERROR_ARGUMENT)
}
