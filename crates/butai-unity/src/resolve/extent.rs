//! How large a file will be once it is resolved, which is known before anything is copied.

use crate::{Limits, ReadError};

/// Components cost memory too, so a scene may hold this many objects for each node of the limit.
const OBJECTS_PER_NODE: usize = 8;

/// Counts that include whatever instances remove.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// How many levels of prefabs lie below.
    pub depth: usize,
    pub nodes: usize,
    pub objects: usize,
}

impl Extent {
    /// Adds an instance of `source`. An empty source stands for a placeholder.
    pub fn holding(self, source: Extent) -> Self {
        Self {
            depth: self.depth.max(source.depth + 1),
            nodes: self.nodes.saturating_add(source.nodes.max(1)),
            objects: self.objects.saturating_add(source.objects.max(2)),
        }
    }

    pub fn check(self, limits: Limits, line: Option<u32>) -> Result<(), ReadError> {
        let most_objects = limits.nodes.saturating_mul(OBJECTS_PER_NODE);
        if self.depth > limits.prefab_depth {
            let what = format!("prefabs nest {} levels deep", self.depth);
            Err(ReadError::limit(line, "prefab-depth", what, limits.prefab_depth))
        } else if self.nodes > limits.nodes {
            Err(ReadError::limit(line, "nodes", format!("it resolves to {} nodes or more", self.nodes), limits.nodes))
        } else if self.objects > most_objects {
            let what = format!("it resolves to {} objects and components or more", self.objects);
            Err(ReadError::limit(line, "nodes", what, most_objects))
        } else {
            Ok(())
        }
    }
}
