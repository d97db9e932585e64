//! Saving a link whose meshes all have one name, so that each file needs a number.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use butai_testkit::Scratch;
use butai_testkit::link::{Client, complete};
use serde_json::{Map, Value, json};

use crate::bench::Bench;
use crate::measure::compare;
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

const MESHES: usize = 500;
/// How much the time may rise over a tenfold size and still count as linear.
const LINEAR: f64 = 12.0;

/// Runs the job.
pub fn job(bench: &Bench) {
    bench.job("Growth of `link --save` to ten times the equally named meshes", || {
        let medians = compare(|| save(bench, 10 * MESHES), || save(bench, MESHES))?;
        Ok(Row::new(medians, Unit::Seconds, &MESHES.to_string(), AtMost(LINEAR)))
    });
}

/// The time from sending the scene until the command has saved it into a new project, and has ended.
fn save(bench: &Bench, count: usize) -> Result<f64> {
    let project = Scratch::unity();
    let mut command = bench.butai(&project.root(), &["link", "--json", "--once", "--port", "0"]);
    let mut butai = command.args(["--save", "Assets/Dock.unity"]).stdout(Stdio::piped()).spawn()?;
    let lines = BufReader::new(butai.stdout.take().expect("it is piped")).lines();
    let mut events = lines.map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
    let listening = events.next().context("`butai link` did not start")?;
    let mut client = Client::connect(listening["address"].as_str().unwrap_or_default().parse()?);

    let cube = client.cube();
    let meshes: Map<_, _> = (0..count).map(|at| (at.to_string(), cube.clone())).collect();
    let nodes: Map<_, _> = meshes.keys().map(|id| (id.clone(), json!({"name": "Cube", "mesh": id}))).collect();
    let (update, start) = (complete(json!({"meshes": meshes, "nodes": nodes})), Instant::now());
    client.update(update);
    client.expect("applied");
    drop(client);
    let written: usize = events.filter_map(|event| event["written"].as_array().map(Vec::len)).sum();
    let (status, seconds) = (butai.wait()?, start.elapsed().as_secs_f64());
    ensure!(status.success() && written == count + 1, "it wrote {written} files, and ended with {status}");
    Ok(seconds)
}
