/* Recording poses, inputs and events. player.h plays them back.
 *
 *     butai_recorder_create("run.replay", NULL, &recorder);
 *     // Each frame:
 *     butai_recorder_frame(recorder, now, ids, poses, count, NULL);
 *     // At the end:
 *     if (butai_recorder_stop(recorder)) fprintf(stderr, "%s\n", butai_error_message());
 *     butai_release(recorder.id);
 *
 * An object is named by a scene's id, or by an integer of your own as `{0, integer}`; here {0, 0} is an id like any
 * other. It needs no registering: it is there from the first frame that lists it.
 *
 * Times are the game's own seconds, from any origin. An event with an earlier time than the call before, or with no
 * finite time, takes that call's time.
 *
 * Your thread only copies, and a worker compresses and writes. Nothing waits for it but stopping, releasing the last
 * handle, and waiting for a butai_pending. Calls on one recorder take turns. */
#ifndef BUTAI_RECORDER_H
#define BUTAI_RECORDER_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct butai_recorder { uint64_t id; } butai_recorder;
typedef struct butai_pending { uint64_t id; } butai_pending;

/* ---- Starting ---- */

/* Times, scales and inputs are always exact. */
enum {
    BUTAI_PRECISION_EXACT = 0, /* Bit for bit. */
    BUTAI_PRECISION_FINE = 1,  /* Within 0.1 mm and 0.01 degrees. */
    BUTAI_PRECISION_COARSE = 2 /* Within 1 mm and 0.1 degrees. */
};

typedef struct butai_recorder_options {
    size_t size;
    butai_space space;    /* The axes and unit of your poses, which the file states. Default: Unity's. */
    double rate;          /* The frames to keep per second. Default: 60. INFINITY keeps every frame. */
    uint64_t queue_bytes; /* When more waits for the worker, frames are dropped. Default: 64 MiB. */
    int32_t precision;    /* BUTAI_PRECISION_* */
    butai_bool is_local;  /* States that poses are relative to each object's parent, and not to the world. */
} butai_recorder_options;

/* Records to a file, which replaces any that is there. `options` may be null. */
butai_result butai_recorder_create(const char *path, const butai_recorder_options *options, butai_recorder *recorder);

/* Keeps the last `seconds` in memory, and up to two more, for butai_recorder_save and butai_recorder_recent. */
butai_result butai_recorder_rolling(double seconds, const butai_recorder_options *options, butai_recorder *recorder);

/* ---- Frames ---- */

/* Whether the rate asks for a frame at this time. If not, you need not gather poses. */
butai_result butai_recorder_is_due(butai_recorder recorder, double time, butai_bool *is_due);

/* One pose for each id; any bits may be recorded. An object that is left out is absent, unless it was spawned: then it
 * keeps its last pose. A time before the last frame's is an error. `kept` may be null; it is false if the frame was
 * not due or the worker lags. */
butai_result butai_recorder_frame(butai_recorder recorder, double time, const butai_id *ids,
                                  const butai_transform *poses, size_t count, butai_bool *kept);

/* ---- Labels: each holds for the whole recording, as it was last given ---- */

enum {
    BUTAI_ROLE_HEAD = 1,
    BUTAI_ROLE_LEFT_HAND = 2,
    BUTAI_ROLE_RIGHT_HAND = 3
};

butai_result butai_recorder_set_name(butai_recorder recorder, butai_id id, const char *name);

/* `role` is a BUTAI_ROLE_. */
butai_result butai_recorder_set_role(butai_recorder recorder, butai_id id, int32_t role);

/* The scene that is played: its path, GUID, address or name. */
butai_result butai_recorder_set_scene(butai_recorder recorder, const char *scene);

/* Anything else, such as the build or the player. */
butai_result butai_recorder_set_note(butai_recorder recorder, const char *key, const char *text);

/* ---- Events: each is kept, whatever the rate ---- */

/* An object was made from `asset`, which may be all zero. The next frame is due at once. */
butai_result butai_recorder_spawn(butai_recorder recorder, double time, butai_id id, const butai_guid *asset);

/* An object went, and its property changes with it. Its id may be used again. */
butai_result butai_recorder_despawn(butai_recorder recorder, double time, butai_id id);

/* The object's next pose is not blended with its last. The next frame is due at once. */
butai_result butai_recorder_teleport(butai_recorder recorder, double time, butai_id id);

/* Properties or structure changed. A patch comes from butai_scene_diff or butai_patch_set. */
butai_result butai_recorder_patch(butai_recorder recorder, double time, butai_patch patch);

/* The patch that sets one field, such as `m_IsActive` or `m_Color.r`, to a text; numbers are text too. `before` may be
 * null, unless the patch is to be applied to a scene, which checks the old value. */
butai_result butai_patch_set(butai_id object, const char *path, const char *before, const char *after,
                             butai_patch *patch);

enum {
    BUTAI_INPUT_NONE = 0,   /* Only as an answer: there is no value. */
    BUTAI_INPUT_BUTTON = 1, /* The first number is 0 or 1. */
    BUTAI_INPUT_AXIS = 2,
    BUTAI_INPUT_VECTOR2 = 3,
    BUTAI_INPUT_VECTOR3 = 4
};

typedef struct butai_input {
    int32_t shape; /* BUTAI_INPUT_* */
    float numbers[3];
} butai_input;

butai_result butai_recorder_input(butai_recorder recorder, double time, const char *channel, const butai_input *value);

/* Names this moment. */
butai_result butai_recorder_marker(butai_recorder recorder, double time, const char *text);

/* Frames and inputs stop in a pause, but other events are kept. On resuming, each channel takes its latest value. */
butai_result butai_recorder_pause(butai_recorder recorder, double time);
butai_result butai_recorder_resume(butai_recorder recorder, double time);

/* ---- Work for the worker. Recording goes on, and releasing the butai_pending cancels nothing. ---- */

/* Writes all up to now, for a player that follows the file. The work fails if any write has failed. */
butai_result butai_recorder_flush(butai_recorder recorder, butai_pending *pending);

/* Writes what a rolling recorder holds to a file, in one step. */
butai_result butai_recorder_save(butai_recorder recorder, const char *path, butai_pending *pending);

/* Gathers what a rolling recorder holds for butai_pending_player, as for a kill cam. */
butai_result butai_recorder_recent(butai_recorder recorder, butai_pending *pending);

butai_result butai_pending_is_done(butai_pending pending, butai_bool *is_done);

/* Blocks until the work is done, and fails if that has. */
butai_result butai_pending_wait(butai_pending pending);

/* ---- A full disk or a lagging worker fails no frame or event. It shows here. ---- */

typedef struct butai_recorder_report {
    uint64_t frames;          /* Handed to the worker. */
    uint64_t dropped_frames;  /* Because the worker lagged. */
    uint64_t dropped_events;  /* They have twice the room, so frames go first. */
    uint64_t duplicate_poses; /* Those that gave way to a later one for the same id in the same frame. */
    uint64_t queued_bytes;
    uint64_t stored_bytes; /* In the file, or in a rolling recorder. */
    uint64_t lost_chunks;  /* Those that could not be written. Later ones are still tried. */
    butai_bool has_failed; /* butai_recorder_check tells why. */
    butai_bool is_paused;
} butai_recorder_report;

butai_result butai_recorder_status(butai_recorder recorder, butai_recorder_report *report);

/* Fails as the first write that failed, if any has. */
butai_result butai_recorder_check(butai_recorder recorder);

/* Waits until all is written, and then checks. After it, only status, check and stop work; the rest fail as stale.
 * Releasing the last handle stops a recorder too, but cannot tell of a failure. */
butai_result butai_recorder_stop(butai_recorder recorder);

#ifdef __cplusplus
}
#endif

#endif
