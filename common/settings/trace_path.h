/* The name of a trace file, from its pattern. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TRACE_PATH_DEFAULT "%n.%p.oclt"

/* This process's rank under Open MPI, MPICH, PALS, Flux or srun, or -1. */
long trace_path_rank(void);

/* Fills in %p, %n, %h and %r for this process. Fails only when the result does not fit. */
bool trace_path_expand(char *path, size_t room, const char *pattern, const char *program);

/* Turns "a/b.oclt" into "a/b.TAG.oclt". Fails only when the result does not fit. */
bool trace_path_tag(char *path, size_t room, const char *tag);
