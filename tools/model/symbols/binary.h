/* ELF files that a trace names. Its paths are untrusted, so a file is only ever read as data, and
 * only if it is a regular file with the expected build id. libdwfl is not used, since it looks for
 * files, and asks debuginfod servers, by itself. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

enum binary_state {
    BINARY_FOUND,
    BINARY_MISSING,
    BINARY_DIFFERENT,    /* the file at that path is another build */
    BINARY_UNIDENTIFIED, /* the module had no build id to check */
};

struct binary {
    enum binary_state state;
    Elf *elf, *debug_elf; /* each may be NULL; the second is a separate file of debug data */
    Dwarf *dwarf;         /* or NULL */
    Elf *shared_elf;      /* what dwz has moved out of it */
    Dwarf *shared_dwarf;
    GArray *descriptors;
};

/* The build id is in hexadecimal. Never fails: see `state`. */
void binary_open(struct binary *binary, const char *path, const char *build_id);
void binary_close(struct binary *binary);

/* A new string. */
char *binary_hexadecimal(const void *bytes, size_t size);
