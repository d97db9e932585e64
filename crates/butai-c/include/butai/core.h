/* The rules that hold for every function of Butai, and the values that they share.
 *
 * RESULTS    A function returns BUTAI_OK or an error's code, and gives its answers through the pointers that come
 *            last. A failure leaves them zeroed, so they must not overlap an input. Null pointers, text that is not
 *            UTF-8, unknown constants and bad handles are errors. No panic leaves the library.
 *
 * HANDLES    A handle is a struct of one number. Zero is no handle. Each that a function gives you is yours to
 *            release, once and in any order. A released handle is detected and never names anything again. An
 *            object lives until its last handle has gone, and all that other objects need of it stays with them.
 *
 * POINTERS   Butai copies what you pass. A pointer that it gives you belongs to the handle that you asked, and is
 *            valid until you release that handle. Nothing behind it ever changes, not even in a hot reload.
 *
 * LISTS      A function that ends in `items, capacity, count` writes at most `capacity` items, and sets `count` to
 *            the length of the whole list. Pass NULL and 0 to learn the length.
 *
 * GROWTH     A struct that begins with `size` may gain fields. Zero it, set `size` to its sizeof, and set what you
 *            need: zero means the default. A `size` of 0 stands for the struct's first release. All other structs
 *            keep their layout. Sets of constants may grow, so give each `switch` a default.
 *
 * THREADS    Any thread may call any function at any time, and may even release a handle that another is using.
 *            Calls on one manager or group take turns.
 *
 * CALLBACKS  A callback must return: it may neither throw nor longjmp. It may call Butai. Where such a call could
 *            deadlock, it fails with BUTAI_ERROR_BUSY instead: on a manager or group that is in the middle of a
 *            call, and when a callback of a kind of asset would wait or refresh. */
#ifndef BUTAI_CORE_H
#define BUTAI_CORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef int32_t butai_result;
enum {
    BUTAI_OK = 0,
    BUTAI_ERROR_ARGUMENT = 1,   /* A null pointer, a zero handle, bad UTF-8, or a number out of range. */
    BUTAI_ERROR_STALE = 2,      /* The handle has been released, or the instance has ended. */
    BUTAI_ERROR_WRONG_TYPE = 3, /* The handle, its data or its instance is of another type. */
    BUTAI_ERROR_BUSY = 4,       /* A callback made a call that could deadlock. */
    BUTAI_ERROR_NOT_FOUND = 5,  /* Nothing has that name. */
    BUTAI_ERROR_INVALID = 6,    /* The content is not what its kind needs. */
    BUTAI_ERROR_DAMAGED = 7,    /* Stored bytes are not those that were written. */
    BUTAI_ERROR_IO = 8,         /* The disk or the network failed. Loading the asset again tries again. */
    BUTAI_ERROR_CANCELLED = 9,  /* Nobody wants the asset any more, or its butai_assets was closed. */
    BUTAI_ERROR_INTERNAL = 10   /* A bug in Butai. */
};

/* This thread's last failure, as `asset:line: cause` where those are known, and what to do about it. Neither is
 * ever null, though the hint may be empty. Both are valid until this thread's next failure. */
const char *butai_error_message(void);
const char *butai_error_hint(void);

/* For a callback: sets this thread's failure, and returns `code`. `hint` may be null. A callback that instead
 * returns the code of a call that has just failed passes on that failure. */
butai_result butai_fail(butai_result code, const char *message, const char *hint);

/* The library's release, such as "0.1.0". */
const char *butai_version(void);

/* ---- Handles ---- */

/* Releases a handle of any type: `butai_release(asset.id)`. Zero is ignored. */
butai_result butai_release(uint64_t id);

/* Another handle to the same object, for a second owner: `butai_duplicate(asset.id, &copy.id)`. */
butai_result butai_duplicate(uint64_t id, uint64_t *copy);

/* How many handles exist in the process. A leak checker cannot see them, so check for 0 at the end. */
size_t butai_handle_count(void);

/* ---- Values ---- */

/* 0 or 1. As an input, all but 0 is true. */
typedef int32_t butai_bool;

/* UTF-8 WITHOUT a closing NUL: print it with "%.*s". */
typedef struct butai_string {
    const char *data;
    size_t length;
} butai_string;

typedef struct butai_bytes {
    const uint8_t *data; /* Null if there are none. */
    size_t length;
} butai_bytes;

/* An asset's identity, wherever its file moves. All zero is none. */
typedef struct butai_guid {
    uint8_t bytes[16];
} butai_guid;

/* 32 hex digits and a NUL. They serve as a name to load by. */
typedef struct butai_guid_text {
    char digits[33];
} butai_guid_text;

butai_result butai_guid_format(const butai_guid *guid, butai_guid_text *text);
butai_result butai_guid_parse(const char *text, butai_guid *guid);

/* An object of a scene. It is the same in every version of the scene. All zero is none. */
typedef struct butai_id {
    int64_t instance; /* The outermost prefab instance that it comes from, or 0. */
    int64_t object;   /* Unity's fileID. */
} butai_id;

enum {
    BUTAI_REFERENCE_NULL = 0,
    BUTAI_REFERENCE_LOCAL = 1, /* To the object `id` of the same scene. */
    BUTAI_REFERENCE_ASSET = 2  /* To the object `id.object` within `asset`. */
};

typedef struct butai_reference {
    int32_t target; /* BUTAI_REFERENCE_* */
    butai_guid asset;
    butai_id id;
} butai_reference;

/* In the axes and unit that the game has chosen. Scale applies first, and position last. */
typedef struct butai_transform {
    float position[3];
    float rotation[4]; /* A unit quaternion: x, y, z, w. */
    float scale[3];
} butai_transform;

#define BUTAI_TRANSFORM_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}

#ifdef __cplusplus
}
#endif

#endif
