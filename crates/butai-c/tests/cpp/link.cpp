// Listens, plays the artist on a loopback socket, and misuses the link.
#include <arpa/inet.h>
#include <sys/socket.h>

#include <butai/link.hpp>

#include "check.hpp"

using namespace butai;

struct Artist {
    int connection = socket(AF_INET, SOCK_STREAM, 0);

    explicit Artist(uint32_t port) {
        sockaddr_in address{};
        address.sin_family = AF_INET, address.sin_port = htons(uint16_t(port));
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        CHECK(!connect(connection, reinterpret_cast<sockaddr *>(&address), sizeof address));
        put("BUTAILNK\1\0\0\0", 12);
        say(R"({"type": "hello", "client": "Chisel", "token": "key"})");
        CHECK(has(take(12), "BUTAILNK"));
    }
    ~Artist() { close(connection); }

    void put(const void *bytes, size_t length) {
        CHECK(!length || write(connection, bytes, length) == ssize_t(length));
    }
    void say(const std::string &head, const void *body = nullptr, size_t length = 0) {
        uint32_t lengths[] = {uint32_t(head.size()), uint32_t(length)};
        put(lengths, 8), put(head.data(), head.size()), put(body, length);
    }
    std::string take(size_t length) {
        std::string bytes(length, 0);
        CHECK(!length || recv(connection, bytes.data(), length, MSG_WAITALL) == ssize_t(length));
        return bytes;
    }
    // The next message's head, followed by its body.
    std::string hear() {
        uint32_t lengths[2];
        std::memcpy(lengths, take(8).data(), 8);
        return take(lengths[0] + lengths[1]);
    }
};

// Polls until such an event comes, and gives its index.
static std::pair<LinkEvents, size_t> until(const Link &link, int what) {
    for (;; usleep(1000)) {
        auto events = link.poll().value();
        for (size_t at = 0; at < events.size(); at++) {
            if (events[at].what == what) return {events, at};
        }
    }
}

static void send_scene(Artist &artist) {
    const float points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const uint32_t corners[] = {0, 1, 2};
    artist.say(R"({"type": "array", "name": "p"})", points, sizeof points);
    artist.say(R"({"type": "array", "name": "i"})", corners, sizeof corners);
    artist.say(R"({"type": "update", "number": 1, "complete": true, "document": "sail.ma", "time": {"frame": 12},
        "space": {"up": "y", "forward": "+z", "left_handed": false, "metres_per_unit": 1},
        "settings": {"sky": "night", "exposure": 1.5},
        "meshes": {"m": {"positions": "p", "corners": "i", "triangles": "i", "slots": 2}},
        "textures": {"t": {"path": "Assets/hero.png", "wrap": ["clamp", "repeat"]}},
        "materials": {"c": {"name": "Cloth", "roughness": 0.25, "maps": {"base": {"texture": "t"}}}},
        "nodes": {"n": {"name": "Sail", "mesh": "m", "materials": ["c"],
                        "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1]}}})");
}

static void read_scene(const Link &link) {
    auto [events, at] = until(link, BUTAI_LINK_CHANGED);
    CHECK(events[at].time_changed && events[at].settings_changed && events.patch()->changes().size() == 4);
    auto mirror = link.mirror().value();
    CHECK(view(mirror.document) == "sail.ma" && near(mirror.frame, 12));
    CHECK(view(mirror.setting("sky")->choice) == "night" && near(mirror.setting("exposure")->value[0], 1.5));
    CHECK(mirror.setting("wind").code() == BUTAI_ERROR_NOT_FOUND);

    auto node = mirror.nodes().at(0);
    CHECK(view(node.name) == "Sail" && near(node.world[13], 200));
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
    frame.is_bottom_up = 1, frame.depth = depth;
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
