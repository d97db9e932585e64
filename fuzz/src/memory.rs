//! A cap on single allocations. libFuzzer's own needs a sanitizer, and its cap on resident memory does not see room
//! that a decoder reserves on a length's word and never touches.

use std::alloc::{GlobalAlloc, Layout, System};

const MOST_BYTES: usize = 512 << 20;

struct Capped;

#[global_allocator]
static CAPPED: Capped = Capped;

// SAFETY: Each call either fails with null, or is the system's.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > MOST_BYTES { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
