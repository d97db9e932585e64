//! What the targets in `fuzz_targets/` share.
//!
//! A fuzzer gives one run of bytes, and many decoders take several files: [`bundle`] splits it. [`lines`] alters text
//! in ways that keep its syntax, and [`laws`] holds whatever was decoded to its promises. `memory` caps
//! allocations in every target that links this crate.

pub mod bundle;
pub mod edit;
pub mod laws;
pub mod lines;
mod memory;

/// Makes [`lines::mutate`] the target's mutator.
#[macro_export]
macro_rules! mutate_lines {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::lines::mutate(data, size, most, seed)
                .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, most))
        });
    };
}
