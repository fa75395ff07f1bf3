/* Builds that failed. One that fails alike in many processes is reported once. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "common/api/opencl.h"
#include "model/build_logs.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_REPORTED = 20, MOST_EXAMINED = 1000 };

static const char *failed_devices(const struct usage *usage, const struct build *build)
{
    g_autoptr(GPtrArray) devices = g_ptr_array_new();
    EACH_VAL(const struct build_target, target, build->targets) {
        const struct usage_device *use = usage_of_device(usage, target->device);
        if (use && use->identity && target->status != CL_BUILD_SUCCESS)
            words_add(devices, hardware_phrase(use->identity));
    }
    return devices->len ? words_intern(" on %s", words_join(devices)) : "";
}

/* Returns whether the failure is among the findings. */
static bool report(audit *self, const struct usage *usage, const struct build *build,
                   GHashTable *seen)
{
    g_autofree char *log = build_logs_of(usage->catalog, build);
    const char *message = words_intern(
        "A %s of %s failed with %s%s, %s.", *build->step ? build->step : "build",
        usage->process->program, words_status(build->error), failed_devices(usage, build),
        *build->options ? words_intern("with the options \"%s\"", build->options)
                        : "with no options");
    g_autofree char *key = g_strconcat(message, log, NULL);
    if (g_hash_table_contains(seen, key))
        return true;
    if (g_hash_table_size(seen) == MOST_REPORTED)
        return false;
    g_hash_table_add(seen, g_steal_pointer(&key));
    struct finding *finding = findings_add(self->findings, FINDING_FAULT, "build-failed", "%s%s",
                                           message, *log ? "" : " It left no log.");
    finding->evidence = *log ? g_steal_pointer(&log) : NULL;
    return true;
}

void judge_builds(audit *self)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    uint64_t examined = 0, left_out = 0;
    EACH_PTR(const struct usage, usage, self->programs)
        EACH_PTR(const struct build, build, usage->catalog->builds)
            if (build->status == BUILD_ERROR)
                left_out += ++examined > MOST_EXAMINED || !report(self, usage, build, seen)
                                ? build->count
                                : 0;
    if (left_out)
        findings_add(self->findings, FINDING_FAULT, "build-failed",
                     "%s failed too. `ocltrace extract` writes every log.",
                     words_count(left_out, "other build"));
}
