/* The live link: the game listens, Maya or Blender connects, and the game sees the artist's scene as it is edited.
 *
 *     butai_link link;
 *     butai_link_listen(NULL, &link);
 *
 *     once a frame:
 *         butai_link_events events;
 *         butai_link_poll(link, &events);
 *         if (events.id) {
 *             butai_data mirror;
 *             butai_link_mirror(link, &mirror);
 *             ... butai_link_events_patch, butai_link_events_changed, butai_scene_nodes, butai_scene_resolve ...
 *             butai_release(mirror.id);
 *             butai_release(events.id);
 *         }
 *
 * A mirror is scene data, so all of scene.h works on it. `butai_scene_resolve` gives its meshes, materials and
 * textures, as the kinds of data.h; a material has each map among its properties, under its role, such as
 * "roughness". Textures are decoded when they, or their materials, are first resolved. A linked node can be
 * sheared, which its `world` shows and its `local` cannot.
 *
 * Releasing a link's last handle closes its connection, and waits for its threads. */
#ifndef BUTAI_LINK_H
#define BUTAI_LINK_H

#include "data.h"
#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct butai_link { uint64_t id; } butai_link;
typedef struct butai_link_events { uint64_t id; } butai_link_events;

/* ---- Listening ---- */

enum {
    BUTAI_SETTING_BOOL = 1,
    BUTAI_SETTING_INT = 2,
    BUTAI_SETTING_FLOAT = 3,
    BUTAI_SETTING_COLOR = 4,
    BUTAI_SETTING_CHOICE = 5
};

/* A parameter for the artist's settings panel. */
typedef struct butai_link_setting {
    const char *name;
    const char *label;          /* Null for the name. */
    int32_t kind;               /* BUTAI_SETTING_* */
    double value[3];            /* The default: a number, 0 or 1, a choice's index, or a colour in linear light. */
    double min, max;            /* For INT and FLOAT. */
    const char *const *choices; /* For CHOICE. */
    size_t choice_count;
} butai_link_setting;

typedef struct butai_link_options {
    size_t size;
    const char *address;        /* "127.0.0.1:7431". With port 0 the system picks one. */
    const char *token;          /* What a client must say. Required unless the address is a loopback one. */
    const char *name;           /* The game's, which the artist sees. */
    const char *const *folders; /* Where textures may be read. Clients send all other images. */
    size_t folder_count;
    const char *meta_extension; /* Of the file beside a texture that holds its GUID: "meta". */
    const butai_link_setting *settings; /* Besides "fxaa" and "exposure", which every game has. */
    size_t setting_count;
    butai_space space;
    uint64_t message_limit; /* In bytes: 512 MiB. */
    uint64_t memory_limit;  /* For all arrays, all meshes and all textures' files: 8 GiB each. */
    uint32_t node_limit;    /* 5 million. */
    butai_bool frames;      /* Whether the game answers BUTAI_LINK_VIEW. */
} butai_link_options;

/* Begins to listen, on threads of its own. `options` may be null. */
butai_result butai_link_listen(const butai_link_options *options, butai_link *link);

typedef struct butai_link_report {
    uint64_t bytes_received;
    uint32_t port;
    butai_bool is_connected; /* As of the last poll. */
} butai_link_report;

butai_result butai_link_status(butai_link link, butai_link_report *report);

/* ---- Polling ---- */

/* Takes the newest mirror. It never waits for the network. `events` is zero if nothing has happened. */
butai_result butai_link_poll(butai_link link, butai_link_events *events);

enum {
    BUTAI_LINK_CONNECTED = 1,    /* `text` is the client's name. */
    BUTAI_LINK_DISCONNECTED = 2, /* The mirror stays. */
    BUTAI_LINK_REFUSED = 3,      /* A client was sent away, for the reason in `text`. The mirror is as it was. */
    BUTAI_LINK_WARNING = 4,      /* `text` is something for the artist to mend. */
    BUTAI_LINK_CHANGED = 5,      /* There is a new mirror. One poll has at most one of these. */
    BUTAI_LINK_VIEW = 6          /* A viewport wants a picture. These come last. */
};

typedef struct butai_link_event {
    int32_t what;                /* BUTAI_LINK_* */
    butai_bool time_changed;     /* For CHANGED. */
    butai_bool settings_changed; /* For CHANGED. */
    butai_string text;           /* For VIEW, it tells viewports apart. */
} butai_link_event;

butai_result butai_link_events_list(butai_link_events events, butai_link_event *items, size_t capacity, size_t *count);

/* What turns the scene of the poll before into that of this one. It may be empty. */
butai_result butai_link_events_patch(butai_link_events events, butai_patch *patch);

/* The meshes, materials or textures, by `kind`, that were added, changed or removed. What was removed no longer
 * resolves. A change to a texture alone does not list its materials. */
butai_result butai_link_events_changed(butai_link_events events, butai_kind kind, butai_reference *references,
                                       size_t capacity, size_t *count);

/* ---- The mirror ---- */

/* The linked scene as of the last poll. It is empty until a client has sent one. */
butai_result butai_link_mirror(butai_link link, butai_data *mirror);

typedef struct butai_mirror {
    butai_string document; /* The name of the artist's file. */
    double seconds, frame; /* Where the time slider stands. */
    double rate;           /* Frames per second. */
    butai_bool is_playing;
} butai_mirror;

butai_result butai_data_mirror(butai_data data, butai_mirror *mirror);

typedef struct butai_setting_value {
    int32_t kind;        /* BUTAI_SETTING_* */
    double value[3];     /* A number, 0 or 1, or a colour in linear light. */
    butai_string choice; /* For CHOICE. */
} butai_setting_value;

/* The value of "fxaa", "exposure" (in stops) or a declared setting. It is of the declared kind and range. */
butai_result butai_mirror_setting(butai_data mirror, const char *name, butai_setting_value *value);

typedef struct butai_texture_file {
    butai_string name;
    butai_string path; /* As the client gave it. It can be anything: do not open it. */
    butai_bytes bytes; /* The image file, for a game that has its own decoder. */
    butai_string problem; /* Why there are no bytes, or empty. */
    butai_guid asset;  /* The GUID in its meta, if it was read in one of the folders and has one. */
    butai_bool is_srgb;
    butai_sampling sampling;
} butai_texture_file;

butai_result butai_mirror_texture(butai_data mirror, const butai_reference *texture, butai_texture_file *file);

/* The texture that a material has in a role such as "base", for the call above. It is null if there is none. */
butai_result butai_mirror_map(butai_data mirror, const butai_reference *material, const char *role,
                              butai_reference *texture);

/* Puts one of the game's own materials in a node's slot; a null reference gives the slot back to the artist. A later
 * poll shows it. It outlasts edits and reconnects. The mirror does not resolve it. */
butai_result butai_link_assign_material(butai_link link, butai_id node, size_t slot, const butai_reference *material);

/* ---- Frames ---- */

/* Matrices are column by column, and lengths in the game's unit. */
typedef struct butai_link_view {
    uint32_t width, height;
    float camera[16];     /* The world matrix of a node that looks along its forward. */
    float view[16];       /* From the game's world to OpenGL's eye space, which looks along -z. */
    float projection[16]; /* From there to OpenGL's clip space, whose depth runs from -1 to 1. */
    float left, right, bottom, top, near_plane, far_plane; /* The same, as for glFrustum or glOrtho. */
    butai_bool is_orthographic;
    butai_bool wants_depth;
} butai_link_view;

/* The request of the VIEW event at `index`. Answer or decline it, in this frame or a later one: until then, that
 * viewport asks for no other. */
butai_result butai_link_events_view(butai_link_events events, size_t index, butai_link_view *view);

typedef struct butai_link_frame {
    size_t size;
    const uint8_t *color; /* For each pixel: red, green and blue in sRGB, and alpha. */
    const float *depth;   /* Null, or for each pixel what a depth buffer holds: 0 near, and 1 far or for nothing. */
    size_t pixel_count;   /* Must be the view's width times its height. */
    butai_bool is_bottom_up; /* Whether the bottom row comes first, as OpenGL reads it. */
    int32_t reserved;        /* Must be 0. */
} butai_link_frame;

/* It only copies, and does nothing if that client has gone. */
butai_result butai_link_answer(butai_link link, butai_link_events events, size_t index, const butai_link_frame *frame);

/* Tells the artist why there is no picture. */
butai_result butai_link_decline(butai_link link, butai_link_events events, size_t index, const char *problem);

/* Has the viewports ask again, because the game's picture has changed by itself. */
butai_result butai_link_redraw(butai_link link);

#ifdef __cplusplus
}
#endif

#endif
