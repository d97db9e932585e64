// Listens, plays the artist on a loopback socket, and misuses the link.
#include <butai/link.hpp>

#include "artist.hpp"
#include "check.hpp"

using namespace butai;

// Polls until such an event comes, and gives its index.
static std::pair<LinkEvents, size_t> until(const Link &link, int what) {
    for (;; usleep(1000)) {
        auto events = link.poll().value();
        for (size_t at = 0; at < events.size(); at++) {
            if (events[at].what == what) return {events, at};
        }
    }
}

static void read_scene(const Link &link) {
    auto [events, at] = until(link, BUTAI_LINK_CHANGED);
    CHECK(events[at].time_changed && events[at].settings_changed && events.patch()->changes().size() == 5);
    auto mirror = link.mirror().value();
    CHECK(view(mirror.document) == "sail.ma" && near(mirror.frame, 12));
    CHECK(view(mirror.setting("sky")->choice) == "night" && near(mirror.setting("exposure")->value[0], 1.5));
    CHECK(mirror.setting("wind").code() == BUTAI_ERROR_NOT_FOUND);

    auto node = mirror.nodes().at(0);
    CHECK(view(node.name) == "Sail" && near(node.world[13], 200));
    CHECK(near(mirror.property(mirror.find("Sail:Rope")->id, "length")->number, 2.5));
    auto mesh = mirror.resolve<Mesh>(events.changed<Mesh>()->at(0)).value();
    CHECK(mesh.vertex_count == 3 && near(mesh.positions[3], 100) && mesh.parts().size() == 2);
    auto cloth = mirror.material(node.id, 0).value();
    butai_texture_use usage;
    CHECK(view(cloth.name) == "Cloth" && near(cloth.roughness, 0.25));
    CHECK(near(mirror.material(node.id, 1)->roughness, 0.5));
    CHECK(cloth.map(BUTAI_MAP_BASE, &usage).value()->width > 0 && usage.sampling.wrap[0] == BUTAI_WRAP_CLAMP);

    auto texture = mirror.map(events.changed<Material>()->at(0), "base").value();
    auto file = mirror.texture_file(texture).value();
    CHECK(file.bytes.data[1] == 'P' && !file.problem.length && to_string(file.asset) != std::string(32, '0'));
    CHECK(mirror.resolve<Texture>(texture)->height > 0);
    CHECK(mirror.resolve<Mesh>(texture).code() == BUTAI_ERROR_NOT_FOUND);
    CHECK(events.view(at).code() == BUTAI_ERROR_ARGUMENT && events.changed<Audio>().code() == BUTAI_ERROR_ARGUMENT);

    CHECK(link.assign_material(node.id, 0, {BUTAI_REFERENCE_ASSET, {{9}}, {0, 2100000}}));
    CHECK(until(link, BUTAI_LINK_CHANGED).first.patch()->changes().size() > 0);
    // The earlier mirror has not changed.
    CHECK(!link.mirror()->material(node.id, 0) && mirror.material(node.id, 0));
}

static void send_frame(const Link &link, Artist &artist) {
    artist.say(R"({"type": "view", "viewport": "persp", "width": 1, "height": 2, "depth": true,
        "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1],
        "left": -1, "right": 1, "bottom": -1, "top": 1, "near": 1, "far": 9})");
    auto [events, at] = until(link, BUTAI_LINK_VIEW);
    auto request = events.view(at).value();
    CHECK(view(events[at].text) == "persp" && request.height == 2 && request.wants_depth);
    CHECK(near(request.near_plane, 100) && near(request.camera[14], 500) && near(request.view[14], -500));

    const auto *pixels = reinterpret_cast<const uint8_t *>("downUPUP");
    CHECK(link.answer(events, at, {pixels, 1}).code() == BUTAI_ERROR_ARGUMENT);
    CHECK(link.answer(events, at, {nullptr, 2}).code() == BUTAI_ERROR_ARGUMENT);
    const float depth[] = {1, 1};
    LinkFrame frame(pixels, 2);
    frame.reserved = 1;
    CHECK(link.answer(events, at, frame).code() == BUTAI_ERROR_ARGUMENT);
    frame.reserved = 0, frame.is_bottom_up = 1, frame.depth = depth;
    CHECK(link.answer(events, at, frame) && has(artist.hear(), R"("depth":true}UPUPdown)"));
    CHECK(link.decline(events, at, "busy") && has(artist.hear(), "busy"));
    CHECK(link.redraw() && has(artist.hear(), "redraw"));
}

static void run() {
    LinkOptions options;
    butai_link none;
    options.address = "localhost";
    FAILS(ARGUMENT, "is no address", butai_link_listen(&options, &none));
    options.address = "0.0.0.0:0";
    FAILS(ARGUMENT, "needs a token", butai_link_listen(&options, &none));

    const char *folders[] = {game.c_str()}, *skies[] = {"day", "night"};
    butai_link_setting sky = {"sky", "Sky", BUTAI_SETTING_CHOICE, {2}, 0, 0, skies, 2};
    options.address = "127.0.0.1:0", options.token = "key", options.name = "Regatta", options.frames = 1;
    options.folders = folders, options.folder_count = 1, options.settings = &sky, options.setting_count = 1;
    options.space.axes = BUTAI_AXES_MAYA;
    FAILS(ARGUMENT, "none of its choices", butai_link_listen(&options, &none));
    sky.value[0] = 0;
    auto link = Link::listen(options).value();
    CHECK(link.poll()->size() == 0 && link.mirror()->nodes().empty() && !link.status()->is_connected);

    Artist artist(link.status()->port);
    auto welcome = artist.hear();
    CHECK(has(welcome, "Regatta") && has(welcome, R"(["day","night"])"));
    CHECK(view(until(link, BUTAI_LINK_CONNECTED).first[0].text) == "Chisel" && link.status()->is_connected);
    send_scene(artist);
    read_scene(link);
    CHECK(has(artist.hear(), "applied") && has(artist.hear(), "redraw"));
    send_frame(link, artist);

    artist.say(R"({"type": "update", "number": 2, "nodes": {"n": {"parent": "n"}}})");
    auto [events, at] = until(link, BUTAI_LINK_REFUSED);
    CHECK(has(std::string(view(events[at].text)), "cycle") && view(link.mirror()->nodes().at(0).name) == "Sail");
}

int main(int, char **arguments) {
    begin(arguments);
    run();
    finish();
}
