//! Comparing and merging files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use butai_unity::{Document, Splice};
use memchr::memmem;

use crate::bench::{Bench, remove, work};
use crate::inputs::scene;
use crate::measure::{Finished, compare, run};
use crate::peers::git;
use crate::report::Target::AtMost;
use crate::report::{MB, Row, Unit};

/// How much the time per megabyte may rise over a tenfold size and still count as linear.
const LINEAR: f64 = 1.2;
const EDITS_PER_MB: usize = 3;
/// What the name of each renamed object starts with.
const RENAMED: &str = "Renamed";

/// Runs the group.
pub fn jobs(bench: &Bench) {
    bench.job("`merge` of all real cases", || real_merges(bench));
    bench.job("`diff --files` on a 1 MB scene", || {
        let sides = Sides::generate(bench, 1)?;
        let mut peer = git(&sides.folder, &["diff", "--no-index", "--no-ext-diff", "base.unity", "both.unity"]);
        let medians = compare(|| sides.diff(bench), || sides.check_diff(&run(&mut peer, [1])?))?;
        Ok(Row::new(medians, Unit::Seconds, "`git diff`", AtMost(2.0)).about(format!("{} edits", 2 * sides.edits)))
    });
    for (command, seconds) in [("merge", Sides::merge as fn(&_, &_) -> _), ("diff --files", Sides::diff)] {
        for (from, to) in [(1, 10), (10, 100)] {
            bench.job(&format!("Growth of `{command}` from {from} to {to} MB"), || {
                let (small, large) = (Sides::generate(bench, from)?, Sides::generate(bench, to)?);
                let per_mb = |sides: &Sides| Ok(seconds(sides, bench)? * MB as f64 / sides.both.len() as f64);
                let medians = compare(|| per_mb(&large), || per_mb(&small))?;
                Ok(Row::new(medians, Unit::SecondsPerMb, &format!("{from} MB"), AtMost(LINEAR)))
            });
        }
    }
}

/// Runs `butai merge` on a base, ours and theirs. Returns how it ended, and what it wrote.
fn merge(bench: &Bench, folder: &Path, sides: &[String; 3]) -> Result<(Finished, Vec<u8>)> {
    let out = work("merged").with_extension(Path::new(&sides[0]).extension().unwrap_or_default());
    remove(&out)?;
    let finished = run(bench.butai(folder, &["merge"]).args(sides).arg("-o").arg(&out), [0, 1])?;
    let merged = fs::read(out).with_context(|| format!("`merge` wrote nothing for {}", folder.display()))?;
    Ok((finished, merged))
}

fn sides_named(extension: &str) -> [String; 3] {
    ["base", "ours", "theirs"].map(|side| format!("{side}.{extension}"))
}

/// Checks that a result has conflict markers if the exit status says so, and none if it says otherwise.
fn check_markers(status: i32, merged: &[u8], folder: &Path) -> Result<()> {
    let has_markers = merged.starts_with(b"<<<<<<<") || memmem::find(merged, b"\n<<<<<<<").is_some();
    let agrees = !merged.is_empty() && has_markers == (status != 0);
    ensure!(agrees, "the result for {} disagrees with the exit status {status}", folder.display());
    Ok(())
}

fn real_merges(bench: &Bench) -> Result<Row> {
    let root = butai_testkit::unpacked("merges/real").context("the real merges in ../shared/data are missing")?;
    let mut cases = Vec::new();
    for base in butai_testkit::files_under(&root).iter().filter(|file| file.file_stem() == Some("base".as_ref())) {
        let sides = sides_named(&base.extension().unwrap_or_default().to_string_lossy());
        cases.push((base.parent().expect("it lies in a folder").to_owned(), sides));
    }
    let mut clean = 0;
    let ours = || {
        clean = 0;
        let seconds = cases.iter().map(|(folder, sides)| {
            let (finished, merged) = merge(bench, folder, sides)?;
            clean += usize::from(finished.status == 0);
            check_markers(finished.status, &merged, folder).map(|()| finished.seconds)
        });
        seconds.sum()
    };
    let peer = || {
        let seconds = cases.iter().map(|(folder, [base, ours, theirs])| {
            // The exit status is the number of conflicts.
            let finished = run(&mut git(folder, &["merge-file", "--stdout", ours, base, theirs]), 0..=127)?;
            ensure!(!finished.output.is_empty(), "`git merge-file` wrote nothing for {}", folder.display());
            Ok(finished.seconds)
        });
        seconds.sum()
    };
    let row = Row::new(compare(ours, peer)?, Unit::Seconds, "`git merge-file`", AtMost(1.5));
    Ok(row.about(format!("{clean} of {} without conflict", cases.len())))
}

/// A generated scene on disk: the base, ours with renamed objects, theirs with moved ones, and both together.
struct Sides {
    folder: PathBuf,
    /// The number of edits on each side.
    edits: usize,
    both: Vec<u8>,
}

impl Sides {
    fn generate(bench: &Bench, megabytes: usize) -> Result<Self> {
        let base = scene::generate(bench.project()?, megabytes)?;
        let edits = megabytes * EDITS_PER_MB;
        let renames = || spread(&base, edits, scene::GAME_OBJECT, "m_Name", |number| format!("{RENAMED}{number}"));
        let moves = || spread(&base, edits, scene::TRANSFORM, "m_LocalPosition.x", |number| format!("1{number}.375"));
        let folder = work(&format!("sides-{megabytes}"));
        fs::create_dir_all(&folder)?;
        let write = |name: &str, splices: Vec<Splice>| -> Result<Vec<u8>> {
            let mut side = base.clone();
            side.apply(splices)?;
            fs::write(folder.join(name), side.bytes())?;
            Ok(side.into_bytes())
        };
        write("base.unity", Vec::new())?;
        write("ours.unity", renames()?)?;
        write("theirs.unity", moves()?)?;
        let both = write("both.unity", renames()?.into_iter().chain(moves()?).collect())?;
        Ok(Self { folder, edits, both })
    }

    fn merge(&self, bench: &Bench) -> Result<f64> {
        let (finished, merged) = merge(bench, &self.folder, &sides_named("unity"))?;
        ensure!(finished.status == 0 && merged == self.both, "`merge` is wrong for {}", self.folder.display());
        Ok(finished.seconds)
    }

    fn diff(&self, bench: &Bench) -> Result<f64> {
        self.check_diff(&run(&mut bench.butai(&self.folder, &["diff", "--files", "base.unity", "both.unity"]), [0])?)
    }

    /// The time of a diff, if it shows the renames.
    fn check_diff(&self, diff: &Finished) -> Result<f64> {
        let shown = memmem::find_iter(&diff.output, RENAMED).count();
        ensure!(shown >= self.edits, "the diff shows {shown} of {} renames in {}", self.edits, self.folder.display());
        Ok(diff.seconds)
    }
}

/// Sets a property on `count` objects of a class, evenly spread over the scene.
fn spread(base: &Document, count: usize, class: u32, path: &str, value: fn(usize) -> String) -> Result<Vec<Splice>> {
    let objects: Vec<_> = scene::objects_of(base, class).collect();
    ensure!(objects.len() >= count, "the project's scenes have too few objects outside prefabs");
    let edit = |number: usize| {
        let object = objects[number * objects.len() / count];
        let fields = object.parse()?;
        Ok(fields.get(path).with_context(|| format!("{object:?} has no {path}"))?.set_text(&value(number)))
    };
    (0..count).map(edit).collect()
}
