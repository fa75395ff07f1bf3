/* What the resources of steps are on one device, and what a player has besides. */
#pragma once

#include "replay/step.h"
#include "replay/target.h"

struct player_options {
    const char *device; /* a selector, or NULL for the device most like each recorded one */
    /* Each buffer, image and allocation lies this far inside a larger one, where there is room for
     * that. It must be a multiple of every alignment. */
    size_t guard_bytes;
    bool spares_allocations; /* so SVM and USM get none */
    GHashTable *unguarded;   /* NULL, or the serials of buffers that are to have none */
    /* What new memory starts as. See player_finds_zeros(). */
    uint8_t fill;
    bool leaves_unfilled;
    bool wants_argument_info;
    bool is_serial;   /* all of a context's commands go to player_queue() */
    bool keeps_going; /* past what the driver refuses, and all that depends on it */
};

struct binding {
    const struct resource *resource;   /* NULL in an empty slot */
    void *handle;                      /* or address */
    void *padded;                      /* the same with its guard bands, an image's room, or NULL */
    size_t pitches[2];                 /* of a mapped image */
    const struct target *target;       /* of a context */
    cl_command_queue queue;            /* likewise */
    const struct signature *signature; /* of a kernel, once it has been asked for */
};

struct player {
    struct player_options options;
    GPtrArray *bindings; /* by slot */
    GByteArray *packed;
    struct signatures *signatures;
    char *problem;     /* why a step was last skipped */
    json_t *devices;   /* target_json() of each that it has used */
    uint64_t build_ns; /* so far */
    bool has_loaded_binary;
    uint8_t fill[1 << 20];
};

struct binding *player_binding(struct player *player, const struct resource *resource);

/* NULL for a resource that could not be made. */
void *player_handle(struct player *player, const struct resource *resource);

/* Storage with its guard bands, or NULL if it has none. */
void *player_padded(struct player *player, const struct resource *storage);

/* These go by the resource's context. The queue is in order, and the player's own. */
const struct target *player_target(struct player *player, const struct resource *resource);
cl_command_queue player_queue(struct player *player, const struct resource *resource);
struct build_spec_target player_build_target(struct player *player,
                                             const struct resource *resource);
#define PLAYER_CL(player, resource, name) TARGET_CL(player_target(player, resource), name)

/* Fails, or under `keeps_going` sets `problem` and returns false. */
G_GNUC_PRINTF(2, 3) bool player_refuse(struct player *player, const char *format, ...);
/* The same with "cannot WHAT: STATUS", unless the status is CL_SUCCESS. */
G_GNUC_PRINTF(3, 4) bool player_check(struct player *player, cl_int status, const char *what, ...);
