// The built-in kinds of instance, and kinds of the game's own, through the C++ wrapper.
#include <butai/butai.hpp>

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "check.hpp"

using namespace butai;

namespace {

void prefabs(const Assets &assets) {
    Prefabs props = Prefabs::create(assets).value();
    Prefab crate = props.emit("crate").value();
    CHECK(crate.phase().value() == Phase::Waiting && !crate.scene().value() &&
          props.emit_unique("crate").value() == crate);
    CHECK(crate.set_transform({{1, 2, 3}, {0, 0, 0, 1}, {2, 2, 2}}));
    while (crate.phase().value() == Phase::Waiting) props.update(0).check();

    std::vector<butai_placed_mesh> meshes;
    CHECK(crate.meshes(meshes) && meshes.size() == 2 && meshes[0].matrix[12] == 1 && meshes[0].matrix[13] == 3);
    CHECK(crate.mesh(1)->positions == meshes[1].key && crate.material(0, 0) && !crate.material(0, 1) && !crate.mesh(2));
    butai_id lid = crate.scene().value()->find("Crate/Lid")->id;
    CHECK(crate.set_node_active(lid, false) && crate.set_node_transform(lid, BUTAI_TRANSFORM_IDENTITY) &&
          props.update(0));
    CHECK(crate.meshes(meshes) && meshes.size() == 1 && !crate.node(lid)->is_visible &&
          crate.node(lid)->matrix[13] == 3);
    CHECK(crate.reset_node(lid) && props.update(0) && crate.node(lid)->is_visible);
    CHECK(crate.set_visible(false) && props.update(0) && crate.meshes(meshes) && meshes.empty());

    Prefabs moved = std::move(props);
    CHECK(crate.set_frames(30) && crate.parameters()->duration == 0.5 && moved.update(0.4) &&
          moved.count().value() == 1);
    CHECK(moved.update(0.1) && crate.phase().value() == Phase::Ended && crate.pause().code() == BUTAI_ERROR_STALE);
}

void particles(const Assets &assets) {
    auto sparks = assets.load<Effect>("sparks");
    sparks.wait().check();
    Particles effects = Particles::create(assets).value();
    Emitter a = effects.emit(sparks).value(), b = effects.emit(sparks).value(), c = effects.emit(sparks).value();
    CHECK(b.set_position(10, 0, 0) && c.set_seed(5) && c.set_looping(true) && effects.update(0) && effects.update(0.2));
    std::vector<butai_particle> first, second, third;
    CHECK(a.particles(first) && b.particles(second) && c.particles(third) && first.size() > 12);
    CHECK(near(first[0].position[0] + 10, second[0].position[0]) && first[0].position[0] != third[0].position[0]);
    CHECK(a.effect().value()->duration == 0.5 && effects.instances()->size() == 3);

    CHECK(b.pause() && effects.update(5) && b.phase().value() == Phase::Paused && near(b.time().value(), 0.2));
    CHECK(a.phase().value() == Phase::Ended && near(c.time().value(), 0.2));
    CHECK(b.resume() && b.set_speed(0.5) && effects.update(0.2) && near(b.time().value(), 0.3));
    CHECK(b.stop() && effects.count().value() == 1 && effects.stop_all() && effects.count().value() == 0);
}

void sounds(const Assets &assets) {
    auto asset = assets.load<Audio>("chime");
    Audio chime = asset.wait().value();
    auto loudest = [&](auto set_up) {
        Sounds manager = Sounds::create(assets, chime.sample_rate).value();
        set_up(manager, manager.emit(asset).value());
        std::vector<float> mixed(2 * chime.frame_count, NAN);
        CHECK(manager.update(0) && manager.mixer().mix(mixed.data(), chime.frame_count));
        CHECK(manager.mixer().mix(nullptr, 0) && !manager.mixer().mix(nullptr, 1));
        float sides[2] = {};
        for (size_t at = 0; at < mixed.size(); at++) sides[at % 2] = std::max(mixed[at], sides[at % 2]);
        return std::pair(sides[0], sides[1]);
    };
    float peak = *std::max_element(chime.samples, chime.samples + 2 * chime.frame_count);
    auto half = loudest([](Sounds &, Sound sound) { sound.set_volume(0.5f).check(); });
    CHECK(peak > 0.1f && std::abs(half.first - peak / 2) < 0.02f && half.first == half.second);
    auto left = loudest([](Sounds &, Sound sound) { sound.set_pan(-1).check(); });
    CHECK(left.first > 0.1f && near(left.second, 0));
    auto right = loudest([](Sounds &manager, Sound sound) {
        CHECK(sound.set_radius(1) && manager.set_listener({{-2, 0, 0}, {1, 0, 0}}));
    });
    CHECK(near(right.first, 0) && right.second > 0.01f && right.second < left.first);
    CHECK(!Sounds::create(assets, 0));
}

std::atomic<int> lines_alive;

// A file that names a text.
struct Line {
    std::string text;
    Asset<Texture> portrait;
    std::shared_ptr<void> counted;

    size_t bytes() const { return 1 << 20; }
    static Result<Line> load(Loading &loading) {
        std::string name(loading.read().value());
        if (name.empty()) throw std::runtime_error("no name in " + std::string(loading.path()));
        Result<Text> named = loading.require<Text>(name);
        if (!named) return named.error();
        CHECK(loading.read(name)->size() == named->length);
        lines_alive++;
        return Line{named->string(), loading.load<Texture>("hero"), {nullptr, [](void *) { lines_alive--; }}};
    }
};

struct Subtitles : Kind<Line, Own<Line>> {
    std::string &log;
    explicit Subtitles(std::string &to) : log(to) {}
    ~Subtitles() override { log += "gone"; }

    Result<State> start(const Own<Line> &line, const Parameters &parameters) override {
        if (parameters.speed == 0) return Error("it would never end", "give it a speed");
        log += "start " + line->text + ";";
        return line;
    }
    double length(const State &) noexcept override { return 1; }
    void apply(State &, const Parameters &, bool is_paused) noexcept override { log += is_paused ? "paused;" : ""; }
    bool advance(State &, const Parameters &parameters, double, double) noexcept override { return !parameters.user; }
    void restart(State &, const Parameters &, double time) noexcept override {
        log += "restart " + std::to_string(std::lround(time * 100)) + ";";
    }
    void stop(State &line) noexcept override { log += "stop " + line->text + ";"; }
};

void own_kinds(const Assets &assets) {
    save("greeting.txt", "Hi");
    save("intro.line", "greeting");
    save("empty.line", "");
    save("lost.line", "nobody");
    assets.refresh().check();
    CHECK(assets.load<Line>("Assets/empty.line").wait().error().message ==
          "Assets/empty.line: no name in Assets/empty.line");
    try {
        assets.load<Line>("Assets/lost.line").wait().check();
        CHECK(false);
    } catch (const Error &error) {
        CHECK(error.code == BUTAI_ERROR_NOT_FOUND && has(error.message, "nobody"));
    }
    auto intro = assets.load<Line>("Assets/intro.line");
    CHECK(intro.wait().value()->portrait.get() && assets.memory() > 1 << 20);

    std::string log;
    {
        auto subtitles = Manager<Subtitles>::create(assets, log).value();
        auto shown = subtitles.emit(intro).value(), stuck = subtitles.emit(intro).value();
        CHECK(!shown.state() && shown.set_looping(true) && stuck.set_speed(0) && subtitles.update(0));
        auto [failed, error] = subtitles.next_failure().value();
        CHECK(failed == stuck && error.message == "Assets/intro.line: it would never end" &&
              error.hint == "give it a speed");
        CHECK(error.what() == error.message + "\nhint: give it a speed");
        CHECK(!subtitles.next_failure() && subtitles.update(1.25));

        save("greeting.txt", "Bye");
        CHECK(assets.refresh() && subtitles.update(0) && (*shown.state())->text == "Bye");
        CHECK(shown.pause() && subtitles.update(1) && shown.resume() && shown.set_looping(false) &&
              shown.set_user(&log));
        CHECK(subtitles.update(0.1) && shown.phase().value() == Phase::Ended && subtitles.emit(intro) &&
              subtitles.update(0));
    }
    CHECK(log == "start Hi;restart 25;start Bye;restart 25;stop Hi;paused;stop Bye;start Bye;stop Bye;gone");
}

} // namespace

int main(int, char **arguments) {
    begin(arguments);
    {
        Options options;
        options.reload = BUTAI_RELOAD_ON_REQUEST;
        Assets assets = Assets::open(game, options).value();
        prefabs(assets);
        particles(assets);
        sounds(assets);
        own_kinds(assets);
    }
    CHECK(lines_alive == 0);
    finish();
}
