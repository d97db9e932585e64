//! Readable names for objects: `Root/Child`, `Root/Child[2]:Component`.
//!
//! The second of two equal siblings or components is `Name[2]`. A loose object is `Name:Type`, or its type
//! alone if it has no name. Names may hold `/`, `:` and brackets, so a path is never split: it is matched
//! against the names that exist.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use crate::names::{closest, composed};
use crate::{Located, Node, NodeId, Scene};

/// Why a path leads to no single object.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FindError {
    /// Nothing has that path.
    #[error("there is no object `{path}`")]
    #[non_exhaustive]
    NotFound {
        /// What was asked for.
        path: String,
        /// A path that exists and is much like it.
        suggestion: Option<String>,
    },
    /// Names that hold `/`, `:` or brackets make the path fit several objects.
    #[error("`{path}` fits {} objects", candidates.len())]
    #[non_exhaustive]
    Ambiguous {
        /// What was asked for.
        path: String,
        /// The objects that it fits.
        candidates: Vec<NodeId>,
    },
}

/// The positions of the nodes that bear each name, in order, under each parent's position.
pub(crate) type Bearers = HashMap<Option<usize>, HashMap<String, Vec<usize>>>;

fn numbered(name: &str, rank: u32) -> Cow<'_, str> {
    if rank == 1 { name.into() } else { format!("{name}[{rank}]").into() }
}

/// Each way in which `text` can start with the `rank`th bearer of `name`, as the text that is left.
fn after<'t>(text: &'t str, name: &str, rank: impl Fn() -> u32) -> impl Iterator<Item = &'t str> {
    let rests = text.strip_prefix(&*composed(name)).map(|rest| {
        let rank = rank();
        [(rank == 1).then_some(rest), rest.strip_prefix(&format!("[{rank}]"))]
    });
    rests.into_iter().flatten().flatten()
}

impl<'a> Node<'a> {
    /// The name, numbered if an earlier sibling has the same.
    pub fn label(self) -> Cow<'a, str> {
        numbered(self.name(), Located::from(self).rank())
    }

    /// The labels from the root down to here, joined by `/`.
    pub fn path(self) -> String {
        let mut labels: Vec<_> = std::iter::successors(Some(self), |node| node.parent()).map(Node::label).collect();
        labels.reverse();
        labels.join("/")
    }
}

impl<'a> Located<'a> {
    /// The path by which [`Scene::find`] finds this object.
    pub fn path(self) -> String {
        match (self.node(), self.component_label()) {
            (Some(node), Some(component)) => format!("{}:{component}", node.path()),
            (Some(node), None) => node.path(),
            (None, _) => numbered(&self.loose_name(), self.rank()).into_owned(),
        }
    }

    /// A component's type, numbered if an earlier component of its node has the same.
    pub fn component_label(self) -> Option<Cow<'a, str>> {
        self.component_index().map(|_| numbered(self.object().object_type().name(), self.rank()))
    }

    fn loose_name(self) -> Cow<'a, str> {
        let object = self.object();
        match object.name() {
            "" => object.object_type().name().into(),
            name => format!("{name}:{}", object.object_type().name()).into(),
        }
    }

    /// Which bearer of its name the object is, from 1.
    fn rank(self) -> u32 {
        let scene = self.scene();
        match self.node().zip(self.component_index()) {
            Some((node, index)) => {
                let name = self.object().object_type().name();
                node.components()[..=index].iter().filter(|it| it.object_type().name() == name).count() as u32
            }
            None => scene.ranks.get_or_init(|| scene.rank_all())[self.position()],
        }
    }
}

impl Scene {
    /// The object at a path such as `Town/Dock/Boat:Rigidbody`.
    pub fn find(&self, path: &str) -> Result<Located<'_>, FindError> {
        let children = |parent, _: &str| self.children_of(parent);
        let mut found = self.matches(&composed(path), children);
        if found.is_empty() && path.contains('\\') {
            found = self.matches(&composed(&path.replace('\\', "/")), children);
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(FindError::NotFound { path: path.into(), suggestion: self.suggest(path) }),
            _ => {
                let candidates = found.iter().map(|it| it.object().id()).collect();
                Err(FindError::Ambiguous { path: path.into(), candidates })
            }
        }
    }

    /// Whether `path` leads to this object alone. After the first call, its time does not grow with the scene.
    #[doc(hidden)]
    pub fn is_path_of(&self, path: &str, object: NodeId) -> bool {
        let bearers = self.bearers.get_or_init(|| {
            let mut bearers = Bearers::default();
            for node in self.nodes() {
                let siblings = bearers.entry(node.parent().map(Node::position)).or_default();
                siblings.entry(composed(node.name()).into()).or_default().push(node.position());
            }
            bearers.into()
        });
        let candidates = |parent: Option<Node<'_>>, text: &str| {
            let siblings = bearers.get(&parent.map(Node::position));
            let bearers_at = |end: usize| {
                let (all, number) = (siblings?.get(&text[..end])?, text[end..].strip_prefix('['));
                let rank = number.and_then(|rest| rest.split_once(']')?.0.parse::<usize>().ok()).unwrap_or(1);
                self.node_at(*all.get(rank.checked_sub(1)?)?)
            };
            text.match_indices(['/', ':', '[']).map(|(end, _)| end).chain([text.len()]).filter_map(bearers_at).collect()
        };
        matches!(self.matches(&composed(path), candidates)[..], [only] if only.object().id() == object)
    }

    fn children_of<'a>(&'a self, parent: Option<Node<'a>>) -> Vec<Node<'a>> {
        parent.map_or_else(|| self.roots().collect(), |parent| parent.children().collect())
    }

    /// `candidates` gives at least those children of a node, or roots, with whose name a text starts.
    fn matches<'a>(
        &'a self,
        path: &str,
        candidates: impl Fn(Option<Node<'a>>, &str) -> Vec<Node<'a>>,
    ) -> Vec<Located<'a>> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = candidates(None, path).into_iter().map(|root| (root, path)).collect();
        while let Some((node, text)) = pending.pop() {
            for rest in after(text, node.name(), || Located::from(node).rank()) {
                if rest.is_empty() {
                    found.push(node.into());
                } else if let Some(rest) = rest.strip_prefix('/') {
                    pending.extend(candidates(Some(node), rest).into_iter().map(|child| (child, rest)));
                } else if let Some(rest) = rest.strip_prefix(':') {
                    found.extend(component_named(node, rest));
                }
            }
        }
        let is_named = |it: &Located<'_>| after(path, &it.loose_name(), || it.rank()).any(str::is_empty);
        found.extend(self.loose_objects().filter(is_named));
        if found.is_empty() {
            let answers = |it: &Located<'_>| {
                let (name, mut types) = (it.object().name(), it.object().object_type().names());
                name == path
                    || types.any(|own| {
                        path == own || path.strip_prefix(name).and_then(|it| it.strip_prefix(':')) == Some(own)
                    })
            };
            found.extend(self.loose_objects().filter(|it| !path.is_empty() && answers(it)));
        }
        found
    }

    fn rank_all(&self) -> Vec<u32> {
        let mut counts = HashMap::new();
        let nodes = self.nodes().map(|node| (node.parent().map_or(1, |it| it.position() + 2), composed(node.name())));
        let loose = self.loose_objects().map(|it| (0, it.loose_name()));
        nodes.chain(loose).map(|key| *counts.entry(key).and_modify(|count| *count += 1).or_insert(1)).collect()
    }

    /// Mends the path one part at a time, or else finds its last part elsewhere in the scene.
    fn suggest(&self, path: &str) -> Option<String> {
        let (nodes, component) = path.rsplit_once(':').map_or((path, None), |(nodes, part)| (nodes, Some(part)));
        let mended = nodes.split('/').try_fold(None, |parent: Option<Node<'_>>, name| {
            closest_node(name, self.children_of(parent).into_iter()).map(Some)
        });
        let Some(node) = mended.flatten().or_else(|| closest_node(nodes.rsplit('/').next()?, self.nodes())) else {
            return closest(path, self.loose_objects().map(Located::path));
        };
        let component = component.and_then(|typed| closest(typed, node.objects().filter_map(Located::component_label)));
        Some(component.map_or_else(|| node.path(), |label| format!("{}:{label}", node.path())))
    }
}

fn closest_node<'a>(typed: &str, mut among: impl Iterator<Item = Node<'a>> + Clone) -> Option<Node<'a>> {
    let label = closest(typed, among.clone().map(Node::label))?;
    among.find(|node| node.label() == label)
}

/// A component by its label or, failing that, by its engine class.
fn component_named<'a>(node: Node<'a>, text: &str) -> Option<Located<'a>> {
    let components = node.objects().skip(1);
    let labelled = |nth| {
        let name = |it: &Located<'a>| it.object().object_type().names().nth(nth);
        components.clone().find(|it| name(it).is_some_and(|name| after(text, name, || it.rank()).any(str::is_empty)))
    };
    labelled(0).or_else(|| labelled(1)).or_else(|| {
        let is_of_class = |class: &str| text == class || (text == "Transform" && class == "RectTransform");
        let mut of_class = components.clone().filter(|it| is_of_class(it.object().object_type().class()));
        let own = (text == node.object().object_type().class()).then(|| node.into());
        of_class.next().filter(|_| of_class.next().is_none()).or(own)
    })
}
