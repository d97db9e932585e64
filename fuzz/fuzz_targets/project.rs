//! A folder of assets, metas and perhaps a `butai.toml`: it is indexed, checked and asked.
#![no_main]

use std::hint::black_box;

use butai_fuzz::bundle;
use butai_project::{Options, Project};

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let scratch = bundle::project(&bundle::files(input));
    let mut options = Options::default();
    options.cache = None;
    let Ok(project) = Project::open_with(scratch.root(), options) else { return };
    black_box((project.problems(), project.check(), project.reach().unused()));
    for asset in project.files() {
        black_box((asset.labels().count(), asset.all_dependencies(), asset.uses(&[])));
        black_box(asset.address().map(|address| project.find(address).is_ok()));
    }
});
