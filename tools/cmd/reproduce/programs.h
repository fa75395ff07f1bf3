/* The files of a program's code, and the statements that build it. */
#pragma once

#include "cmd/reproduce/folder.h"
#include "replay/step.h"

struct reproduced_code {
    struct folder *folder;
    GHashTable *files;   /* their names, by a hash of their content */
    unsigned most_parts; /* that go into one program */
    bool has_il, has_binary;
};

void programs_write(GString *out, struct reproduced_code *code, const struct step *step);
