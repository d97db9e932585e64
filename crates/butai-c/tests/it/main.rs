//! Tests of the C interface. They compile C and C++ against the libraries that cargo has built beside this binary.
#![cfg(target_os = "linux")]

mod agreement;
#[allow(unused, unsafe_code, non_camel_case_types)]
#[path = "../../src/boundary/mod.rs"]
mod boundary;
mod example;
mod panics;
mod programs;
mod toolchain;
mod unity;
