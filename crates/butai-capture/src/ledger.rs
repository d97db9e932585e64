//! Which id each linked thing was saved under.
//!
//! A client's own ids need not outlive its session, and names change. So a thing is recognised by either.

use std::collections::VecDeque;

use butai_project::{Error, ErrorKind, Project, Result};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "butai link ledger";
const VERSION: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    format: String,
    version: u32,
    /// The scene's GUID.
    pub scene: String,
    /// Whether lights are saved for URP's falloff. It is settled by the first save, since people then tune them.
    #[serde(default)]
    pub inverse_square: bool,
    pub nodes: Vec<Row>,
    pub models: Vec<Row>,
    pub materials: Vec<Row>,
    pub textures: Vec<Row>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    /// A fileID or a GUID.
    pub id: String,
    /// The client's id.
    pub client: String,
    /// The name; for a node, a hash of its path.
    pub name: String,
}

/// A row for something that is there now.
pub struct Matched {
    pub row: Row,
    /// Its name at the last save, if that was another.
    pub old_name: Option<String>,
}

impl Ledger {
    pub fn new(scene: String, inverse_square: bool) -> Self {
        Self { format: FORMAT.into(), version: VERSION, scene, inverse_square, ..Self::default() }
    }

    pub fn read(project: &Project, path: &str) -> Result<Option<Self>> {
        let Some(bytes) = project.transaction()?.read(path)? else { return Ok(None) };
        let damaged = |cause: String, line| {
            let hint = "restore it from version control, or save the scene under another name";
            Error::new(ErrorKind::Invalid, cause).in_file(path, line).with_hint(hint)
        };
        let ledger: Self = serde_json::from_slice(&bytes).map_err(|it| {
            damaged(format!("the record of the last save is damaged: {it}"), it.line().try_into().ok())
        })?;
        match (ledger.format.as_str(), ledger.version) {
            (FORMAT, VERSION) => Ok(Some(ledger)),
            _ => Err(damaged("this release cannot read the record of the last save".into(), None)),
        }
    }

    /// One row to a line and sorted by id, so that it changes as little as the scene.
    pub fn text(&self) -> String {
        let list = |(key, rows): (&str, &Vec<Row>)| {
            let mut lines: Vec<_> = rows.iter().filter_map(|it| serde_json::to_string(it).ok()).collect();
            lines.sort();
            format!("\"{key}\": [\n{}\n]", lines.join(",\n"))
        };
        let Self { scene, nodes, models, materials, textures, .. } = self;
        let lists = [("nodes", nodes), ("models", models), ("materials", materials), ("textures", textures)].map(list);
        let falloff = if self.inverse_square { " \"inverse_square\": true," } else { "" };
        format!(
            "{{\"format\": \"{FORMAT}\", \"version\": {VERSION}, \"scene\": \"{scene}\",{falloff}\n{}}}\n",
            lists.join(",\n")
        )
    }
}

/// Gives each client id and name in `now` the id of its old row, or else a `fresh` one, which is asked for with a
/// rising number until it is free. Where the two point to different rows, the client's id counts if `trusts_client`.
pub fn assign(
    old: &[Row],
    now: Vec<(String, String)>,
    trusts_client: bool,
    fresh: impl Fn(&str, u64) -> String,
) -> Vec<Matched> {
    let (mut found, mut claimed) = (vec![None::<&Row>; now.len()], HashSet::default());
    for (by_client, by_name) in [(true, true), (trusts_client, !trusts_client), (!trusts_client, trusts_client)] {
        let mut free: HashMap<_, VecDeque<_>> = HashMap::default();
        for row in old.iter().filter(|it| !claimed.contains(&it.id)) {
            free.entry((by_client.then_some(&row.client), by_name.then_some(&row.name))).or_default().push_back(row);
        }
        for (slot, (client, name)) in found.iter_mut().zip(&now).filter(|it| it.0.is_none()) {
            let rows = free.get_mut(&(by_client.then_some(client), by_name.then_some(name)));
            *slot = rows.and_then(VecDeque::pop_front).filter(|it| claimed.insert(&it.id));
        }
    }
    let mut taken: HashSet<_> = old.iter().map(|it| it.id.clone()).collect();
    let matched = |((client, name), old): ((String, String), Option<&Row>)| {
        let mut free = || (0..).map(|attempt| fresh(&client, attempt)).find(|it| taken.insert(it.clone()));
        let id = old.map(|it| it.id.clone()).or_else(&mut free).unwrap_or_default();
        Matched { old_name: old.map(|it| it.name.clone()).filter(|it| *it != name), row: Row { id, client, name } }
    };
    now.into_iter().zip(found).map(matched).collect()
}
