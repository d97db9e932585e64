/* Instances: many running copies of one asset.
 *
 * A manager runs the instances of one kind. Its update starts those whose data has come, advances them, restarts
 * those that loop, and frees those that have finished. An instance keeps its data loaded, and follows its reloads.
 * Releasing a manager's last handle stops all of its instances. */
#ifndef BUTAI_INSTANCES_H
#define BUTAI_INSTANCES_H

#include "assets.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct butai_manager { uint64_t id; } butai_manager;

/* A name, which owns nothing and is not released: forget it, and the instance plays to its end. Once it has ended,
 * all functions but butai_instance_status fail with BUTAI_ERROR_STALE. It works through the handle in `manager`. */
typedef struct butai_instance {
    butai_manager manager;
    uint64_t id;
} butai_instance;

/* ---- Managers ---- */

/* Makes an instance of the asset with this address, GUID or path. It starts in the first update after the data has
 * loaded, with the parameters that it has by then. An unknown name is an error. `instance` may be null. */
butai_result butai_manager_emit(butai_manager manager, const char *name, butai_instance *instance);

/* An instance of this asset that has not ended, or else a new one. */
butai_result butai_manager_emit_unique(butai_manager manager, const char *name, butai_instance *instance);

/* Emits an asset that was loaded as the manager's kind. */
butai_result butai_manager_emit_asset(butai_manager manager, butai_asset asset, butai_instance *instance);

butai_result butai_manager_update(butai_manager manager, double seconds);
butai_result butai_manager_stop_all(butai_manager manager);

/* The number of instances that have not ended. */
butai_result butai_manager_count(butai_manager manager, size_t *count);

/* Those of them that have started, for drawing. The order changes as instances end. */
butai_result butai_manager_instances(butai_manager manager, butai_instance *instances, size_t capacity,
                                     size_t *count);

/* Takes the oldest failure of an instance and returns it, with `instance` set; with none left, it succeeds. That
 * instance could not start and has ended, or could not take reloaded data and keeps the old. The newest 64 are kept.
 *
 *     while (butai_manager_next_failure(manager, &instance) && instance.id) puts(butai_error_message()); */
butai_result butai_manager_next_failure(butai_manager manager, butai_instance *instance);

/* ---- Instances. A change takes effect in the next update; stopping does so at once. ---- */

enum {
    BUTAI_STATUS_ENDED = 0,
    BUTAI_STATUS_WAITING = 1, /* For its data, or for the next update. */
    BUTAI_STATUS_PLAYING = 2,
    BUTAI_STATUS_PAUSED = 3
};

typedef struct butai_parameters {
    butai_transform transform;
    float speed; /* How fast its time passes. */
    butai_bool looping;
    double duration; /* Of one run, in seconds of its own time. Negative for the data's own length. */
    void *user;      /* See butai_instance_set_user. */
} butai_parameters;

butai_result butai_instance_status(butai_instance instance, int32_t *status);
butai_result butai_instance_parameters(butai_instance instance, butai_parameters *parameters);

/* Its own time since its present run began. */
butai_result butai_instance_time(butai_instance instance, double *seconds);

butai_result butai_instance_set_transform(butai_instance instance, const butai_transform *transform);
butai_result butai_instance_set_position(butai_instance instance, float x, float y, float z);
butai_result butai_instance_set_speed(butai_instance instance, float speed);
butai_result butai_instance_set_looping(butai_instance instance, butai_bool looping);
butai_result butai_instance_set_duration(butai_instance instance, double seconds);

/* The duration in frames, at 60 a second whatever the game's rate. */
butai_result butai_instance_set_frames(butai_instance instance, uint32_t frames);

butai_result butai_instance_pause(butai_instance instance);
butai_result butai_instance_resume(butai_instance instance);
butai_result butai_instance_stop(butai_instance instance);

/* ---- Kinds of your own ---- */

/* They run within the calls on their manager, on the caller's thread, so they cannot call that manager or its
 * instances. Only `start` is required. `parameters` is valid until the callback returns. */
typedef struct butai_manager_callbacks {
    size_t size;
    void *user;
    /* Begins an instance at time 0. `data` is lent until `stop` returns. Set `length` to the seconds of one run,
     * or leave it negative if `advance` tells the end. After a reload, `start` makes a second state, `restart`
     * sends that to the instance's time, and the first is stopped. */
    butai_result (*start)(void *user, butai_data data, const butai_parameters *parameters, void **state,
                          double *length);
    /* The game may have changed the parameters, or paused or resumed the instance. */
    void (*apply)(void *user, void *state, const butai_parameters *parameters, butai_bool is_paused);
    /* `delta` seconds of its own time have passed, making `time`. Returns whether the run goes on. */
    butai_bool (*advance)(void *user, void *state, const butai_parameters *parameters, double time, double delta);
    /* A new run begins, `time` seconds in. It takes the place of `advance` in that update. */
    void (*restart)(void *user, void *state, const butai_parameters *parameters, double time);
    /* Comes once for each `start` that succeeded. */
    void (*stop)(void *user, void *state);
    /* All instances have had their turn in an update. */
    void (*updated)(void *user, double seconds);
    /* The manager is gone. It does not come if creating the manager failed. */
    void (*destroy)(void *user);
} butai_manager_callbacks;

/* A manager whose instances play assets of `kind`, built in or registered, through callbacks. */
butai_result butai_manager_create(butai_assets assets, butai_kind kind, const butai_manager_callbacks *callbacks,
                                  butai_manager *manager);

/* Your own parameters for one instance. Butai only passes the pointer to the callbacks. */
butai_result butai_instance_set_user(butai_instance instance, void *user);

/* What `start` made, or null if the instance has not started. */
butai_result butai_instance_state(butai_instance instance, void **state);

#ifdef __cplusplus
}
#endif

#endif
