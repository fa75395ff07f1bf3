#include "common/settings/trace_path.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 100 }; /* leaves the rest of a pattern room within NAME_MAX */

static long number_in(const char *variable)
{
    const char *text = secure_getenv(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && end != text && !*end ? number : -1;
}

long trace_path_rank(void)
{
    /* A scheduler's comes after MPI's: under mpirun in a job, every rank may inherit the same. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                            "PALS_RANKID", "FLUX_TASK_RANK"};
    for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++)
        if (number_in(variables[i]) >= 0)
            return number_in(variables[i]);
    /* A batch script has a SLURM_PROCID too, but is no task of a step. */
    return number_in("SLURM_STEP_NUM_TASKS") > 0 ? number_in("SLURM_PROCID") : -1;
}

/* A program chooses its own name, which must not steer the path or the terminal. */
static void copy_name(char *part, const char *name)
{
    snprintf(part, LONGEST_NAME, "%s", *name ? name : "_");
    for (char *at = part; *at; at++)
        if (*at == '/' || (unsigned char)*at < ' ' || *at == '\x7f' ||
            (at == part && strchr(".-", *at)))
            *at = '_';
}

static void expand_one(char *part, char letter, const char *program)
{
    char host[HOST_NAME_MAX + 1] = "";
    long rank;
    switch (letter) {
    case 'p':
        snprintf(part, LONGEST_NAME, "%d", getpid());
        break;
    case 'n':
        copy_name(part, program);
        break;
    case 'h':
        gethostname(host, sizeof host - 1);
        copy_name(part, host);
        break;
    case 'r':
        rank = trace_path_rank();
        snprintf(part, LONGEST_NAME, "%ld", rank < 0 ? 0 : rank);
        break;
    default:
        part[0] = letter;
    }
}

bool trace_path_expand(char *path, size_t room, const char *pattern, const char *program)
{
    size_t used = 0;
    *path = '\0';
    for (; *pattern; pattern++) {
        char part[LONGEST_NAME] = {*pattern};
        if (*pattern == '%' && pattern[1])
            expand_one(part, *++pattern, program);
        used += (size_t)snprintf(path + used, room - used, "%s", part);
        if (used >= room)
            return false;
    }
    return true;
}

bool trace_path_tag(char *path, size_t room, const char *tag)
{
    char part[LONGEST_NAME];
    copy_name(part, tag);
    size_t length = strlen(path), added = strlen(part) + 1;
    if (length + added >= room)
        return false;
    char *name = basename(path), *dot = strrchr(name, '.');
    char *at = dot && dot != name ? dot : path + length;
    memmove(at + added, at, strlen(at) + 1);
    *at = '.';
    memcpy(at + 1, part, added - 1);
    return true;
}
