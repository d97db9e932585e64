//! The nodes of a scene, in pages that its copies share. So a copy with a few changes costs little.
//!
//! An edit that adds a line to a file changes the origins of all later nodes. A page only notes that, and shifts
//! its nodes when one is first read.

use std::ops::{Index, IndexMut, Range};
use std::sync::{Arc, OnceLock};

use crate::{Instance, Object};

const PAGE: usize = 256;
/// Bounds the work of reading a page after a long run of edits.
const MOST_STEPS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct NodeData {
    pub object: Object,
    pub components: Box<[Object]>,
    pub instance: Option<Instance>,
    pub parent: Option<u32>,
    pub depth: u32,
    /// The position after the last descendant.
    pub end: u32,
}

impl NodeData {
    pub fn shifted(&self, file: &str, shift: &impl Fn(u32) -> i32) -> Self {
        let components = self.components.iter().map(|component| component.shifted(file, shift)).collect();
        let instance = self.instance.as_ref().map(|instance| instance.shifted(file, shift));
        Self { object: self.object.shifted(file, shift), components, instance, ..*self }
    }
}

/// How the lines of one file have moved.
#[derive(Clone, Debug)]
pub(crate) struct Shift {
    pub file: Arc<str>,
    /// For each edit in turn, the first line that moved and how far.
    pub steps: Vec<(u32, i32)>,
}

impl Shift {
    /// How far `line` has moved in all.
    pub fn of(&self, line: u32) -> i32 {
        let step = |sum: i32, &(from, by): &(u32, i32)| match line.saturating_add_signed(sum) >= from {
            true => sum.saturating_add(by),
            false => sum,
        };
        self.steps.iter().fold(0, step)
    }
}

#[derive(Clone, Debug)]
struct Page {
    nodes: Arc<Vec<NodeData>>,
    pending: Option<Arc<Pending>>,
}

#[derive(Debug)]
struct Pending {
    shift: Shift,
    shifted: OnceLock<Arc<Vec<NodeData>>>,
}

impl Page {
    #[inline]
    fn read(&self) -> &Arc<Vec<NodeData>> {
        match &self.pending {
            None => &self.nodes,
            Some(pending) => pending.shifted.get_or_init(|| self.shifted(&pending.shift)),
        }
    }

    fn shifted(&self, shift: &Shift) -> Arc<Vec<NodeData>> {
        Arc::new(self.nodes.iter().map(|node| node.shifted(&shift.file, &|line| shift.of(line))).collect())
    }

    fn settle(&mut self) {
        *self = Self { nodes: self.read().clone(), pending: None };
    }

    #[inline]
    fn write(&mut self) -> &mut Vec<NodeData> {
        if self.pending.is_some() {
            self.settle();
        }
        Arc::make_mut(&mut self.nodes)
    }
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Pages {
    /// All but the last are full.
    pages: Vec<Page>,
    len: usize,
}

impl Pages {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn reserve(&mut self, nodes: usize) {
        self.pages.reserve_exact(nodes.div_ceil(PAGE));
    }

    pub fn push(&mut self, node: NodeData) {
        if self.len.is_multiple_of(PAGE) {
            // Most scenes are small prefabs and placeholders.
            let is_first = self.len == 0;
            self.pages.reserve_exact(usize::from(is_first));
            let nodes = Arc::new(Vec::with_capacity(if is_first { 1 } else { PAGE }));
            self.pages.push(Page { nodes, pending: None });
        }
        self.pages[self.len / PAGE].write().push(node);
        self.len += 1;
    }

    pub fn shrink_to_fit(&mut self) {
        if let Some(last) = self.pages.last_mut() {
            last.write().shrink_to_fit();
        }
    }

    pub fn shift_lines(&mut self, shift: &Shift) {
        for page in &mut self.pages {
            if page.pending.as_ref().is_some_and(|it| it.shift.file != shift.file || it.shift.steps.len() >= MOST_STEPS)
            {
                page.settle();
            }
            let earlier = page.pending.iter().flat_map(|it| &it.shift.steps);
            let shift = Shift { file: shift.file.clone(), steps: earlier.chain(&shift.steps).copied().collect() };
            page.pending = Some(Arc::new(Pending { shift, shifted: OnceLock::new() }));
        }
    }

    /// The positions outside which the two are known to have the same values, whatever their lines.
    pub fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<usize>> + 'a {
        let pairs = self.pages.iter().zip(&other.pages).enumerate();
        let unshared = pairs.filter(|(_, (ours, theirs))| !Arc::ptr_eq(&ours.nodes, &theirs.nodes));
        unshared.map(|(at, (ours, _))| at * PAGE..at * PAGE + ours.nodes.len())
    }
}

impl Index<usize> for Pages {
    type Output = NodeData;

    #[inline]
    fn index(&self, at: usize) -> &NodeData {
        &self.pages[at / PAGE].read()[at % PAGE]
    }
}

impl IndexMut<usize> for Pages {
    #[inline]
    fn index_mut(&mut self, at: usize) -> &mut NodeData {
        &mut self.pages[at / PAGE].write()[at % PAGE]
    }
}
