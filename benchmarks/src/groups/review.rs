//! Reviewing large changes: `diff` of many prefabs, siblings and overrides.

use std::fs;

use anyhow::{Context, Result, ensure};
use butai_testkit::{Scratch, yaml};

use crate::bench::Bench;
use crate::inputs::let_files_age;
use crate::measure::{compare, run};
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

/// How much the time may rise over a tenfold size and still count as linear.
const LINEAR: f64 = 12.0;
/// Those of mrtk3 that have a GameObject of their own.
const EDITED_PREFABS: usize = 132;

/// Writes a project of some size, in which each changed value is this.
type Write = fn(&Scratch, i64, u8);

/// Runs the group.
pub fn jobs(bench: &Bench) {
    bench.job("`diff` of one line in each of 132 prefabs of mrtk3", || real_prefabs(bench));
    let shapes: [(&str, i64, Write); 5] = [
        ("changed prefabs", 200, prefabs),
        ("siblings with their own names", 2000, |to, count, value| {
            siblings(to, count, value, |at| format!("Crate {at}"))
        }),
        ("siblings with one name", 2000, |to, count, value| siblings(to, count, value, |_| "Crate".into())),
        ("siblings with `:` and `/` in their names", 2000, |to, count, value| {
            siblings(to, count, value, |at| format!("rig:Crate/{}[{}]", at / 4, at % 2))
        }),
        ("overrides in one array", 2000, overrides),
    ];
    for (what, count, write) in shapes {
        bench.job(&format!("Growth of `diff` to ten times the {what}"), || {
            let [small, large] = [count, 10 * count].map(|count| {
                let project = Scratch::unity();
                write(&project, count, 1);
                project.commit("Start");
                write(&project, count, 2);
                project
            });
            let_files_age();
            let medians = compare(|| diff(bench, &large, 10 * count), || diff(bench, &small, count))?;
            Ok(Row::new(medians, Unit::Seconds, &count.to_string(), AtMost(LINEAR)))
        });
    }
}

/// The time of a diff, if it counts this many changes.
fn diff(bench: &Bench, project: &Scratch, changes: i64) -> Result<f64> {
    let finished = run(&mut bench.butai(&project.root(), &["diff"]), [0])?;
    let summary = String::from_utf8_lossy(&finished.output).lines().last().unwrap_or_default().to_owned();
    ensure!(summary.starts_with(&format!("{changes} changes")), "not {changes} changes: {summary}");
    Ok(finished.seconds)
}

fn with_body(id: i64, name: &str, father: i64, mass: u8) -> String {
    let body = yaml::object(54, "Rigidbody", id + 2, &format!("m_GameObject: {{fileID: {id}}}\nm_Mass: {mass}"));
    yaml::node(id, name, father, &[], &[id + 2]) + &body
}

/// One scene uses them all.
fn prefabs(project: &Scratch, count: i64, value: u8) {
    let prefab = yaml::file(&[with_body(10, "Crate", 0, value)]);
    (1..=count).for_each(|at| project.asset(&format!("Assets/Crate{at}.prefab"), at as u32, &prefab));
    let instances: Vec<_> = (1..=count).map(|at| yaml::instance(at * 100, at as u32, 0, &[], "")).collect();
    project.asset("Assets/Yard.unity", 1 << 20, yaml::file(&instances));
}

fn siblings(project: &Scratch, count: i64, value: u8, name: fn(i64) -> String) {
    let transforms: Vec<_> = (2..count + 2).map(|at| at * 10 + 1).collect();
    let children = (2..count + 2).map(|at| with_body(at * 10, &name(at), 11, value));
    let objects: Vec<_> = [yaml::node(10, "Yard", 0, &transforms, &[])].into_iter().chain(children).collect();
    project.asset("Assets/Yard.unity", 1, yaml::file(&objects));
}

fn overrides(project: &Scratch, count: i64, value: u8) {
    let stops = format!("stops:\n{}", "- wait: 0\n".repeat(count as usize));
    let prefab = [yaml::node(10, "Route", 0, &[], &[12]), yaml::script(12, 10, 9, &stops)];
    project.asset("Assets/Route.prefab", 1, yaml::file(&prefab));
    let pair = |at| (format!("stops.Array.data[{at}].wait"), format!("{value}.{at}"));
    let pairs: Vec<_> = (0..count).map(pair).collect();
    let overrides: Vec<_> = pairs.iter().map(|(path, value)| (12, &**path, &**value)).collect();
    project.asset("Assets/Yard.unity", 2, yaml::file(&[yaml::instance(100, 1, 0, &overrides, "")]));
}

fn real_prefabs(bench: &Bench) -> Result<Row> {
    let whole = butai_testkit::unpacked("projects/mrtk3").context("../shared/data is missing")?;
    let (copy, project) = (Scratch::copy_of(&whole), butai_testkit::project("mrtk3").unwrap_or_default());
    copy.commit("Start");
    let files = butai_testkit::files_under(&copy.root());
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "prefab")) {
        fs::write(file, fs::read_to_string(file)?.replacen("\n  m_Layer: ", "\n  m_Layer: 1", 1))?;
    }
    let_files_age();
    let root = copy.root().join(project.strip_prefix(&whole)?);
    let ours = || {
        let finished = run(&mut bench.butai(&root, &["diff", "--json"]), [0])?;
        let files = finished.json()?.as_array().map_or(0, Vec::len);
        ensure!(files == EDITED_PREFABS, "the diff lists {files} files");
        Ok(finished.seconds)
    };
    let medians = compare(ours, || Ok(run(&mut bench.butai(&root, &["check", "--json"]), [0, 1])?.seconds))?;
    Ok(Row::new(medians, Unit::Seconds, "`check`", AtMost(3.0)))
}
