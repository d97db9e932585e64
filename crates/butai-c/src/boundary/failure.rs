//! Codes, each thread's last failure, and the guard through which no panic passes.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use butai_runtime::{Error, ErrorKind};

use super::Text;

pub type butai_result = i32;
pub const BUTAI_OK: butai_result = 0;
pub const BUTAI_ERROR_ARGUMENT: butai_result = 1;
pub const BUTAI_ERROR_STALE: butai_result = 2;
pub const BUTAI_ERROR_WRONG_TYPE: butai_result = 3;
pub const BUTAI_ERROR_BUSY: butai_result = 4;
pub const BUTAI_ERROR_NOT_FOUND: butai_result = 5;
pub const BUTAI_ERROR_INVALID: butai_result = 6;
pub const BUTAI_ERROR_DAMAGED: butai_result = 7;
pub const BUTAI_ERROR_IO: butai_result = 8;
pub const BUTAI_ERROR_CANCELLED: butai_result = 9;
pub const BUTAI_ERROR_INTERNAL: butai_result = 10;

const KINDS: [(ErrorKind, butai_result); 6] = [
    (ErrorKind::NotFound, BUTAI_ERROR_NOT_FOUND),
    (ErrorKind::Invalid, BUTAI_ERROR_INVALID),
    (ErrorKind::Damaged, BUTAI_ERROR_DAMAGED),
    (ErrorKind::Io, BUTAI_ERROR_IO),
    (ErrorKind::Cancelled, BUTAI_ERROR_CANCELLED),
    (ErrorKind::Stale, BUTAI_ERROR_STALE),
];

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// Why a call failed.
pub(crate) struct Failure {
    code: butai_result,
    error: Error,
}

struct Last {
    failure: Failure,
    message: CString,
    hint: CString,
}

thread_local! {
    // Always reached by `try_with`, since C++ runs static destructors after those of threads.
    static LAST: RefCell<Option<Last>> = const { RefCell::new(None) };
}

impl Failure {
    pub fn new(code: butai_result, cause: impl Display) -> Self {
        let kind = KINDS.iter().find(|(_, known)| *known == code).map_or(ErrorKind::Invalid, |(kind, _)| *kind);
        Self { code, error: Error::new(kind, cause) }
    }

    /// The caller has passed something that can never be right.
    pub fn argument(cause: impl Display) -> Self {
        Self::new(BUTAI_ERROR_ARGUMENT, cause)
    }

    /// A number is none of the constants that begin with `prefix`.
    pub fn unknown(prefix: &str, number: i32) -> Self {
        Self::argument(format_args!("{number} is not a {prefix} constant"))
    }

    pub fn not_found(cause: impl Display) -> Self {
        Self::new(BUTAI_ERROR_NOT_FOUND, cause)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { error: self.error.with_hint(hint), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = KINDS.iter().find(|(kind, _)| *kind == error.kind()).map_or(BUTAI_ERROR_INVALID, |(_, code)| *code);
        Self { code, error }
    }
}

/// Runs the body of a C function.
pub(crate) fn call(body: impl FnOnce() -> Result) -> butai_result {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => BUTAI_OK,
        Ok(Err(failure)) => record(failure),
        Err(panic) => {
            let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            let cause = format!("Butai panicked: {}", text.unwrap_or("no message"));
            record(Failure::new(BUTAI_ERROR_INTERNAL, cause).hint("please report this as a bug"))
        }
    }
}

/// Runs a callback that returns a code, and gives the failure that it left on this thread.
pub(crate) fn answer(callback: impl FnOnce() -> butai_result) -> Result<(), Error> {
    // The caller may still hold the earlier message, and the callback must not be blamed for it.
    let earlier = LAST.try_with(RefCell::take).ok().flatten();
    let code = callback();
    let left = LAST.try_with(|last| last.replace(earlier)).ok().flatten();
    match left {
        _ if code == BUTAI_OK => Ok(()),
        Some(last) if last.failure.code == code => Err(last.failure.error),
        _ => {
            let failure = Failure::new(code, format_args!("a callback failed with code {code}"));
            Err(failure.hint("have it return `butai_fail(...)`, which gives the reason").error)
        }
    }
}

fn record(failure: Failure) -> butai_result {
    let code = failure.code;
    let (message, hint) = (terminated(&failure.error.to_string()), terminated(failure.error.hint().unwrap_or("")));
    _ = LAST.try_with(|last| last.replace(Some(Last { failure, message, hint })));
    code
}

/// The text as C reads it. A NUL within it would hide the rest.
pub(crate) fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

fn last(part: fn(&Last) -> &CString) -> *const c_char {
    LAST.try_with(|last| last.borrow().as_ref().map(|last| part(last).as_ptr())).ok().flatten().unwrap_or(c"".as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn butai_error_message() -> *const c_char {
    last(|last| &last.message)
}

#[unsafe(no_mangle)]
extern "C" fn butai_error_hint() -> *const c_char {
    last(|last| &last.hint)
}

#[unsafe(no_mangle)]
extern "C" fn butai_fail(code: butai_result, message: Text, hint: Text) -> butai_result {
    call(|| {
        let code = if code == BUTAI_OK { BUTAI_ERROR_INVALID } else { code };
        let failure = Failure::new(code, message.lossy().unwrap_or("no reason was given".into()));
        Err(hint.lossy().filter(|hint| !hint.is_empty()).into_iter().fold(failure, Failure::hint))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
