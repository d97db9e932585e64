//! Which texture slots of a material its shader has.
//!
//! A material keeps the values of every shader that it ever had, and only the present one's count. Where a shader
//! cannot be read with certainty, the answer here is `None`.

use std::collections::BTreeSet;

use butai_scene::AssetId;
use butai_scene::shaderlab::{is_in_word, tokens};

use super::material_properties;
use crate::schema::Schema;
use crate::{Field, FileRef, RawObject, package_asset};

/// The names of a shader's texture properties. Other properties may be among them.
pub type Slots = BTreeSet<String>;

/// The class of materials.
pub const MATERIAL: u32 = 21;

/// The keys of a Shader Graph's objects that only say how they lie in its window.
pub const GRAPH_DRAWING: [&str; 3] = ["m_DrawState", "m_Position", "m_PreviewExpanded"];

/// Lines of the fileIDs of built-in shaders, and their texture properties.
const BUILT_IN: &str = include_str!("../packages/built_in_shaders.tsv");
/// The file of the editor's installation that holds them. Its other files use the same ids for other things.
const BUILT_IN_EXTRA: AssetId = AssetId::from_bytes([0, 0, 0, 0, 0, 0, 0, 0, 0xf0, 0, 0, 0, 0, 0, 0, 0]);

/// The name of the material's property that is written at `offset` of its file. Other classes have none.
pub fn slot_at(object: RawObject<'_>, fields: Field<'_>, offset: usize) -> Option<String> {
    let mut properties = material_properties(Schema::of_object(object), fields.children()).into_iter();
    let holds_offset = |value: Field<'_>| value.entry_span().contains(&offset);
    let (name, _) = properties.find(|(_, path)| fields.get(&path.to_string()).is_some_and(holds_offset))?;
    Some(name.into_owned())
}

/// The shader that a material names.
pub fn shader_of(fields: Field<'_>) -> Option<FileRef> {
    fields.field("m_Shader")?.reference()
}

/// The material that a variant takes its shader from, whichever it names itself.
pub fn parent_of(fields: Field<'_>) -> Option<FileRef> {
    fields.field("m_Parent")?.reference().filter(|parent| !parent.is_null())
}

/// The slots of a shader that comes with the editor or with a common package.
pub fn known_slots(shader: FileRef) -> Option<Slots> {
    let names = match shader.asset()? {
        BUILT_IN_EXTRA => {
            let lists_shader = |ids: &str| ids.split(' ').any(|id| id.parse() == Ok(shader.object().0));
            let mut rows = BUILT_IN.lines().filter_map(|row| row.split_once('\t'));
            rows.find(|(ids, _)| lists_shader(ids))?.1.trim_start_matches('-')
        }
        guid => package_asset(guid)?.texture_slots()?,
    };
    Some(names.split_ascii_whitespace().map(Into::into).collect())
}

/// The properties of a `.shader` file. A material stores no others, whatever the shader's code declares.
pub fn shaderlab_slots(text: &str) -> Option<Slots> {
    let mut tokens = tokens(text.trim_start_matches('\u{feff}'));
    tokens.next().filter(|first| first.eq_ignore_ascii_case("Shader"))?;
    // Without the block, which may come after the sub-shaders, a shader has no properties.
    let mut depth = 0_usize;
    loop {
        match tokens.next()? {
            "{" => depth += 1,
            "}" if depth <= 1 => return Some(Slots::new()),
            "}" => depth -= 1,
            word if depth == 1 && word.eq_ignore_ascii_case("Properties") => break,
            _ => {}
        }
    }
    tokens.next().filter(|&brace| brace == "{")?;
    // A property reads `[Attribute(x)] _Name ("Label", 2D) = "white" {}`.
    let (mut slots, mut before, mut depth) = (Slots::new(), ["", ""], 1_usize);
    for token in tokens {
        match token {
            "{" => depth += 1,
            "}" if depth == 1 => return Some(slots),
            "}" => depth -= 1,
            _ if token.starts_with('"') && before[1] == "(" => drop(slots.insert(before[0].into())),
            _ => {}
        }
        before = [before[1], token];
    }
    None
}

/// The properties of a Shader Graph. Up to version 9 of the package, each is JSON within a JSON string.
///
/// The textures of its nodes are left out. A material lists them, but the shader always takes the graph's own.
pub fn graph_slots(text: &str) -> Option<Slots> {
    const DEFAULT: &str = "m_DefaultReferenceName";
    let mut slots = Slots::new();
    for property in text.split(DEFAULT).skip(1) {
        let chosen = property.split_once("m_OverrideReferenceName").map(|(_, rest)| json_word(rest));
        let name = chosen.filter(|name| !name.is_empty()).unwrap_or(json_word(property));
        // The editor then makes a name up.
        slots.insert(Some(name).filter(|name| !name.is_empty())?.into());
    }
    // A virtual texture has a slot for each layer.
    slots.extend(text.split("layerRefName").skip(1).map(|rest| json_word(rest).into()));
    let is_whole = text.trim_end().ends_with('}') && !text.contains("\n<<<<<<<");
    (is_whole && (!slots.is_empty() || text.contains("UnityEditor.ShaderGraph.GraphData"))).then_some(slots)
}

/// Whether a sub-graph adds properties to the shaders that use it.
pub fn promotes_properties(sub_graph: &str) -> bool {
    sub_graph.split("promotedFromAssetID").skip(1).any(|rest| !json_word(rest).is_empty())
}

/// The word that a JSON string starts with, given the text from the end of its key on.
fn json_word(after_key: &str) -> &str {
    let value = after_key.splitn(3, '"').nth(2).unwrap_or_default();
    value.split(|letter| !is_in_word(letter)).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(slots: Option<Slots>) -> Option<String> {
        slots.map(|slots| Vec::from_iter(slots).join(" "))
    }

    #[test]
    fn shaderlab_gives_only_its_block_of_properties() {
        let shader = r#"/* Shader { */ shader "A/Properties { //" {
            CGINCLUDE sampler2D _InCode; } Properties { _Fake ("", 2D) ENDCG
            properties {
                [Header(Maps)] [NoScaleOffset] _MainTex("Base (RGB) }", 2D) = "white" { TexGen CubeReflect }
                // _Old ("Old", 2D) = "" {}
                /* _Older ("Older", 2D) = "" {} */ _Sky
                    ("空", Cube) = "" {}
                _Cut ("Cut", Range(0, 1)) = 0.5
            }
            SubShader { Pass { SetTexture [_Other] } } }"#;
        assert_eq!(joined(shaderlab_slots(shader)).unwrap(), "_Cut _MainTex _Sky");
        assert_eq!(joined(shaderlab_slots("\u{feff}Shader \"Flat\" { SubShader { Pass { } } }")).unwrap(), "");
        let end_of_block = shader.find("}\n            SubShader").unwrap();
        for (cut, _) in shader[..end_of_block].char_indices() {
            assert_eq!(shaderlab_slots(&shader[..cut]), None, "{cut}");
        }
        assert_eq!(shaderlab_slots("version https://git-lfs.github.com/spec/v1\n"), None);
    }

    #[test]
    fn a_graph_gives_the_reference_names_in_force() {
        let property = |default, chosen| {
            format!(
                r#"{{"m_Name": "_Label", "m_DefaultReferenceName": "{default}", "m_OverrideReferenceName": "{chosen}"}}"#
            )
        };
        let graph = [property("_Albedo", ""), property("Texture2D_1A", "_Mask")].join("\n\n");
        let old = format!(r#"{{"m_SerializedProperties": [{{"JSONnodeData": "{}"}}]}}"#, graph.replace('"', "\\\""));
        for text in [&graph, &old] {
            assert_eq!(joined(graph_slots(text)).unwrap(), "_Albedo _Mask");
        }
        assert_eq!(joined(graph_slots(r#"{"m_Type": "UnityEditor.ShaderGraph.GraphData"}"#)).unwrap(), "");
        for unreadable in ["", "{}", &property("", ""), &graph[..graph.len() - 1]] {
            assert_eq!(graph_slots(unreadable), None);
        }
    }

    #[test]
    fn shaders_that_are_not_on_disk_are_looked_up() {
        let slots = |id, guid| joined(known_slots(FileRef::from_text(&format!("{{fileID: {id}, guid: {guid}}}"))?));
        let extra = "0000000000000000f000000000000000";
        assert_eq!(slots(10752, extra).unwrap(), "_MainTex");
        assert_eq!(slots(10755, extra).unwrap(), "");
        assert!(
            slots(46, extra).is_some_and(|standard| standard.contains("_BumpMap") && !standard.contains("_BaseMap"))
        );
        assert!(slots(4800000, "933532a4fcc9baf4fa0491de14d08ed7").is_some_and(|lit| lit.contains("_BaseMap")));
        assert_eq!([slots(99999, extra), slots(10755, "0000000000000000e000000000000000")], [None, None]);
    }
}
