//! Rebuilds the binary when the embedded sample changes, which `include_dir!` does not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=sample");
}
