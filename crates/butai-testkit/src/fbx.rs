//! Made-up FBX models, put together object by object.

use std::fmt::Write;

/// An FBX file in the making. Objects are numbered from 1; 0 is the root.
#[derive(Default)]
pub struct Fbx {
    /// The body of `GlobalSettings`.
    pub settings: String,
    objects: String,
    links: String,
    count: usize,
}

impl Fbx {
    /// Adds an object under `parent`, and returns its number.
    pub fn add(&mut self, class: &str, name: &str, kind: &str, parent: usize, body: &str) -> usize {
        self.count += 1;
        let _ = writeln!(self.objects, "{class}: {}, \"{class}::{name}\", \"{kind}\" {{\n{body}\n}}", self.count);
        self.link(self.count, parent);
        self.count
    }

    /// Connects two objects.
    pub fn link(&mut self, child: usize, parent: usize) {
        let _ = writeln!(self.links, "C: \"OO\",{child},{parent}");
    }

    /// Adds an empty node.
    pub fn node(&mut self, name: &str, parent: usize, properties: &[(&str, &str)]) -> usize {
        self.add("Model", name, "Null", parent, &block(properties))
    }

    /// Returns the geometry, which has a triangle for each of `slots`. Its node has the number before.
    pub fn mesh(&mut self, name: &str, parent: usize, slots: &[usize]) -> usize {
        let node = self.node(name, parent, &[]);
        self.geometry(node, slots)
    }

    /// Gives a node a geometry with a triangle for each of `slots`.
    pub fn geometry(&mut self, node: usize, slots: &[usize]) -> usize {
        let (count, corners) = (slots.len(), vec!["0,1,-3"; slots.len()].join(","));
        let slots = slots.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let body = format!(
            "Vertices: *9 {{ a: 0,0,0,1,0,0,0,1,0 }}\nPolygonVertexIndex: *{} {{ a: {corners} }}\n\
             LayerElementMaterial: 0 {{\nMappingInformationType: \"ByPolygon\"\nMaterials: *{count} {{ a: {slots} }}\n}}",
            3 * count
        );
        self.add("Geometry", "Shape", "Mesh", node, &body)
    }

    /// A take from `start` seconds on. The y of a node's `property` has the three `values` one second before that,
    /// then, and a second later; in a take that starts before time 0, they lie around time 0.
    pub fn take(&mut self, node: usize, property: &str, start: i64, values: &str) {
        const SECOND: i64 = 46_186_158_000;
        let middle = start.max(0);
        let times = [middle - 1, middle, middle + 1].map(|seconds| (seconds * SECOND).to_string()).join(",");
        let [start, stop] = [start, middle + 1].map(|seconds| (seconds * SECOND).to_string());
        let span = [("LocalStart", &*start), ("LocalStop", &*stop)];
        let take = self.add("AnimationStack", "Take", "", 0, &block(&span));
        let layer = self.add("AnimationLayer", "Base", "", take, "");
        let channels = self.add("AnimationCurveNode", "T", "", layer, "");
        let keys = format!(
            "KeyTime: *3 {{ a: {times} }}\nKeyValueFloat: *3 {{ a: {values} }}\nKeyAttrFlags: *1 {{ a: 4 }}\n\
             KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\nKeyAttrRefCount: *1 {{ a: 3 }}"
        );
        let curve = self.add("AnimationCurve", "", "", 0, &keys);
        self.link_property(channels, node, property);
        self.link_property(curve, channels, "d|Y");
    }

    /// Connects an object to a property of another.
    pub fn link_property(&mut self, child: usize, parent: usize, property: &str) {
        let _ = writeln!(self.links, "C: \"OP\",{child},{parent},\"{property}\"");
    }

    /// The file, in ASCII.
    pub fn bytes(&self) -> Vec<u8> {
        let Self { settings, objects, links, .. } = self;
        let head = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}";
        format!("{head}\nGlobalSettings: {{\n{settings}\n}}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n")
            .into()
    }
}

/// A table of properties, each with its name and its values.
pub fn block(properties: &[(&str, &str)]) -> String {
    let lines = properties.iter().map(|(name, value)| format!("P: \"{name}\", \"\", \"\", \"\",{value}\n"));
    format!("Properties70: {{\n{}}}", lines.collect::<String>())
}
