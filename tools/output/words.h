/* Pieces of sentences. All are interned: they are never freed, and equal ones are equal pointers.
 */
#pragma once

#include "ocltrace.h"

#include <glib.h>
#include <stdint.h>

G_GNUC_PRINTF(1, 2) const char *words_intern(const char *format, ...);

/* Adds an interned piece to a list, unless it is there. */
void words_add(GPtrArray *list, const char *piece);
#define words_addf(list, ...) words_add(list, words_intern(__VA_ARGS__))

/* "a, b and c". A long list ends with a count of the rest. */
const char *words_join(const GPtrArray *list);

/* Sentences, with a blank between each two. */
const char *words_paragraph(const GPtrArray *sentences);

const char *words_count(uint64_t count, const char *noun); /* "1 GPU", "1,024 GPUs" */
const char *words_launches(uint64_t count);                /* "2 kernel launches" */
const char *words_sentence(const char *piece);             /* with a capital letter */
const char *words_status(int32_t status);                  /* "CL_DEVICE_NOT_FOUND" */
const char *words_signal(int signal);                      /* "signal 11 (Segmentation fault)" */

/* A word of a command line, quoted if a shell would change it. */
const char *words_shell(const char *word);
/* Arguments that were left out as private show as "...". */
const char *words_command_line(const struct ocltrace_process *process);
