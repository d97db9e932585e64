// Each built-in kind of data, through the C++ wrapper with exceptions off.
#include <butai/butai.hpp>

#include "check.hpp"

using namespace butai;

namespace {

Assets open_game() {
    Options options;
    options.reload = BUTAI_RELOAD_ON_REQUEST;
    options.threads = 1;
    return Assets::open(game, options).value();
}

void names_and_groups() {
    Assets assets = open_game();
    auto text = assets.load<Text>("greeting", Priority::Low);
    text.hasten(Priority::High);
    Text greeting = text.wait().value();
    CHECK(greeting.view() == "Hello, stage!\n" && text.version() == 1 && text.poll().value());
    std::string guid = to_string(text.info().guid);
    butai_guid parsed;
    OK(butai_guid_parse(guid.c_str(), &parsed));
    CHECK(to_string(parsed) == "d0c8e05b47923a04ef1b4ac8f97c0bab");
    for (auto name : {guid, std::string(view(text.info().path))})
        CHECK(assets.load<Text>(name).get()->data == greeting.data);
    CHECK(assets.load<Bytes>("greeting").wait()->length == greeting.length);
    CHECK(assets.load<Text>(nullptr).wait().code() == BUTAI_ERROR_ARGUMENT);

    Group group;
    CHECK(group.add(assets.load_label<Bytes>("level1").value()) && group.wait());
    CHECK(group.progress()->done == 5 && group.progress()->fraction == 1);
    CHECK(assets.load_label<Texture>("level1")->size() == 1);
    CHECK(has(assets.load_label<Texture>("level2").error().hint, "level1"));
    CHECK(group.add(assets.load<Texture>("greeting")) && group.wait().code() == BUTAI_ERROR_INVALID);
    CHECK(group.failures().size() == 1 && has(group.failures()[0].message, "greeting.txt"));

    auto effect = assets.load<Effect>("sparks").wait().value();
    CHECK(effect.duration == 0.5 && effect.is_additive && effect.texture().value()->width > 0);
    auto whole = assets.load<EffekseerEffect>("Assets/whole.efkefc").wait().value();
    CHECK(whole.paths().size() == 2 && whole.file("hero.png")->data[1] == 'P' && !whole.file("gone.png"));
    CHECK(assets.load<EffekseerEffect>("Assets/cut.efkefc").wait().code() == BUTAI_ERROR_INVALID);
}

void budget() {
    Options options;
    options.budget = 1 << 20;
    Assets assets = Assets::open(game, options).value();
    size_t bytes = assets.load<Bytes>("hero").wait()->length;
    CHECK(assets.memory() == bytes && !assets.refresh());
    // A loading thread may hold the data for a moment longer.
    while (assets.memory() != 0) assets.free_unused();
}

void harbour(const char *sample) {
    Options options;
    options.space.axes = BUTAI_AXES_MAYA;
    Assets assets = Assets::open(sample, options).value();
    Scene scene = assets.load<Scene>("harbour").wait().value();
    Assets unity = Assets::open(sample).value();
    Scene in_metres = unity.load<Scene>("harbour").wait().value();

    auto nodes = scene.nodes(), originals = in_metres.nodes();
    size_t meshes = 0, textures = 0, lights = 0, sounds = 0, sprites = 0;
    for (size_t at = 0; at < nodes.size(); at++) {
        const butai_node &node = nodes[at];
        CHECK(node.parent < int32_t(at) && at + node.descendants < nodes.size() && node.id == originals[at].id);
        CHECK(std::abs(node.world[12] + 100 * originals[at].world[12]) < 0.1f);
        lights += size_t(scene.light_view(node.id)->exists);
        for (auto &sound : scene.sound_views(node.id).value()) sounds += bool(scene.resolve<Audio>(sound.clip));
        CHECK(scene.effect_views(node.id));
        if (auto shown = scene.sprite_view(node.id).value(); shown.exists) {
            sprites += scene.resolve<Sprites>(shown.sprite)->all().size();
        }
        if (auto shown = scene.mesh_view(node.id).value(); shown.exists) {
            Mesh mesh = scene.resolve<Mesh>(shown.mesh).value();
            for (size_t index = 0; index < mesh.index_count; index++) {
                CHECK(std::isfinite(mesh.positions[3 * mesh.indices[index] + 2] +
                                    mesh.normals[3 * mesh.indices[index] + 2]));
            }
            CHECK(mesh.parts().back().first_index + mesh.parts().back().index_count == mesh.index_count);
            textures += scene.material(node.id, 0)->map(BUTAI_MAP_BASE)->has_value();
            meshes++;
        }
    }
    CHECK(meshes > 30 && textures > 0 && lights > 5 && sounds > 0 && sprites > 0 && !scene.loose_objects().empty());
    CHECK(view(nodes[0].name) == "Main Camera" && scene.camera_view(nodes[0].id)->far_distance > 1000);
    CHECK(!scene.camera_view(nodes[1].id)->exists);

    butai_object ferry = scene.find("Town/Dock/Boat:Ferry").value();
    CHECK(view(ferry.class_name) == "MonoBehaviour" && ferry.script.target == BUTAI_REFERENCE_ASSET);
    CHECK(to_string(ferry.script.asset) == "c54d978c477e8d8ab811ebdd80a1f09d" && ferry.id.instance != 0);
    CHECK(scene.components(ferry.node)->size() == 4 && scene.object(ferry.id)->node == ferry.node);
    CHECK(scene.property(ferry.id, "stops[0].z")->number == -0.5 && !scene.property(ferry.id, "m_Name")->is_number);
    CHECK(has(scene.property(ferry.id, "m_Enabld").error().hint, "m_Enabled"));
    CHECK(scene.find("Town/Dok").code() == BUTAI_ERROR_NOT_FOUND && !scene.object({1, 2}));
    CHECK(scene.find("Town/Dok").error().hint == "did you mean `Town/Dock`?");

    Model boat = assets.load<Model>("Assets/Models/Boat.fbx").wait().value();
    butai_id hull = scene.find("Town/Dock/Boat/Model/Hull")->id;
    butai_reference shared = scene.mesh_view(hull)->mesh;
    CHECK(boat.resolve<Mesh>(shared)->positions == scene.resolve<Mesh>(shared)->positions);
    CHECK(boat.meshes().size() == 5 && boat.mesh(4) && !boat.mesh(5) && boat.material(boat.nodes().back().id, 0));

    Material wood = assets.load<Material>("Assets/Materials/Wood.mat").wait().value();
    butai_texture_use usage;
    Texture planks = assets.load<Texture>("Assets/Textures/Planks.png").wait().value();
    CHECK(view(wood.name) == "Wood" && wood.alpha == BUTAI_ALPHA_OPAQUE && wood.properties().size() > 5);
    CHECK(wood.texture("_MainTex", &usage).value()->pixels == planks.pixels && usage.transform[0] > 0);
    CHECK(!wood.texture("_Nothing").value() && planks.pixels[4 * planks.width * planks.height - 1] == 255);

    Sprites walker = assets.load<Sprites>("Assets/Sprites/Walker.png").wait().value();
    CHECK(walker.all().size() > 1 && walker.all()[1].rect[2] < float(walker.texture()->width));
    Audio bell = assets.load<Audio>("bell").wait().value();
    CHECK(bell.sample_rate >= 8000 && std::abs(bell.samples[2 * bell.frame_count - 1]) <= 1);
}

void reloads() {
    Assets assets = open_game();
    auto text = assets.load<Text>("greeting");
    Text old = text.wait().value();
    save("greeting.txt", "Encore");
    CHECK(assets.refresh() && text.version() == 2 && text.get()->view() == "Encore");
    CHECK(old.view() == "Hello, stage!\n" && assets.next_event()->path == "Assets/greeting.txt" &&
          !assets.next_event());
    save("greeting.txt", "half\xe6");
    CHECK(assets.refresh() && text.get()->view() == "Encore");
    Event event = assets.next_event().value();
    CHECK(event.failed && has(event.message, "greeting.txt:1") && to_string(event.guid) == to_string(text.info().guid));

    auto crate = assets.load<Scene>("crate");
    Scene before = crate.wait().value();
    butai_id transform = before.find("Crate:Transform")->id;
    auto fields = before.properties(transform).value();
    CHECK(view(fields[0].key) == "m_LocalRotation" && fields[0].children == 4 && fields[4].depth == 1 &&
          fields[4].number == 1);
    CHECK(before.properties(transform, "m_LocalPosition")->at(1).number == 0.5);

    std::string file = assets.load<Text>("crate").wait()->string();
    save("crate.prefab", file.replace(file.find("m_Name: Lid"), 11, "m_Name: Cover"));
    CHECK(assets.refresh());
    Patch patch = crate.get()->changes_since(before).value();
    butai_change change = patch.changes().at(0);
    CHECK(patch.changes().size() == 1 && change.what == BUTAI_CHANGE_SET_VALUE && view(change.path) == "m_Name");
    CHECK(change.object.id == before.find("Crate/Lid")->id && view(patch.values(0)->at(0).text) == "Cover");
    CHECK(patch.reorderings(0)->empty() && !patch.values(1));

    Scene renamed = crate.get().value();
    save("crate.prefab", file + "  m_ProbeAnchor: {fileID: 101}\n");
    CHECK(assets.refresh());
    patch = crate.get()->changes_since(renamed).value();
    butai_reference anchor = patch.values(0)->at(0).reference;
    CHECK(patch.changes().at(0).what == BUTAI_CHANGE_INSERT_ENTRY);
    CHECK(anchor.target == BUTAI_REFERENCE_LOCAL && anchor.id == transform);

    butai_patch raw;
    OK(butai_scene_diff({0}, before.raw(), &raw));
    Patch spawn(raw);
    size_t components = 0;
    for (auto &added : spawn.changes())
        components += added.what == BUTAI_CHANGE_ADD && added.list == BUTAI_LIST_COMPONENTS;
    CHECK(spawn.changes().size() == 8 && components == 6 && !spawn.values(0)->empty());
}

} // namespace

int main(int, char **arguments) {
    begin(arguments);
    names_and_groups();
    budget();
    harbour(arguments[2]);
    reloads();
    finish();
}
