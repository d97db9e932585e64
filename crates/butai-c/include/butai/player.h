/* Playing a recording: from any moment, at any speed, in either direction.
 *
 *     butai_player_open("run.replay", &player);
 *     // Each frame:
 *     butai_player_advance(player, seconds, &events);
 *     butai_player_state(player, &state);
 *     butai_replay_state_frame(state, &frame);
 *     draw(frame.ids, frame.poses, frame.count);
 *     butai_release(events.id);
 *     butai_release(state.id);
 *
 * Events and states never change, and may outlive their player. Calls on one player take turns. */
#ifndef BUTAI_PLAYER_H
#define BUTAI_PLAYER_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct butai_player { uint64_t id; } butai_player;
typedef struct butai_replay_events { uint64_t id; } butai_replay_events;
typedef struct butai_replay_state { uint64_t id; } butai_replay_state;

/* ---- Opening. A new player is at the start, going forwards at normal speed. ---- */

/* The file may be unfinished, after a crash or because it is still being written. */
butai_result butai_player_open(const char *path, butai_player *player);
butai_result butai_player_from_bytes(const uint8_t *bytes, size_t length, butai_player *player);

/* Waits for the work of butai_recorder_recent, and takes its recording. That can be done once. */
butai_result butai_pending_player(butai_pending pending, butai_player *player);

/* Takes in what has been written since the file was opened. */
butai_result butai_player_refresh(butai_player player, butai_bool *has_grown);

typedef struct butai_recording_info {
    double start; /* In the recorded game's seconds, like all times. */
    double end;
    double rate;
    butai_space space; /* Always spelled out, as BUTAI_AXES_CUSTOM. Poses are not converted. */
    uint64_t bytes;
    uint64_t chunks;
    uint64_t frames;
    uint64_t poses;
    uint64_t events;
    uint64_t warnings;
    int32_t precision; /* BUTAI_PRECISION_* */
    butai_bool is_local;
    butai_bool is_finished; /* Its recorder came to a proper stop. */
} butai_recording_info;

butai_result butai_player_info(butai_player player, butai_recording_info *info);

/* The damage that has been met so far. A damaged chunk loses only itself, and fails no call. */
butai_result butai_player_warnings(butai_player player, butai_string *warnings, size_t capacity, size_t *count);

/* The memory that one decoded chunk may take: 2 GiB by default. A larger chunk is an error. */
butai_result butai_player_set_chunk_limit(butai_player player, size_t bytes);

/* ---- The clock ---- */

typedef struct butai_replay_clock {
    double time;
    double fraction; /* From 0 at the start to 1 at the end. */
    double speed;
    butai_bool is_paused;
    butai_bool has_ended;  /* In the direction of the speed. A loop never does. */
    butai_bool has_jumped; /* The last move's events do not lead to this state, so build your world from the state. */
} butai_replay_clock;

butai_result butai_player_clock(butai_player player, butai_replay_clock *clock);

/* A seek stops at the nearer end, and passes no events. The next move includes those at the very time sought. */
butai_result butai_player_seek(butai_player player, double time);
butai_result butai_player_seek_fraction(butai_player player, double fraction);

/* A negative speed plays backwards. */
butai_result butai_player_set_speed(butai_player player, double speed);
butai_result butai_player_set_looping(butai_player player, butai_bool is_looping);

/* Seeks and steps still work in a pause. */
butai_result butai_player_set_paused(butai_player player, butai_bool is_paused);

/* Whether the clock leaps over the times when the recorder was paused, as it does by default. */
butai_result butai_player_set_skips_pauses(butai_player player, butai_bool skips_pauses);

/* Moves by real seconds, or by whole frames (backwards if negative). Each event comes once each time that the clock
 * passes it, in reverse when going backwards. */
butai_result butai_player_advance(butai_player player, double seconds, butai_replay_events *events);
butai_result butai_player_step(butai_player player, int64_t frames, butai_replay_events *events);

/* ---- Ghosts ---- */

/* Makes states and events speak of `target` in place of `recorded`. Once any id is bound, the others are skipped, until
 * the bindings are cleared. */
butai_result butai_player_bind(butai_player player, butai_id recorded, butai_id target);
butai_result butai_player_unbind(butai_player player, butai_id recorded);
butai_result butai_player_clear_bindings(butai_player player);

/* ---- Events ---- */

enum {
    BUTAI_REPLAY_SPAWN = 1,    /* `id` was made from `asset`. */
    BUTAI_REPLAY_DESPAWN = 2,  /* `id` went. */
    BUTAI_REPLAY_TELEPORT = 3, /* `id` jumped. */
    BUTAI_REPLAY_PATCH = 4,    /* butai_replay_events_patch gives it. `id` is the first object changed. */
    BUTAI_REPLAY_INPUT = 5,    /* The channel `text` took the value `input`. */
    BUTAI_REPLAY_MARKER = 6,   /* The game named this moment `text`. */
    BUTAI_REPLAY_PAUSE = 7,    /* Of the recorder. */
    BUTAI_REPLAY_RESUME = 8,
    BUTAI_REPLAY_DROPPED = 9 /* The worker lagged, and dropped so many frames and events just before. */
};

typedef struct butai_replay_event {
    double time;
    butai_id id;
    butai_guid asset;
    butai_string text;
    butai_input input;
    uint64_t dropped_frames;
    uint64_t dropped_events;
    int32_t what; /* BUTAI_REPLAY_* */
} butai_replay_event;

butai_result butai_replay_events_list(butai_replay_events events, butai_replay_event *items, size_t capacity,
                                      size_t *count);
butai_result butai_replay_events_patch(butai_replay_events events, size_t index, butai_patch *patch);

/* The events from one time to another, both included, as for a timeline. It heeds neither clock nor bindings. */
butai_result butai_player_events_between(butai_player player, double from, double to, butai_replay_events *events);

/* ---- States. A state depends on its time alone, so a seek gives what playing there gives. ---- */

butai_result butai_player_state(butai_player player, butai_replay_state *state);

/* At any time. It heeds neither clock nor bindings. */
butai_result butai_player_state_at(butai_player player, double time, butai_replay_state *state);

/* Poses are blended between frames, but never across a teleport, a despawn, a pause or something lost. */
typedef struct butai_replay_frame {
    double time;
    const butai_id *ids; /* In rising order. Null if there are none. */
    const butai_transform *poses;
    size_t count;
    butai_bool is_recorded; /* False in a pause, among dropped frames and in a lost chunk: it is the last one known. */
} butai_replay_frame;

butai_result butai_replay_state_frame(butai_replay_state state, butai_replay_frame *frame);

/* BUTAI_ERROR_NOT_FOUND if the object is absent. */
butai_result butai_replay_state_pose(butai_replay_state state, butai_id id, butai_transform *pose);

typedef struct butai_spawned {
    butai_id id;
    butai_guid asset;
} butai_spawned;

/* The objects that have been spawned and not despawned. */
butai_result butai_replay_state_spawned(butai_replay_state state, butai_spawned *spawned, size_t capacity,
                                        size_t *count);

typedef struct butai_channel {
    butai_string name;
    butai_input value;
} butai_channel;

/* The latest value of every input channel, or of one. One that has had no value yet gives zeros. */
butai_result butai_replay_state_inputs(butai_replay_state state, butai_channel *channels, size_t capacity,
                                       size_t *count);
butai_result butai_replay_state_input(butai_replay_state state, const char *channel, butai_input *value);

/* The sum of all patches so far. */
butai_result butai_replay_state_patch(butai_replay_state state, butai_patch *patch);

#ifdef __cplusplus
}
#endif

#endif
