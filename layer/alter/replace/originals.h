/* What each program would have been without our changes. Programs cache their binaries, and a
 * cached binary of an edited source would outlast the run, so they get the original's instead. */
#pragma once

#include "alter/replace/sources.h"
#include "common/programs/build_spec.h"
#include "observe/binaries.h"
#include "record/call.h"

/* One for each creation and each build. Later ones share its parts, so it is never freed. */
struct original {
    struct original *next; /* all that there are */
    struct build_spec build_spec;
    struct replace_match match; /* what we built instead; for a link, of its only input */
    bool is_altered;
    struct binaries *_Atomic binaries;
};

/* NULL for a program that we know nothing of. Neither makes a call to the driver. */
struct original *replace_originals_find(cl_program program);
void replace_originals_set(cl_program program, struct original *original);

/* For a successful creation, and for a build that is about to start. Both may give NULL. */
struct original *replace_originals_of_creation(const struct call *call);
struct original *replace_originals_of_build(const struct call *call);

/* Answers CL_PROGRAM_BINARY_SIZES or CL_PROGRAM_BINARIES. */
void replace_originals_answer(struct call *call, struct original *original);
