// Recording and playing back: see recorder.h and player.h.
#pragma once

#include "player.h"
#include "scene.hpp"

#pragma push_macro("Status")
#undef Status

namespace butai {

// The id for an integer of the game's own.
inline butai_id replay_id(int64_t number) { return {0, number}; }

struct Input : butai_input {
    static Input button(bool is_down) { return {{BUTAI_INPUT_BUTTON, {is_down ? 1.0f : 0.0f, 0, 0}}}; }
    static Input axis(float x) { return {{BUTAI_INPUT_AXIS, {x, 0, 0}}}; }
    static Input vector(float x, float y) { return {{BUTAI_INPUT_VECTOR2, {x, y, 0}}}; }
    static Input vector(float x, float y, float z) { return {{BUTAI_INPUT_VECTOR3, {x, y, z}}}; }
};

// A list of butai_replay_event. Their texts are valid while it lives.
class ReplayEvents : public Handle<butai_replay_events> {
public:
    explicit ReplayEvents(butai_replay_events events)
        : Handle(events), items_(detail::all<butai_replay_event>(butai_replay_events_list, events)) {}

    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }
    size_t size() const { return items_.size(); }
    const butai_replay_event &operator[](size_t index) const { return items_[index]; }
    auto patch(size_t index) const { return detail::get<butai_patch, Patch>(butai_replay_events_patch, raw(), index); }

private:
    std::vector<butai_replay_event> items_;
};

// Its `ids` and `poses`, and the names of its inputs, are valid while it lives.
struct ReplayState : Handle<butai_replay_state>, butai_replay_frame {
    explicit ReplayState(butai_replay_state state) : Handle(state), butai_replay_frame{} {
        butai_replay_state_frame(state, this);
    }

    std::optional<butai_transform> pose(butai_id id) const {
        butai_transform found;
        if (butai_replay_state_pose(raw(), id, &found)) return std::nullopt;
        return found;
    }
    auto spawned() const { return detail::all<butai_spawned>(butai_replay_state_spawned, raw()); }
    auto inputs() const { return detail::all<butai_channel>(butai_replay_state_inputs, raw()); }
    auto input(Name channel) const { return detail::get<butai_input>(butai_replay_state_input, raw(), channel.text); }
    auto patch() const { return detail::get<butai_patch, Patch>(butai_replay_state_patch, raw()); }
};

struct Player : Handle<butai_player> {
    using Handle::Handle;
    static Result<Player> open(Name path) { return detail::get<butai_player, Player>(butai_player_open, path.text); }
    static Result<Player> from_bytes(const void *bytes, size_t length) {
        return detail::get<butai_player, Player>(butai_player_from_bytes, static_cast<const uint8_t *>(bytes), length);
    }

    // The value is whether the recording has grown.
    auto refresh() { return detail::get<butai_bool, bool>(butai_player_refresh, raw()); }
    auto info() const { return detail::get<butai_recording_info>(butai_player_info, raw()); }
    auto clock() const { return detail::get<butai_replay_clock>(butai_player_clock, raw()); }
    auto warnings() const { return detail::all<butai_string>(butai_player_warnings, raw()); }
    Status set_chunk_limit(size_t bytes) { return Status::of(butai_player_set_chunk_limit(raw(), bytes)); }

    Status seek(double time) { return Status::of(butai_player_seek(raw(), time)); }
    Status seek_fraction(double fraction) { return Status::of(butai_player_seek_fraction(raw(), fraction)); }
    Status set_speed(double speed) { return Status::of(butai_player_set_speed(raw(), speed)); }
    Status set_looping(bool is_looping) { return Status::of(butai_player_set_looping(raw(), is_looping)); }
    Status set_paused(bool is_paused) { return Status::of(butai_player_set_paused(raw(), is_paused)); }
    Status set_skips_pauses(bool skips) { return Status::of(butai_player_set_skips_pauses(raw(), skips)); }

    Status bind(butai_id recorded, butai_id target) { return Status::of(butai_player_bind(raw(), recorded, target)); }
    Status unbind(butai_id recorded) { return Status::of(butai_player_unbind(raw(), recorded)); }
    Status clear_bindings() { return Status::of(butai_player_clear_bindings(raw())); }

    auto advance(double seconds) {
        return detail::get<butai_replay_events, ReplayEvents>(butai_player_advance, raw(), seconds);
    }
    auto step(int64_t frames) {
        return detail::get<butai_replay_events, ReplayEvents>(butai_player_step, raw(), frames);
    }
    auto events_between(double from, double to) const {
        return detail::get<butai_replay_events, ReplayEvents>(butai_player_events_between, raw(), from, to);
    }
    auto state() const { return detail::get<butai_replay_state, ReplayState>(butai_player_state, raw()); }
    auto state_at(double time) const {
        return detail::get<butai_replay_state, ReplayState>(butai_player_state_at, raw(), time);
    }
};

struct Pending : Handle<butai_pending> {
    using Handle::Handle;
    // Whether `wait` would return at once.
    bool is_done() const {
        butai_bool done = 0;
        return butai_pending_is_done(raw(), &done) || done;
    }
    Status wait() const { return Status::of(butai_pending_wait(raw())); }
    auto player() { return detail::get<butai_player, Player>(butai_pending_player, raw()); }
};

struct RecorderOptions : butai_recorder_options {
    RecorderOptions() : butai_recorder_options{} { size = sizeof(butai_recorder_options); }
};

struct Recorder : Handle<butai_recorder> {
    using Handle::Handle;
    static Result<Recorder> create(Name path, const RecorderOptions &options = {}) {
        return detail::get<butai_recorder, Recorder>(butai_recorder_create, path.text, &options);
    }
    static Result<Recorder> rolling(double seconds, const RecorderOptions &options = {}) {
        return detail::get<butai_recorder, Recorder>(butai_recorder_rolling, seconds, &options);
    }

    bool is_due(double time) const {
        butai_bool due = 0;
        return !butai_recorder_is_due(raw(), time, &due) && due;
    }
    // The value is whether the frame was kept.
    Result<bool> frame(double time, const butai_id *ids, const butai_transform *poses, size_t count) {
        return detail::get<butai_bool, bool>(butai_recorder_frame, raw(), time, ids, poses, count);
    }
    Result<bool> frame(double time, const std::vector<butai_id> &ids, const std::vector<butai_transform> &poses) {
        if (ids.size() == poses.size()) return frame(time, ids.data(), poses.data(), ids.size());
        return Error(BUTAI_ERROR_ARGUMENT, "a frame's ids and poses differ in number", "give one pose for each id");
    }

    Status set_name(butai_id id, Name name) { return Status::of(butai_recorder_set_name(raw(), id, name.text)); }
    Status set_role(butai_id id, int32_t role) { return Status::of(butai_recorder_set_role(raw(), id, role)); }
    Status set_scene(Name scene) { return Status::of(butai_recorder_set_scene(raw(), scene.text)); }
    Status set_note(Name key, Name text) { return Status::of(butai_recorder_set_note(raw(), key.text, text.text)); }

    Status spawn(double time, butai_id id, const butai_guid &asset = {}) {
        return Status::of(butai_recorder_spawn(raw(), time, id, &asset));
    }
    Status despawn(double time, butai_id id) { return Status::of(butai_recorder_despawn(raw(), time, id)); }
    Status teleport(double time, butai_id id) { return Status::of(butai_recorder_teleport(raw(), time, id)); }
    Status patch(double time, const Patch &changes) {
        return Status::of(butai_recorder_patch(raw(), time, changes.raw()));
    }
    // Records the patch that butai_patch_set makes.
    Status set(double time, butai_id id, Name path, Name before, Name after) {
        auto made = detail::get<butai_patch, Patch>(butai_patch_set, id, path.text, before.text, after.text);
        return made ? patch(time, made.value()) : Status(made.error());
    }
    Status input(double time, Name channel, const butai_input &value) {
        return Status::of(butai_recorder_input(raw(), time, channel.text, &value));
    }
    Status marker(double time, Name text) { return Status::of(butai_recorder_marker(raw(), time, text.text)); }
    Status pause(double time) { return Status::of(butai_recorder_pause(raw(), time)); }
    Status resume(double time) { return Status::of(butai_recorder_resume(raw(), time)); }

    auto flush() { return detail::get<butai_pending, Pending>(butai_recorder_flush, raw()); }
    auto save(Name path) { return detail::get<butai_pending, Pending>(butai_recorder_save, raw(), path.text); }
    auto recent() { return detail::get<butai_pending, Pending>(butai_recorder_recent, raw()); }

    auto status() const { return detail::get<butai_recorder_report>(butai_recorder_status, raw()); }
    // The first write that failed, if any has.
    Status written() const { return Status::of(butai_recorder_check(raw())); }
    Status stop() { return Status::of(butai_recorder_stop(raw())); }
};

} // namespace butai

#pragma pop_macro("Status")
