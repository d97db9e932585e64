//! The index as a cache.

use butai_testkit::Scratch;

use crate::open;

#[test]
fn a_second_opening_gives_the_same_index() {
    let scratch = Scratch::sample();
    assert_eq!(open(&scratch).reference_count(), open(&scratch).reference_count());
}
