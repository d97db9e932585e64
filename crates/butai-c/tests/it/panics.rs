//! No input is known to make the library panic, so its guard is compiled into this binary and tried directly.

use std::ffi::{CStr, c_char};

use crate::boundary::{BUTAI_ERROR_INTERNAL, call};

#[test]
#[allow(unsafe_code)]
fn a_panic_becomes_a_code_and_a_message() {
    unsafe extern "C" {
        safe fn butai_error_message() -> *const c_char;
    }
    assert_eq!(call(|| panic!("out of tea")), BUTAI_ERROR_INTERNAL);
    // SAFETY: it is never null, and valid until the next failure.
    assert_eq!(unsafe { CStr::from_ptr(butai_error_message()) }, c"Butai panicked: out of tea");
}
