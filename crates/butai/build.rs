//! Lists the plug-ins' files for embedding, and rebuilds the binary when those or the embedded sample change, which
//! `include_dir!` does not notice by itself.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=sample");
    // Merges and the editor run on the main thread, whose stack is 8 MB elsewhere and 1 MB on Windows.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var_os("CARGO_CFG_TARGET_ENV").is_some_and(|it| it == "msvc");
        println!("cargo::rustc-link-arg-bins={}{}", if is_msvc { "/STACK:" } else { "-Wl,--stack," }, 8 << 20);
    }

    // `plug-ins` holds symbolic links, which `cargo package` follows.
    let (links, mut files) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("plug-ins"), Vec::new());
    for name in ["butai_blender", "butai_core", "butai_maya", "plug-ins"] {
        let mut folder = links.join(name);
        // Git on Windows may check a link out as a file that holds its target.
        if folder.is_file() {
            folder = links.join(fs::read_to_string(&folder)?.trim());
        }
        println!("cargo::rerun-if-changed={}", folder.display());
        for entry in fs::read_dir(folder)? {
            let (file, path) = entry.map(|it| (it.file_name(), it.path()))?;
            if path.extension().is_some_and(|it| it == "py" || it == "toml") {
                files.push(format!("({name:?}, {file:?}, include_str!({path:?})),\n"));
            }
        }
    }
    files.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("plug_ins.rs"), format!("&[\n{}]\n", files.concat()))
}
