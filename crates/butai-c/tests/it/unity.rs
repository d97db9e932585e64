//! The Unity package. Its core runs against the dynamic library, and its components against the stand-ins for
//! UnityEngine in `tests/csharp`.

use std::collections::BTreeSet;
use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};
use std::process::Command;

use butai_testkit::{Scratch, files_under};

use crate::toolchain::{compiler, here, libraries, run};

const PACKAGE: &str = "../../integrations/unity";

/// A .NET SDK. Its compiler is called directly, which takes seconds and asks no server for packages.
struct Sdk {
    dotnet: PathBuf,
    compiler: PathBuf,
    /// The reference assemblies of .NET Standard 2.1, which Unity compiles against, and of the runtime.
    standard: PathBuf,
    runtime: PathBuf,
}

fn last_in(folder: &Path) -> Option<PathBuf> {
    read_dir(folder).ok()?.flatten().map(|entry| entry.path()).max()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = files_under(folder).into_iter().map(|file| folder.join(file));
    all.filter(|file| file.extension().is_some_and(|it| it == extension)).collect()
}

impl Sdk {
    /// The one on the path, or else the one that `scripts/test` installs.
    fn find() -> Option<Self> {
        [PathBuf::from("dotnet"), here("../../target/dotnet/lib/dotnet/dotnet")].into_iter().find_map(Self::of)
    }

    fn of(dotnet: PathBuf) -> Option<Self> {
        let listed = String::from_utf8(Command::new(&dotnet).arg("--list-sdks").output().ok()?.stdout).ok()?;
        let (version, folder) = listed.lines().last()?.strip_suffix(']')?.split_once(" [")?;
        let pack = |name: &str| last_in(&last_in(&Path::new(folder).with_file_name("packs").join(name))?.join("ref"));
        Some(Self {
            dotnet,
            compiler: Path::new(folder).join(version).join("Roslyn/bincore/csc.dll"),
            standard: pack("NETStandard.Library.Ref")?,
            runtime: pack("Microsoft.NETCore.App.Ref")?,
        })
    }

    fn command(&self, assembly: &Path, scratch: &Scratch) -> Command {
        let mut command = Command::new(&self.dotnet);
        command.arg(assembly).current_dir(scratch.root()).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        command.env("DOTNET_EnableDiagnostics", "0");
        command
    }

    fn compile(&self, scratch: &Scratch, sources: &Path, references: &Path, flags: &str) {
        let mut command = self.command(&self.compiler, scratch);
        command.args(["-nologo", "-langversion:9", "-warnaserror", "-warn:9999", "-optimize"]).args(flags.split(' '));
        command.args(files(references, "dll").iter().map(|file| format!("-r:{}", file.display())));
        run(command.args(files(sources, "cs")));
    }
}

#[test]
fn the_core_and_the_components_record_and_play_back() {
    let Some(sdk) = Sdk::find() else {
        let advice = "install the .NET 8 SDK, or install micromamba and run scripts/test";
        assert!(std::env::var_os("CI").is_none(), "{advice}");
        return eprintln!("The Unity package is not tested: {advice}");
    };
    let (scratch, runtime) = (Scratch::empty(), here(PACKAGE).join("Runtime"));
    let library =
        |sources: &Path, flags: &str| sdk.compile(&scratch, sources, &sdk.standard, &format!("-t:library {flags}"));
    library(&runtime.join("Core"), "-unsafe -doc:core.xml -out:Butai.Replay.dll");
    library(&here("tests/csharp/engine"), "-out:UnityEngine.dll");
    library(
        &runtime.join("Components"),
        "-doc:unity.xml -r:Butai.Replay.dll,UnityEngine.dll -out:Butai.Replay.Unity.dll",
    );
    let flags = "-r:Butai.Replay.dll,UnityEngine.dll,Butai.Replay.Unity.dll -out:Tests.dll";
    sdk.compile(&scratch, &here("tests/csharp/program"), &sdk.runtime, flags);
    let framework = r#"{"name": "Microsoft.NETCore.App", "version": "6.0.0"}"#;
    let options = format!(r#"{{"runtimeOptions": {{"rollForward": "LatestMajor", "framework": {framework}}}}}"#);
    scratch.write("Tests.runtimeconfig.json", options);

    assert_eq!(run(sdk.command(&scratch.path("Tests.dll"), &scratch).env("LD_LIBRARY_PATH", libraries())), "passed\n");
    let mut files = files_under(&scratch.root()).into_iter().filter(|it| it.ends_with("runs/one.replay"));
    let labels = butai_replay::Recording::open(files.next().unwrap()).unwrap().labels().unwrap();
    let head = butai_replay::Id::from(-1);
    assert_eq!((labels.names[&head].as_str(), labels.roles[&head]), ("Visor", butai_replay::Role::Head));
    assert!(labels.notes.values().eq(["1.0", "Kit"]) && labels.scene.unwrap().ends_with("Arena.unity"));
    // The program has written its view of each struct, constant and function as assertions about the headers.
    run(compiler("g++", "c++17").arg("-fsyntax-only").arg(scratch.path("layouts.cpp")));
}

/// Unity cannot write into a downloaded package, so it ignores a file that has no meta.
#[test]
fn each_file_and_folder_has_a_meta_with_a_guid_of_its_own() {
    let package = here(PACKAGE);
    let (metas, files): (Vec<_>, Vec<_>) =
        files_under(&package).into_iter().partition(|file| file.extension().is_some_and(|it| it == "meta"));
    let assets = files.iter().flat_map(|file| file.ancestors().take_while(|path| *path != package));
    let wanted: BTreeSet<_> = assets.map(|path| PathBuf::from(format!("{}.meta", path.display()))).collect();
    assert_eq!(metas.iter().cloned().collect::<BTreeSet<_>>(), wanted);

    let texts: Vec<_> = metas.iter().map(|meta| read_to_string(meta).unwrap()).collect();
    let guids: BTreeSet<_> = texts.iter().filter_map(|text| text.lines().nth(1)?.strip_prefix("guid: ")).collect();
    assert_eq!(guids.len(), metas.len());
}

#[test]
fn the_package_has_the_version_of_the_library() {
    let manifest = read_to_string(here(PACKAGE).join("package.json")).unwrap();
    assert!(manifest.contains(&format!(r#""version": "{}""#, env!("CARGO_PKG_VERSION"))));
}
