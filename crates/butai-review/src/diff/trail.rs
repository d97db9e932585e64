//! Following the paths of an object's edits, and spelling them with the keys of rows.

use std::cell::OnceCell;

use butai_scene::{Properties, Property, Step};
use foldhash::HashMap;

/// The longest key that reads better than a position.
const LONGEST_KEY: usize = 200;

/// A path, spelt by key and by position.
#[derive(Clone, Default)]
pub(super) struct Spelling {
    pub keyed: String,
    pub exact: String,
}

/// A map or list.
pub(super) struct Level<'a> {
    pub path: Spelling,
    /// None for the object itself.
    pub value: Option<Property<'a>>,
    pub entries: Vec<Property<'a>>,
    pub is_list: bool,
    key_counts: OnceCell<HashMap<String, usize>>,
}

/// The way to the latest edit. Edits come in order, so even a long list is walked once.
pub(super) struct Trail<'a> {
    steps: Vec<Step>,
    levels: Vec<Level<'a>>,
}

impl Spelling {
    pub fn key(&self, key: &str) -> Self {
        let join = |path: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
        Self { keyed: join(&self.keyed), exact: join(&self.exact) }
    }
}

impl<'a> Trail<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        let (path, entries) = (Spelling::default(), properties.fields().collect());
        let top = Level { path, value: None, entries, is_list: false, key_counts: OnceCell::new() };
        Self { steps: Vec::new(), levels: vec![top] }
    }

    /// From the object inwards.
    pub fn levels(&self) -> &[Level<'a>] {
        &self.levels
    }

    pub fn innermost(&self) -> &Level<'a> {
        &self.levels[self.levels.len() - 1]
    }

    pub fn enter(&mut self, steps: &[Step]) -> Option<&Level<'a>> {
        let shared = self.steps.iter().zip(steps).take_while(|(a, b)| a == b).count();
        self.steps.truncate(shared);
        self.levels.truncate(shared + 1);
        for step in &steps[shared..] {
            let (value, path) = self.levels.last()?.take(step)?;
            let (entries, is_list) = (value.children().collect(), value.shape() == butai_scene::Shape::List);
            self.levels.push(Level { path, value: Some(value), entries, is_list, key_counts: OnceCell::new() });
            self.steps.push(step.clone());
        }
        self.levels.last()
    }
}

impl<'a> Level<'a> {
    pub fn take(&self, step: &Step) -> Option<(Property<'a>, Spelling)> {
        match step {
            Step::Index(at) => self.entries.get(*at).map(|&item| (item, self.item(*at, item))),
            Step::Key(key, nth) => {
                let value = self.entries.iter().filter(|it| it.key() == Some(key)).nth(*nth)?;
                let mut path = self.path.key(&if *nth == 0 { key.clone() } else { format!("{key}#{nth}") });
                // The rows of an old table.
                if let Some(row) = self.row_key(*value).filter(|_| key == "data" && value.field("first").is_some()) {
                    path.keyed = format!("{}[{row}]", self.path.keyed);
                }
                Some((*value, path))
            }
        }
    }

    /// The path of an item that stands, or stood, at this position.
    pub fn item(&self, at: usize, item: Property<'_>) -> Spelling {
        let list = &self.path.keyed;
        let keyed = match self.row_key(item) {
            // The key comes next in the path anyway.
            Some(_) if item.children().nth(1).is_none() => list.clone(),
            Some(key) if key.parse::<i64>().is_ok() => format!("{list}[id {key}]"),
            Some(key) => format!("{list}[{key}]"),
            None => format!("{list}[{at}]"),
        };
        Spelling { keyed, exact: format!("{}[{at}]", self.path.exact) }
    }

    /// The item's key, unless others have it too.
    pub fn row_key(&self, item: Property<'_>) -> Option<String> {
        let key = item.row_key().filter(|key| key.len() <= LONGEST_KEY)?;
        let counts = self.key_counts.get_or_init(|| {
            let mut counts = HashMap::default();
            self.entries.iter().filter_map(|it| it.row_key()).for_each(|key| *counts.entry(key).or_default() += 1);
            counts
        });
        // A list of one struct with one field looks like a table. Shaders start their properties with `_`.
        let is_table = item.children().nth(1).is_some() || counts.len() > 1 || key.starts_with('_');
        (is_table && counts.get(&key).is_none_or(|&count| count == 1)).then_some(key)
    }
}
