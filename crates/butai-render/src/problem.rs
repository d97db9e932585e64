//! What cannot be drawn as the scene asks.

use butai_runtime::Error;
use butai_scene::{NodeId, Scene};

/// One reason for which nodes are drawn as a marker, plainly or not at all.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Problem {
    pub(crate) error: Error,
    pub(crate) nodes: Vec<NodeId>,
}

impl Problem {
    /// What is wrong, and what to do about it.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The nodes that suffer from it, in the scene's order. There is at least one.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// The error for people: its cause also gives the path that the first node has in `scene`.
    pub fn in_scene(&self, scene: &Scene) -> Error {
        // A spawned node is in no scene.
        let Some(first) = self.nodes.iter().find_map(|&id| scene.get(id)) else { return self.error.clone() };
        let others = match self.nodes.len() - 1 {
            0 => "needs".into(),
            1 => "and 1 more node need".into(),
            more => format!("and {more} more nodes need"),
        };
        let (known, cause) = (&self.error, format!("{}; `{}` {others} it", self.error.cause(), first.path()));
        let error = known.asset().into_iter().fold(Error::new(known.kind(), cause), Error::in_asset);
        let error = known.line().into_iter().fold(error, Error::at_line);
        known.hint().into_iter().fold(error, Error::with_hint)
    }
}
