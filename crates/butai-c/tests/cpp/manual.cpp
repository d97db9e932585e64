// The manual's C++ examples. The test saves each as a file, named for its page and its place there.
#include <optional>

#include <butai/butai.hpp>
#include <butai/link.hpp>
#include <butai/replay.hpp>

#include "artist.hpp"
#include "check.hpp"

static void load_and_emit() {
    double seconds = 0.1;
    auto draw = [](auto, uint32_t width, uint32_t) { CHECK(width > 0); };
#include "cpp-1.inc"
    CHECK(hero.wait() && sparks.parameters()->looping && sparks.parameters()->transform.position[1] == 1);
}

static void follow_a_scene() {
    auto assets = butai::Assets::open("game").value();
    auto level = assets.load<butai::Scene>("crate");
    butai::Scene spawned = assets.load<butai::Scene>("Assets/other.prefab").wait().value();
    level.wait().check();
    auto seen = level.version() - 1;
    size_t changes = 0;
    auto apply = [&](const butai_change &) { changes++; };
#include "cpp-2.inc"
    CHECK(changes > 0 && seen == level.version() && spawned.find("Crate/Lid"));
}

static void add_kinds() {
    auto assets = butai::Assets::open("game").value();
#include "cpp-3.inc"
    CHECK(subtitles.count().value() == 1);
}

static void record() {
    double now = 3;
    butai_guid prefab_guid = {{1}};
    butai_id door = {0, 9};
    std::vector<butai_id> ids = {butai::replay_id(7)};
    std::vector<butai_transform> poses = {{{4, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
#include "replay-engines-1.inc"
    CHECK(recorder.status()->frames == 1);
}

static void play() {
    double seconds = 0.1;
    butai_id recorded_car = butai::replay_id(7), ghost_car = butai::replay_id(8);
    size_t drawn = 0;
    auto feed = [](std::string_view name, const butai_input &) { CHECK(name == "right/trigger"); };
    auto draw = [&](const butai_id *ids, const butai_transform *poses, size_t count) {
        CHECK(count == 1 && ids[0] == ghost_car && near(poses[0].position[0], 4));
        drawn++;
    };
#include "replay-engines-2.inc"
    CHECK(drawn == 1);
}

// Takes the place of `butai::Link`: it listens on any free port, and its poll waits for an artist's scene.
struct Visited : butai::Link {
    static std::optional<Visited> listen() {
        butai::LinkOptions options;
        options.address = "127.0.0.1:0", options.token = "key";
        return Visited{butai::Link::listen(options).value()};
    }

    butai::Result<butai::LinkEvents> poll() const {
        Artist artist(status()->port);
        send_scene(artist);
        for (;; usleep(1000)) {
            auto events = butai::Link::poll().value();
            for (const auto &event : events)
                if (event.what == BUTAI_LINK_CHANGED) return events;
        }
    }
};

static void mirror_a_scene() {
    size_t vertices = 0, placed = 0;
    auto upload = [&](const butai_reference &, const butai::Mesh &mesh) { vertices += mesh.vertex_count; };
    auto place = [&](const auto &nodes) { placed += nodes.size(); };
#include "link-1.inc"
    CHECK(vertices == 3 && placed == 1);
}

int main(int, char **arguments) {
    begin(arguments);
    CHECK(!chdir(game.c_str()));
    load_and_emit();
    follow_a_scene();
    add_kinds();
    record();
    play();
    mirror_a_scene();
    finish();
}
