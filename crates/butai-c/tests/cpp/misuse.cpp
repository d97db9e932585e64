// The plain C interface, used wrongly, and from callbacks and threads.
#include <butai/butai.h>

#include <atomic>
#include <thread>
#include <vector>

#include "check.hpp"

namespace {

butai_assets open_game() {
    butai_assets_options options{};
    options.reload = BUTAI_RELOAD_ON_REQUEST;
    butai_assets assets;
    OK(butai_assets_open(game.c_str(), &options, &assets));
    return assets;
}

butai_asset load(butai_assets assets, butai_kind kind, const char *name) {
    butai_asset asset;
    OK(butai_assets_load(assets, kind, name, 0, &asset));
    return asset;
}

void release(std::initializer_list<uint64_t> ids) {
    for (uint64_t id : ids) OK(butai_release(id));
}

void options() {
    butai_assets assets{7};
    CHECK(!*butai_error_message() && !*butai_error_hint() && std::strchr(butai_version(), '.'));
    FAILS(ARGUMENT, "`location` is null", butai_assets_open(nullptr, nullptr, &assets));
    CHECK(assets.id == 0);
    FAILS(ARGUMENT, "not UTF-8 from byte 2", butai_assets_open("ab\xff", nullptr, &assets));
    FAILS(ARGUMENT, "null", butai_assets_open(game.c_str(), nullptr, nullptr));

    struct {
        butai_assets_options known;
        uint64_t future;
    } grown{};
    auto open = [&] { return butai_assets_open(game.c_str(), &grown.known, &assets); };
    grown.known.size = sizeof grown;
    OK(open());
    release({assets.id});
    grown.future = 1;
    FAILS(ARGUMENT, "does not have", open());
    for (size_t size : {size_t(8), SIZE_MAX}) {
        grown.known.size = size;
        FAILS(ARGUMENT, "size", open());
    }
    grown = {};
    grown.known.reload = 9;
    FAILS(ARGUMENT, "BUTAI_RELOAD_", open());
    grown = {};
    grown.known.space = {BUTAI_AXES_CUSTOM, 2, -2, 0, 0};
    FAILS(ARGUMENT, "make no space", open());
    grown.known.space = {BUTAI_AXES_MAYA, 0, 0, 0, NAN};
    FAILS(ARGUMENT, "NaN metres", open());
    grown = {};
    grown.known.profile = "relaese";
    CHECK(open() != BUTAI_OK && has(butai_error_message(), "relaese"));
}

void handles() {
    butai_assets assets = open_game();
    butai_asset text = load(assets, BUTAI_KIND_TEXT, "greeting"), other;
    butai_data data, copy;
    butai_texture texture;
    butai_string string;
    size_t count;
    FAILS(ARGUMENT, "butai_asset is zero", butai_asset_wait({0}, &data));
    FAILS(STALE, "never was one", butai_asset_wait({0xdeadbeefdeadbeef}, &data));
    FAILS(WRONG_TYPE, "a butai_assets, not a butai_asset", butai_asset_wait({assets.id}, &data));
    for (butai_kind kind : {0, 1031, INT32_MIN})
        FAILS(ARGUMENT, "BUTAI_KIND_", butai_assets_load(assets, kind, "hero", 0, &other));
    FAILS(ARGUMENT, "BUTAI_PRIORITY_", butai_assets_load(assets, BUTAI_KIND_TEXT, "hero", 2, &other));

    OK(butai_asset_wait(text, &data));
    FAILS(WRONG_TYPE, "not a texture", butai_data_texture(data, &texture));
    FAILS(ARGUMENT, "array is null", butai_scene_nodes(data, nullptr, 1, &count));
    OK(butai_duplicate(data.id, &copy.id));
    release({data.id, 0});
    // The new handle takes the released one's place in the table.
    other = load(assets, BUTAI_KIND_TEXT, "greting");
    FAILS(STALE, "released", butai_data_text(data, &string));
    FAILS(STALE, "released", butai_release(data.id));
    FAILS(NOT_FOUND, "greting", butai_asset_poll(other, &data));
    CHECK(has(butai_error_hint(), "greeting"));
    std::thread([] { CHECK(!*butai_error_message()); }).join();

    release({assets.id, text.id, other.id});
    OK(butai_data_text(copy, &string));
    CHECK(std::string(string.data, string.length) == "Hello, stage!\n");
    release({copy.id});
}

void instances() {
    butai_assets assets = open_game();
    butai_manager props, effects;
    butai_instance crate;
    butai_asset text = load(assets, BUTAI_KIND_TEXT, "greeting");
    butai_transform zero{};
    OK(butai_prefabs_create(assets, &props));
    OK(butai_particles_create(assets, &effects));
    FAILS(NOT_FOUND, "crat", butai_manager_emit(props, "crat", &crate));
    FAILS(WRONG_TYPE, "not loaded as", butai_manager_emit_asset(props, text, &crate));
    OK(butai_manager_emit(props, "crate", &crate));
    FAILS(STALE, "never was one", butai_release(crate.id));
    FAILS(STALE, "another manager", butai_instance_stop({effects, crate.id}));
    FAILS(WRONG_TYPE, "not a sound", butai_sound_set_volume(crate, 1));
    FAILS(ARGUMENT, "rotation", butai_instance_set_transform(crate, &zero));
    FAILS(ARGUMENT, "finite", butai_instance_set_position(crate, NAN, 0, 0));
    FAILS(ARGUMENT, "negative", butai_instance_set_speed(crate, -1));
    FAILS(ARGUMENT, "finite", butai_manager_update(props, INFINITY));
    release({assets.id, props.id, effects.id, text.id});
    FAILS(STALE, "butai_manager has been released", butai_instance_pause(crate));
}

struct {
    butai_assets assets;
    butai_manager manager;
    butai_loading kept;
    butai_kind kind;
    std::atomic<int> stops, destroyed;
} seen;

// A loader that waits for itself, lends its handle to a thread, keeps it, and closes the assets.
void unruly_loader() {
    butai_kind_callbacks callbacks{};
    FAILS(ARGUMENT, "`load` is null", butai_kind_register(&callbacks, &seen.kind));
    callbacks.load = [](void *, butai_loading loading, void **, size_t *) {
        butai_data data;
        butai_asset itself = load(seen.assets, seen.kind, "greeting");
        FAILS(BUSY, "cannot wait", butai_asset_wait(itself, &data));
        FAILS(BUSY, "cannot wait", butai_assets_refresh(seen.assets));
        FAILS(INVALID, "depends on", butai_loading_require(loading, seen.kind, "greeting", &data));
        butai_bytes bytes;
        std::thread([&] { FAILS(STALE, "on that thread", butai_loading_read(loading, nullptr, &bytes)); }).join();
        OK(butai_loading_check(loading));
        OK(butai_duplicate(loading.id, &seen.kept.id));
        release({itself.id, seen.assets.id, loading.id});
        return butai_result(77);
    };
    OK(butai_kind_register(&callbacks, &seen.kind));
    seen.assets = open_game();
    butai_asset asset = load(seen.assets, seen.kind, "greeting");
    butai_data data;
    butai_bytes bytes;
    FAILS(INVALID, "greeting.txt: a callback failed with code 77", butai_asset_wait(asset, &data));
    FAILS(STALE, "within its callback", butai_loading_read(seen.kept, nullptr, &bytes));
    release({asset.id, seen.kept.id});

    butai_kind more;
    for (int count = 1; count < BUTAI_MOST_HOST_KINDS; count++) OK(butai_kind_register(&callbacks, &more));
    FAILS(ARGUMENT, "only 32", butai_kind_register(&callbacks, &more));
}

// A kind that calls its own manager, and then releases it in the middle of an update.
void unruly_kind() {
    butai_assets assets = open_game();
    butai_manager_callbacks callbacks{};
    callbacks.destroy = [](void *) { seen.destroyed++; };
    FAILS(ARGUMENT, "`start` is null", butai_manager_create(assets, BUTAI_KIND_TEXT, &callbacks, &seen.manager));
    callbacks.start = [](void *, butai_data data, const butai_parameters *, void **, double *) {
        FAILS(BUSY, "middle of a call", butai_manager_emit(seen.manager, "greeting", nullptr));
        FAILS(BUSY, "middle of a call", butai_manager_update(seen.manager, 1));
        return butai_release(data.id);
    };
    callbacks.updated = [](void *, double) { release({seen.manager.id}); };
    callbacks.stop = [](void *, void *) { seen.stops++; };
    FAILS(ARGUMENT, "zero", butai_manager_create({0}, BUTAI_KIND_TEXT, &callbacks, &seen.manager));
    OK(butai_manager_create(assets, BUTAI_KIND_TEXT, &callbacks, &seen.manager));

    butai_asset text = load(assets, BUTAI_KIND_TEXT, "greeting");
    butai_data data;
    OK(butai_asset_wait(text, &data));
    for (int count = 0; count < 2; count++) OK(butai_manager_emit_asset(seen.manager, text, nullptr));
    CHECK(seen.destroyed == 0);
    OK(butai_manager_update(seen.manager, 0.1));
    CHECK(seen.stops == 2 && seen.destroyed == 1);
    release({data.id, text.id, assets.id});
}

// Threads share a manager, and use the handles that the others are releasing.
void threads() {
    butai_assets assets = open_game();
    butai_manager effects;
    OK(butai_particles_create(assets, &effects));
    std::atomic<uint64_t> shared{0};
    std::vector<std::thread> workers;
    for (int worker = 0; worker < 4; worker++) {
        workers.emplace_back([&] {
            for (int round = 0; round < 200; round++) {
                release({shared.exchange(load(assets, BUTAI_KIND_TEXTURE, "hero").id)});
                butai_data data;
                butai_result code = butai_asset_wait({shared}, &data);
                CHECK(code == BUTAI_OK || code == BUTAI_ERROR_STALE);
                release({data.id});
                OK(butai_manager_emit(effects, "sparks", nullptr));
                OK(butai_manager_update(effects, 0.1));
            }
        });
    }
    for (auto &worker : workers) worker.join();
    release({shared, effects.id, assets.id});
}

} // namespace

int main(int, char **arguments) {
    begin(arguments);
    options();
    handles();
    instances();
    unruly_loader();
    unruly_kind();
    threads();
    finish();
}
