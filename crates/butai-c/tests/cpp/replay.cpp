// Records, plays back, and misuses the recorder and the player.
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include <butai/replay.hpp>

#include "check.hpp"

using namespace butai;

static const butai_id car = replay_id(0), ball = replay_id(-7), door = {5, 9};
static const butai_guid prefab = {{1, 2, 3}};

static butai_transform at(double x) { return {{float(x), 0, 0}, {0, 0, 0, 1}, {1, 2, 3}}; }
static double x_of(const Player &player, butai_id id) { return player.state()->pose(id).value().position[0]; }

static size_t count(const ReplayEvents &events, int what) {
    size_t found = 0;
    for (const auto &event : events) found += event.what == what;
    return found;
}

// Eight frames a second from 10 s to 20 s. The car's x is the time, until it jumps by 100 at 18 s.
static void record(const std::string &path) {
    RecorderOptions options;
    options.rate = 8, options.is_local = 1, options.space.axes = BUTAI_AXES_UNREAL;
    auto recorder = Recorder::create(path, options).value();
    CHECK(recorder.set_name(car, "Car") && recorder.set_role(door, BUTAI_ROLE_LEFT_HAND));
    CHECK(recorder.set_scene("Track") && recorder.set_note("build", "7"));
    CHECK(recorder.set_role(car, 0).code() == BUTAI_ERROR_ARGUMENT);
    for (int tick = 80; tick <= 160; tick++) {
        double now = tick / 8.0;
        if (tick == 96) CHECK(recorder.spawn(now, ball, prefab));
        if (tick == 104) CHECK(recorder.set(now, door, "m_Color.r", "0", "0.5"));
        if (tick == 112) CHECK(recorder.despawn(now, ball));
        if (tick == 120) CHECK(recorder.marker(now, "goal"));
        if (tick == 144) CHECK(recorder.teleport(now, car));
        CHECK(recorder.input(now, "stick", Input::vector(float(tick), 2)));
        std::vector<butai_id> ids = {car};
        std::vector<butai_transform> poses = {at(tick < 144 ? now : now + 100)};
        if (tick == 96) ids.push_back(ball), poses.push_back(at(-1));
        CHECK(recorder.frame(now, ids, poses).value());
        CHECK(!recorder.is_due(now + 0.01) && !recorder.frame(now + 0.01, ids, poses).value());
    }
    CHECK(recorder.stop() && recorder.stop() && recorder.status()->frames == 81);
    CHECK(recorder.marker(21, "late").code() == BUTAI_ERROR_STALE);
}

static void play(const std::string &path) {
    auto player = Player::open(path).value();
    auto info = player.info().value();
    CHECK(info.start == 10 && info.end == 20 && info.rate == 8 && info.frames == 81 && info.is_finished);
    CHECK(info.is_local && info.space.up == 3 && info.space.forward == 1 && info.space.metres_per_unit == 0.01);

    float next = 80;
    while (!player.clock()->has_ended)
        for (const auto &event : player.advance(0.3).value())
            if (event.what == BUTAI_REPLAY_INPUT)
                CHECK(view(event.text) == "stick" && event.input.numbers[0] == next++);
    CHECK(next == 161);

    CHECK(player.seek(13.0625) && player.clock()->has_jumped && x_of(player, car) == 13.0625);
    auto state = player.state().value();
    CHECK(state.count == 2 && state.ids[0] == ball && state.poses[0].position[0] == -1 && state.poses[1].scale[2] == 3);
    CHECK(state.spawned().size() == 1 && to_string(state.spawned()[0].asset) == to_string(prefab));
    CHECK(view(state.inputs().at(0).name) == "stick" && state.input("stick")->numbers[0] == 104);
    CHECK(state.input("none")->shape == BUTAI_INPUT_NONE && !state.pose(door));
    auto sum = state.patch().value();
    CHECK(view(sum.changes().at(0).path) == "m_Color.r" && sum.values(0)->at(0).number == 0.5);

    auto timeline = player.events_between(13, 15).value();
    CHECK(timeline[0].id == door && timeline.patch(0)->changes().at(0).what == BUTAI_CHANGE_SET_VALUE);
    CHECK(!timeline.patch(1) && !timeline.patch(timeline.size()));
    CHECK(count(timeline, BUTAI_REPLAY_DESPAWN) == 1 && count(timeline, BUTAI_REPLAY_MARKER) == 1);
    CHECK(player.state_at(17.9375)->pose(car)->position[0] == 17.875f);

    CHECK(player.seek_fraction(0.5) && player.set_paused(true) && player.advance(1)->size() == 0);
    CHECK(player.step(-2) && player.clock()->time == 14.75 && player.set_paused(false));
    CHECK(player.set_speed(-2) && player.advance(1) && x_of(player, car) == 12.75);
    CHECK(player.set_looping(true) && player.advance(2) && player.clock()->time == 18.75);

    CHECK(player.seek(13) && player.bind(ball, door) && player.state()->count == 1 && x_of(player, door) == -1);
    CHECK(player.unbind(ball) && player.state()->count == 0 && player.clear_bindings() && player.state()->count == 2);

    player = Player();
    CHECK(state.poses[1].position[0] == 13.0625f && view(timeline[1].text) == "stick");
}

static void damage(const std::string &path) {
    std::string bytes(1 << 20, 0);
    std::FILE *file = std::fopen(path.c_str(), "rb");
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
    std::fclose(file);
    bytes[bytes.size() / 2] ^= 1;
    auto player = Player::from_bytes(bytes.data(), bytes.size()).value();
    CHECK(player.advance(10) && player.info()->warnings == 1 && x_of(player, car) == 120);
    butai_string warning = player.warnings().at(0);
    CHECK(player.warnings().size() == 1 && has(std::string(view(warning)), "damaged"));
    CHECK(player.set_chunk_limit(1) && player.seek(10));
    CHECK(has(player.state().error().hint, "butai_player_set_chunk_limit"));
    CHECK(!Player::from_bytes(bytes.data(), 10) && !Player::from_bytes(nullptr, 0) && !Player::from_bytes(nullptr, 9));
}

static void follow_and_pause() {
    auto recorder = Recorder::create(game + "/live.replay").value();
    auto player = Player::open(game + "/live.replay").value();
    CHECK(recorder.frame(0, {car}, {at(0)}) && recorder.pause(1) && recorder.status()->is_paused);
    CHECK(!recorder.frame(2, {car}, {at(2)}).value() && recorder.resume(9) && recorder.frame(9, {car}, {at(9)}));
    CHECK(recorder.frame(10, {car}, {at(10)}) && recorder.flush()->wait());
    CHECK(player.refresh().value() && !player.refresh().value() && !player.info()->is_finished);
    CHECK(player.advance(2) && player.clock()->time == 9);
    CHECK(player.set_skips_pauses(false) && player.seek(0) && player.advance(2) && !player.state()->is_recorded);
    recorder = Recorder();
    CHECK(player.refresh() && player.info()->is_finished);
}

static void roll() {
    RecorderOptions options;
    options.precision = BUTAI_PRECISION_COARSE;
    auto recorder = Recorder::rolling(3, options).value();
    for (int tick = 0; tick <= 200; tick++) CHECK(recorder.frame(tick / 10.0, {car}, {at(tick / 7.0)}));
    auto recent = recorder.recent().value(), saved = recorder.save(game + "/last.replay").value();
    CHECK(saved.wait() && saved.wait() && saved.is_done() && !saved.player());
    for (Player player : {recent.player().value(), Player::open(game + "/last.replay").value()}) {
        auto info = player.info().value();
        CHECK(info.end == 20 && info.start <= 17 && info.start >= 15 && info.precision == BUTAI_PRECISION_COARSE);
        CHECK(player.seek(20) && std::abs(x_of(player, car) - 200 / 7.0) <= 1e-3);
    }
    CHECK(recent.player().code() == BUTAI_ERROR_ARGUMENT);
    CHECK(recorder.save(game + "/no/folder.replay")->wait().code() == BUTAI_ERROR_IO);
}

static void lag() {
    RecorderOptions options;
    options.rate = INFINITY, options.queue_bytes = 1;
    auto recorder = Recorder::create(game + "/lag.replay", options).value();
    double now = 0;
    while (recorder.frame(now, {car}, {at(0)}).value()) now += 1e-6;
    CHECK(recorder.stop() && recorder.status()->dropped_frames == 1);
    CHECK(count(Player::open(game + "/lag.replay")->events_between(0, INFINITY).value(), BUTAI_REPLAY_DROPPED) == 1);
}

// A limit on the size of this process's files stands in for a full disk.
static void fill_the_disk() {
    auto recorder = Recorder::create(game + "/full.replay").value();
    rlimit before, limit;
    CHECK(!getrlimit(RLIMIT_FSIZE, &before) && std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    limit = before, limit.rlim_cur = 40;
    CHECK(recorder.written() && !setrlimit(RLIMIT_FSIZE, &limit) && recorder.frame(0, {car}, {at(0)}));
    CHECK(recorder.flush()->wait().code() == BUTAI_ERROR_IO && !setrlimit(RLIMIT_FSIZE, &before));
    CHECK(recorder.status()->has_failed && has(recorder.written().error().message, "full.replay"));
    CHECK(recorder.frame(1, {car}, {at(1)}) && recorder.stop().code() == BUTAI_ERROR_IO);
    CHECK(recorder.status()->lost_chunks == 1 && Player::open(game + "/full.replay")->info()->frames == 1);
}

static void misuse(const std::string &path) {
    butai_recorder none;
    butai_pending pending;
    butai_patch patch;
    RecorderOptions options;
    options.precision = 9;
    FAILS(ARGUMENT, "BUTAI_PRECISION_", butai_recorder_create(path.c_str(), &options, &none));
    options.precision = 0, options.rate = -1;
    FAILS(ARGUMENT, "not a rate", butai_recorder_create(path.c_str(), &options, &none));
    FAILS(ARGUMENT, "cannot be kept", butai_recorder_rolling(NAN, nullptr, &none));
    FAILS(ARGUMENT, "null", butai_recorder_create(nullptr, nullptr, &none));
    FAILS(IO, "run.replay", butai_recorder_create((game + "/no/run.replay").c_str(), nullptr, &none));
    FAILS(ARGUMENT, "zero", butai_recorder_stop(none));

    auto recorder = Recorder::create(game + "/misuse.replay").value();
    butai_recorder raw = recorder.raw();
    butai_transform pose = at(NAN);
    butai_input input = {77, {}};
    OK(butai_recorder_frame(raw, 4, nullptr, nullptr, 0, nullptr));
    OK(butai_recorder_frame(raw, 5, &car, &pose, 1, nullptr));
    FAILS(ARGUMENT, "cannot follow", butai_recorder_frame(raw, 4, &car, &pose, 1, nullptr));
    FAILS(ARGUMENT, "`poses`", butai_recorder_frame(raw, 6, &car, nullptr, 1, nullptr));
    FAILS(ARGUMENT, "`ids`", butai_recorder_frame(raw, 6, &car, &pose, SIZE_MAX, nullptr));
    FAILS(ARGUMENT, "BUTAI_INPUT_", butai_recorder_input(raw, 6, "a", &input));
    FAILS(ARGUMENT, "UTF-8", butai_recorder_marker(raw, 6, "\xff"));
    FAILS(ARGUMENT, "nothing in memory", butai_recorder_save(raw, path.c_str(), &pending));
    FAILS(WRONG_TYPE, "butai_player", butai_player_seek({raw.id}, 0));
    for (const char *field : {"", "a..b", "a[0]"})
        FAILS(ARGUMENT, "path", butai_patch_set(car, field, "", "1", &patch));
    CHECK(!recorder.frame(6, {car, ball}, {pose}));

    std::thread other([raw] {
        while (!butai_recorder_marker(raw, 6, "busy")) std::this_thread::yield();
    });
    recorder = Recorder();
    other.join();
    FAILS(STALE, "released", butai_recorder_pause(raw, 7));

    // The refusals above have left the file alone.
    auto player = Player::open(path).value();
    for (butai_result code : {player.seek(NAN).code(), player.set_speed(INFINITY).code(), player.advance(NAN).code(),
                              player.state_at(NAN).code(), player.events_between(NAN, 1).code()})
        CHECK(code == BUTAI_ERROR_ARGUMENT);
    CHECK(player.step(INT64_MAX) && player.clock()->time == 20 && player.step(INT64_MIN) && player.clock()->time == 10);
    CHECK(player.events_between(20, 10)->size() == 0);
    CHECK(Player::open(game + "/absent").code() == BUTAI_ERROR_IO && Player::open(game).code() == BUTAI_ERROR_INVALID);
}

int main(int, char **arguments) {
    begin(arguments);
    std::string path = game + "/run.replay";
    record(path);
    play(path);
    damage(path);
    follow_and_pause();
    roll();
    lag();
    fill_the_disk();
    misuse(path);
    finish();
}
