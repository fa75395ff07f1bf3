#include "common/settings/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_COMPARED = 64 };

static size_t edit_distance(const char *typed, const char *word)
{
    size_t length = strnlen(typed, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *word; word++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t differs = tolower((unsigned char)typed[i - 1]) != tolower((unsigned char)*word);
            size_t best = MIN(diagonal + differs, MIN(row[i], row[i - 1]) + 1);
            diagonal = row[i];
            row[i] = best;
        }
    }
    return row[length];
}

size_t nearest_word(const char *typed, const char *const *words, size_t count)
{
    size_t nearest = 0, least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        bool abbreviated = *typed && strncasecmp(typed, words[i], strlen(typed)) == 0;
        size_t edits = edit_distance(typed, words[i]);
        size_t distance = abbreviated ? MIN(edits, 1) : edits;
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

bool nearest_constant(const char *typed, const char *const *names, size_t count, size_t *index)
{
    char name[128];
    snprintf(name, sizeof name, "%s%s", strncasecmp(typed, "CL_", 3) ? "CL_" : "", typed);
    for (*index = 0; *index < count; ++*index)
        if (strcasecmp(name, names[*index]) == 0)
            return true;
    *index = nearest_word(name, names, count);
    return false;
}
