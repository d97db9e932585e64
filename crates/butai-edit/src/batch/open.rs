//! One file while it is changed in steps.

use std::sync::Arc;

use butai_project::{Asset, Content, Project, Result};
use butai_scene::{Located, Node, NodeId};
use butai_unity::{Document, Resolved};

use super::Made;
use crate::Version;
use crate::draft::action;
use crate::edit::{Attempt, Edited, in_file, naming, refusal, resolve};

/// Cloning shares the content.
#[derive(Clone)]
pub(crate) struct Open<'p> {
    pub project: &'p Project,
    pub document: Arc<Document>,
    pub resolved: Arc<Resolved>,
}

impl<'p> Open<'p> {
    pub fn new(asset: Asset<'p>, unsaved: Option<&Document>) -> Result<Self> {
        let (project, path) = (asset.project(), asset.path());
        in_file(&path, || {
            if matches!(asset.content(), Content::Binary | Content::Text) {
                let hint = "change an instance of it, or make a variant";
                return Err(refusal("this is an imported file, whose objects cannot be changed", hint).into());
            }
            let document = unsaved.map_or_else(|| asset.document(), |unsaved| Ok(unsaved.clone()))?;
            Ok(Self { project, resolved: resolve(project, &path, &document)?.into(), document: document.into() })
        })
    }

    /// A file that need not exist yet.
    pub fn of_bytes(project: &'p Project, path: &str, bytes: Vec<u8>) -> Attempt<Self> {
        let document = Document::parse_with(bytes, project.limits())?;
        Ok(Self { project, resolved: resolve(project, path, &document)?.into(), document: document.into() })
    }

    pub fn empty(project: &'p Project, path: &str) -> Attempt<Self> {
        Self::of_bytes(project, path, butai_unity::edit::new_file(&[]))
    }

    /// A copy of the text, to be edited.
    pub fn text(&self) -> Document {
        (*self.document).clone()
    }

    pub fn version(&self) -> Version<'_> {
        Version::new(&self.document, &self.resolved)
    }

    pub fn take(&mut self, document: Document) -> Attempt {
        self.take_edited(Edited::new(self.project, self.version(), document)?);
        Ok(())
    }

    pub fn take_edited(&mut self, edited: Edited) {
        if let Some(resolved) = edited.resolved {
            self.take_resolved(edited.document, resolved);
        }
    }

    pub fn take_resolved(&mut self, document: Document, resolved: impl Into<Arc<Resolved>>) {
        (self.document, self.resolved) = (document.into(), resolved.into());
    }

    pub fn find(&self, object: &str) -> Attempt<Located<'_>> {
        Ok(self.resolved.find(object).map_err(|error| naming::no_object(&self.resolved, &error))?)
    }

    pub fn find_node(&self, object: &str) -> Attempt<Node<'_>> {
        self.node(self.find(object)?.object().id())
    }

    pub fn get(&self, id: NodeId) -> Attempt<Located<'_>> {
        action::object(&self.resolved, id)
    }

    pub fn node(&self, id: NodeId) -> Attempt<Node<'_>> {
        action::node(&self.resolved, id)
    }

    pub fn made(&self, id: NodeId) -> Attempt<Made> {
        let (path, object) = (self.resolved.path().into(), self.resolved.name_of(self.get(id)?));
        Ok(Made { path, object, id: self.resolved.display_id(id) })
    }
}

/// The object if it is a node, and not a component or a loose object.
pub(crate) fn as_node(object: Located<'_>) -> Option<Node<'_>> {
    object.node().filter(|_| object.component_index().is_none())
}

/// The object, and for a node all that it holds, parents first.
pub(crate) fn with_contents(object: Located<'_>) -> Vec<Located<'_>> {
    as_node(object).map_or(vec![object], |node| node.subtree().flat_map(Node::objects).collect())
}
