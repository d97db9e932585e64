//! Effects, and Unity's particle systems.

use butai_scene::Space;
use glam::Vec3;

use crate::set::*;

#[test]
fn an_effect_is_drawn_where_its_particles_are_at_that_time() {
    let mut set = Set::new();
    let file = "butai-effect = 1\nbursts = [{ count = 1 }]\nlifetime = 3\nspeed = 1\nsize = 1\ncolor = \"#00ff00\"\n";
    let effect = set.asset("Spark.effect", 1, file);
    set.node("Spark").at([-2.0, 0.0, 0.0]).with(
        114,
        "MonoBehaviour",
        &format!("effectAsset: {effect}\nplayOnStart: 1"),
    );
    for space in [Space::UNITY, Space::MAYA] {
        let mut shown = set.show_in(space);
        assert!(shown.stage.has_effects());
        shown.stage.set_time(2.0);
        shown.expect([([-2.0, 2.0], GREEN), ([-2.0, 0.0], BLACK), ([-1.3, 2.0], BLACK)]);
        assert_eq!(shown.picked([-2.0, 2.0]), "Spark");
        shown.stage.set_time(3.5);
        shown.expect([([-2.0, 3.5], BLACK)]);
    }
}

#[test]
fn a_particle_system_emits_along_its_node_and_changes_colour() {
    let mut set = Set::new();
    let white = set.material(UNLIT, "m_Floats: [{_Surface: 1}]");
    let gradient = format!(
        "{{minMaxState: 1, maxGradient: {{key0: {}, key1: {}, ctime0: 0, ctime1: 65535, m_NumColorKeys: 2}}}}",
        written(RED, 1.0),
        written(BLUE, 1.0),
    );
    let system = format!(
        "lengthInSec: 1\nlooping: 1\nInitialModule: {{startLifetime: {{scalar: 3}}, startSpeed: {{scalar: 2}}}}\n\
         EmissionModule: {{enabled: 1, rateOverTime: {{scalar: 1}}}}\nColorModule: {{enabled: 1, gradient: {gradient}}}"
    );
    let node = set.node("Jet").at([-3.5, 0.0, 0.0]).turned(Vec3::Y, 90.0).with(198, "ParticleSystem", &system);
    node.with(199, "ParticleSystemRenderer", &format!("m_Materials: [{white}]"));
    let mut shown = set.show();
    shown.stage.set_time(0.5);
    shown.expect([([-2.5, 0.0], [213, 0, 43]), ([-0.5, 0.0], BLACK)]);
    shown.stage.set_time(1000.5);
    shown.expect([([-2.5, 0.0], [213, 0, 43]), ([-1.5, 0.0], BLACK), ([1.5, 0.0], [43, 0, 213]), ([3.5, 0.0], BLACK)]);
}

#[test]
fn particles_can_be_meshes_and_wait_for_a_script_except_in_a_lone_prefab() {
    let mut set = Set::new();
    let green = set.unlit(GREEN);
    let system = "playOnAwake: 0\nlooping: 0\nInitialModule: {startSpeed: {scalar: 0}, startSize: {scalar: 2}}\n\
                  EmissionModule: {enabled: 1, m_Bursts: [{time: 0, countCurve: {scalar: 1}}]}";
    let renderer = format!("m_RenderMode: 4\nm_Mesh: {CUBE}\nm_Materials: [{green}]");
    set.node("Puff").turned(Vec3::Z, 45.0).with(198, "ParticleSystem", system).with(
        199,
        "ParticleSystemRenderer",
        &renderer,
    );
    set.show().expect([([0.0, 0.0], BLACK)]);

    set.asset("Puff.prefab", 1, set.project.read("Assets/Set.unity"));
    let mut shown = Shown::new(open(&set.project.root(), Space::BLENDER), "Assets/Puff.prefab");
    shown.expect([([1.1, 0.0], GREEN), ([0.9, 0.9], BLACK)]);
}
