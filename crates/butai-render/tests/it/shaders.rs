//! What a project's own shaders say of blending, depth and order; and lines.

use crate::set::*;

fn shaderlab(tags: &str, state: &str) -> String {
    format!(
        "Shader \"Own\" {{ Properties {{ _Src (\"Source\", Float) = 1 }}\n SubShader {{ Tags {{ {tags} }}\n\
         // Blend Zero Zero\n Pass {{ Tags {{ \"LightMode\" = \"ShadowCaster\" }} Blend Off }}\n Pass {{ {state} }} }} }}"
    )
}

/// A red card before a blue one, or behind it.
fn seen(name: &str, shader: &str, floats: &str, alpha: f32, depth: f32) -> Rgb {
    let mut set = Set::new();
    let shader = set.asset(name, 4800000, shader);
    let own = set.material(&shader, &format!("m_Floats: [{floats}], m_Colors: [{{_Color: {}}}]", written(RED, alpha)));
    let blue = set.unlit(BLUE);
    set.node("Own").at([0.0, 0.0, depth]).mesh(QUAD, &[&own]);
    set.node("Wall").mesh(QUAD, &[&blue]);
    set.show().colors([[0.0; 2]])[0]
}

#[test]
fn a_shader_s_text_says_how_it_blends() {
    let queue = "\"Queue\" = \"Transparent+1\"";
    for (state, floats, depth, wanted) in [
        ("", "", -1.0, RED),
        ("Blend One One", "", -1.0, [255, 0, 255]),
        ("Blend SrcAlpha OneMinusSrcAlpha", "", -1.0, [188, 0, 188]),
        ("Blend [_Src] [_Dst]", "{_Dst: 1}", -1.0, [255, 0, 255]),
        ("Blend [_Src] [_Dst]", "{_Dst: 0}", -1.0, RED),
        ("ColorMask 0 ZWrite Off", "", -1.0, BLUE),
        ("", "", 1.0, BLUE),
        ("ZTest Always", "", 1.0, RED),
    ] {
        let seen = seen("Own.shader", &shaderlab(queue, state), floats, 0.5, depth);
        assert!(is_near(seen, wanted), "{state} {floats}: {seen:?}");
    }
}

#[test]
fn so_does_a_graph() {
    for (surface, mode, wanted) in [(0, 0, RED), (1, 0, [188, 0, 188]), (1, 2, [188, 0, 255])] {
        let graph = format!(
            "{{\"m_Type\": \"Universal.ShaderGraph.UniversalUnlitSubTarget\"}}\n\n\
             {{\"m_Type\": \"UniversalTarget\", \"m_SurfaceType\": {surface}, \"m_AlphaMode\": {mode}}}"
        );
        let seen = seen("Own.shadergraph", &graph, "", 0.5, -1.0);
        assert!(is_near(seen, wanted), "{surface} {mode}: {seen:?}");
    }
}

#[test]
fn the_queue_comes_before_the_distance_unless_depth_is_written() {
    for (near_state, wanted) in [("ZWrite Off", GREEN), ("ZWrite On", RED)] {
        let mut set = Set::new();
        for (name, queue, state, color, depth) in [("Near", 3000, near_state, RED, -1.0), ("Far", 3100, "", GREEN, 1.0)]
        {
            let text =
                shaderlab(&format!("\"Queue\" = \"{queue}\""), &format!("Blend SrcAlpha OneMinusSrcAlpha {state}"));
            let shader = set.asset(&format!("{name}.shader"), 4800000, text);
            let material = set.material(&shader, &format!("m_Colors: [{{_Color: {}}}]", written(color, 1.0)));
            set.node(name).at([0.0, 0.0, depth]).mesh(QUAD, &[&material]);
        }
        set.show().expect([([0.0; 2], wanted)]);
    }
}

#[test]
fn a_line_joins_its_points_at_its_width() {
    let mut set = Set::new();
    let red = set.unlit(RED);
    let fields = format!(
        "m_Materials: [{red}]\nm_UseWorldSpace: 0\nm_Parameters: {{widthMultiplier: 1}}\n\
         m_Positions: [{{x: -3, y: 0, z: 0}}, {{x: 0, y: 0, z: 0}}, {{x: 0, y: -3, z: 0}}]"
    );
    set.node("Line").at([0.0, 1.0, 0.0]).with(120, "LineRenderer", &fields);
    let mut shown = set.show();
    shown.expect([([-2.0, 1.3], RED), ([0.3, -1.0], RED), ([-2.0, 1.8], BLACK), ([-1.5, -0.5], BLACK)]);
    assert_eq!(shown.picked([-2.0, 1.0]), "Line");
}

#[test]
fn a_mesh_comes_from_an_obj_file() {
    let mut set = Set::new();
    let mesh = set.asset("Wedge.obj", 4300000, "v 0 0 0\nv 3 0 0\nv 0 3 0\nf 1 2 3\nf 3 2 1\n");
    let red = set.unlit(RED);
    set.node("Wedge").mesh(&mesh, &[&red]);
    // Unity mirrors x.
    set.show().expect([([-1.0, 1.0], RED), ([1.0, 1.0], BLACK), ([-2.5, 2.5], BLACK)]);
}

#[test]
fn a_shader_that_is_cut_short_gets_a_warning() {
    for (name, text) in [("Own.shader", &shaderlab("", "")[..60]), ("Own.shadergraph", "{\"m_Type\": ")] {
        let mut set = Set::new();
        let shader = set.asset(name, 4800000, text);
        let own = set.material(&shader, "");
        set.node("Own").mesh(QUAD, &[&own]);
        assert_eq!(
            set.show().problems(),
            ["Paint: its shader cannot be read, so how it blends is a guess; `Own` needs it"]
        );
    }
}
