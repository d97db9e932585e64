// A game without a window. It loads by address, emits instances, and can wait for a hot reload.
//
//     game examples/game            a project, a folder of packs, or the URL of one
//     game examples/game --watch    then change Assets/greeting.txt, or pack again
#include <butai/butai.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <thread>

namespace {

constexpr int frames_per_second = 60, sample_rate = 48000;

void next_frame() { std::this_thread::sleep_for(std::chrono::milliseconds(1000 / frames_per_second)); }

// A loading screen. The group keeps the level in memory.
butai::Group load_level(const butai::Assets &assets) {
    butai::Group level;
    level.add(assets.load_label<butai::Scene>("level1").value()).check();
    level.add(assets.load<butai::Effect>("sparks")).check();
    level.add(assets.load<butai::Audio>("chime")).check();
    while (level.progress()->fraction < 1) next_frame();
    for (const butai::Error &error : level.failures()) error.raise();
    std::cout << "level1: " << level.progress()->total << " assets\n";
    return level;
}

// One second of play.
void play(const butai::Assets &assets) {
    auto props = butai::Prefabs::create(assets).value();
    auto effects = butai::Particles::create(assets).value();
    auto sounds = butai::Sounds::create(assets, sample_rate).value();

    for (float x : {-2.0f, 0.0f, 2.0f}) props.emit("crate")->set_position(x, 0, 0);
    butai::Emitter sparks = effects.emit("sparks").value();
    sparks.set_position(0, 1, 0);
    sparks.set_looping(true);
    sounds.emit_unique("chime")->set_volume(0.5f);

    std::vector<float> samples(2 * sample_rate / frames_per_second);
    float peak = 0;
    for (int frame = 0; frame < frames_per_second; frame++) {
        props.update(1.0 / frames_per_second).check();
        effects.update(1.0 / frames_per_second).check();
        sounds.update(1.0 / frames_per_second).check();
        // A real game does this in its audio callback.
        sounds.mixer().mix(samples.data(), samples.size() / 2).check();
        for (float sample : samples) peak = std::max(peak, std::abs(sample));
    }

    std::vector<butai_placed_mesh> meshes;
    for (const butai::Prefab &prop : props.instances().value()) {
        prop.meshes(meshes).check();
        std::cout << "crate: " << meshes.size() << " meshes at x = " << meshes.at(0).matrix[12] << "\n";
    }
    std::vector<butai_particle> particles;
    sparks.particles(particles).check();
    std::cout << "sparks: " << particles.size() << " particles\n";
    std::cout << "chime: peak " << std::lround(peak * 100) << "%\n";
}

void run(const char *location, bool watch) {
    butai::Options options;
    options.reload = watch ? BUTAI_RELOAD_ON_CHANGE : BUTAI_RELOAD_NEVER;
    auto assets = butai::Assets::open(location, options).value();

    auto greeting = assets.load<butai::Text>("greeting", butai::Priority::High);
    auto hero = assets.load<butai::Texture>("hero");
    std::cout << "greeting: " << greeting.wait()->view();
    butai::Texture texture = hero.wait().value();
    std::cout << "hero: " << texture.width << " x " << texture.height << " pixels\n";

    butai::Group level = load_level(assets);
    play(assets);
    if (!watch) return;

    uint64_t seen = greeting.version();
    std::cout << "waiting for the greeting to change" << std::endl;
    while (greeting.version() == seen) {
        next_frame();
        while (auto event = assets.next_event()) {
            if (event->failed) std::cerr << event->message << "\n";
        }
    }
    std::cout << "greeting: " << greeting.wait()->view();
}

} // namespace

int main(int count, char **arguments) {
    bool watch = count == 3 && arguments[2] == std::string_view("--watch");
    if (count != 2 && !watch) {
        std::cerr << "usage: game LOCATION [--watch]\n";
        return 2;
    }
    try {
        run(arguments[1], watch);
    } catch (const butai::Error &error) {
        std::cerr << "error: " << error.message << "\nhint: " << error.hint << "\n";
        return 1;
    }
}
