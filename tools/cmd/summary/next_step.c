#include "cmd/summary/next_step.h"

#include "output/json.h"
#include "output/words.h"

enum { LEAST_SHARE = 20 }; /* a step must be worth one part in so many of the wall time */

void next_step_offer(struct next_step *best, const char *id, uint64_t worth_ns, const char *format,
                     ...)
{
    if (worth_ns <= best->worth_ns)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *best = (struct next_step){id, words_intern("%s", message), worth_ns};
}

uint64_t next_step_least_ns(const struct profile *profile)
{
    return profile->split.wall_ns / LEAST_SHARE;
}

void next_step_finish(const struct profile *profile, struct next_step *best)
{
    if (best->worth_ns < next_step_least_ns(profile) || profile_sickest(profile))
        *best = (struct next_step){0};
}

json_t *next_step_json(const struct next_step *step)
{
    return step->id ? JSON_NEW(FIELD(step, id), FIELD(step, message), FIELD(step, worth_ns)) : NULL;
}
