/* The verdict on a trace in which kernels ran. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "cmd/audit/reasons.h"
#include "cmd/audit/stops.h"
#include "output/text.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_NAMED = 3, MOST_ADVISED = 16, MOST_FALLBACKS = 16 };

/* The first program that ran kernels on the CPU, or with `on_cpu` false, on anything else. */
static const struct usage *find_user(const GPtrArray *programs, bool on_cpu)
{
    EACH_PTR(const struct usage, usage, programs)
        EACH_PTR(const struct usage_device, use, usage->used)
            if (machine_device_is_cpu(use->identity) == on_cpu)
                return usage;
    return NULL;
}

static bool has_failed(const struct usage *usage, const struct machine_device *device)
{
    EACH_PTR(const struct usage_device, use, usage->devices)
        if (use->error.function && use->identity == device)
            return true;
    return false;
}

/* Forcing a device does not help if the program's loader lacks it, or if it was tried and failed.
 */
static void advise_move(audit *self, const struct usage *usage, const struct machine_device *device)
{
    const char *noun = hardware_noun(device->facts->type);
    const char *selector = judge_selector(device);
    bool by_type = g_str_equal(selector, selector_type_word(device->facts->type));
    if (device->platform->source != SOURCE_PROGRAM)
        audit_advise(self, words_intern("To see why it was not offered the %s", noun), NULL, usage);
    else if (!has_failed(usage, device))
        audit_advise(self,
                     by_type ? words_intern("To run it on the %s", noun)
                             : words_intern("To run it on \"%s\"", device->facts->title),
                     CHANGES({SETTING_device, selector}), usage);
}

static bool has_working_twin(const struct machine *machine, const struct machine_device *device)
{
    EACH_PTR(const struct machine_device, other, machine->devices)
        if (other->ran && other->facts->title == device->facts->title)
            return true;
    return false;
}

/* What a program that settled for the CPU had read of a device that it never tried. */
static const char *explain_passing_over(audit *self, const struct usage *usage,
                                        const struct machine_device *device)
{
    EACH_PTR(const struct usage_device, use, usage->devices)
        if (use->identity == device && !use->in_context && !use->error.function &&
            usage_weighed(use))
            return judge_refused_device(self, usage, use);
    return NULL;
}

/* Returns a sentence for the verdict, or NULL. A GPU that idles beside a working GPU is worth a
 * note only if it is another model, as when the program took the integrated one. */
static const char *judge_idle(audit *self, const struct machine *machine)
{
    const GPtrArray *programs = survey_programs(self->survey, machine);
    const struct usage *on_cpu = find_user(programs, true);
    const struct usage *usage = on_cpu ? on_cpu : find_user(programs, false);
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    bool found_now = false;
    const char *answers = NULL;
    for (guint i = 0; usage && i < machine->devices->len; i++) {
        const struct machine_device *device = machine->devices->pdata[i];
        if (!hardware_is_idle(device) || (!on_cpu && has_working_twin(machine, device)) ||
            (!on_cpu && device->hidden))
            continue;
        words_add(idle, hardware_phrase(device));
        found_now |= device->source == SOURCE_NOW;
        if (idle->len <= MOST_ADVISED)
            advise_move(self, usage, device);
        if (on_cpu && !answers)
            answers = explain_passing_over(self, usage, device);
    }
    if (!idle->len)
        return NULL;
    const char *sentence =
        words_intern("%s%s%s %s", words_sentence(words_join(idle)), audit_on_host(self, machine),
                     found_now ? ", found on this machine now," : "",
                     self->lacks_calls ? "got no work that the trace shows"
                                       : text_plural(idle->len, "was idle", "were idle"));
    if (on_cpu)
        findings_add(self->findings, FINDING_WARNING, "idle-accelerator",
                     "%s while kernels ran on the CPU.", sentence);
    else
        findings_add(self->findings, FINDING_NOTE, "unused-accelerator", "%s.", sentence);
    return words_intern("%s.%s%s", sentence, answers ? " " : "", answers ? answers : "");
}

static const char *say_where(const audit *self)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    EACH_PTR(const struct machine, machine, self->machines) {
        EACH_PTR(const struct machine_device, device, machine->devices) {
            if (!device->ran)
                continue;
            g_ptr_array_add(places, (void *)words_intern("%s%s", hardware_phrase(device),
                                                         audit_on_host(self, machine)));
            words_addf(models, "the %s \"%s\"", hardware_noun(device->facts->type),
                       device->facts->title);
        }
    }
    EACH_PTR(const struct usage, usage, self->programs)
        if (usage->ran_unplaced)
            words_add(places, string_intern("a device that the trace does not describe"));
    const char *where = words_join(places);
    if (places->len > MOST_NAMED)
        where = words_intern("%s on %s: %s", words_count(places->len, "device"),
                             words_count(self->machines->len, "host"), words_join(models));
    if (audit_finished_none(self))
        return words_intern("%s launched kernels on %s, but none was seen to finish.",
                            self->subject, where);
    return words_intern("%s ran kernels%s%s%s.", self->subject, places->len ? " on " : "", where,
                        self->lacks_calls ? ", as far as the trace shows" : "");
}

const char *judge_forcing(audit *self)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    bool some_were_free = false;
    EACH_PTR(const struct usage, usage, self->programs) {
        if (usage->ran == self->ran && usage_is_forced(usage))
            words_add(settings, reasons_settings(usage));
        some_were_free |= usage->ran && !usage_is_forced(usage);
    }
    if (!settings->len)
        return NULL;
    const char *sentence = words_intern("The choice was forced by %s%s.", words_join(settings),
                                        some_were_free      ? ", in only some of the processes"
                                        : settings->len > 1 ? ", in different processes"
                                                            : "");
    findings_add(self->findings, FINDING_NOTE, "forced-choice", "%s", sentence);
    return sentence;
}

/* The first fallback goes into the verdict. */
static void judge_fallbacks(audit *self)
{
    guint count = 0;
    EACH_PTR(const struct usage, usage, self->programs) {
        struct fallback fallback = stops_find_fallback(usage);
        if (!fallback.story || ++count > MOST_FALLBACKS)
            continue;
        const char *sentence =
            self->programs->len == 1
                ? words_intern("%s.", g_str_has_prefix(fallback.story, "cl")
                                          ? fallback.story
                                          : words_sentence(fallback.story))
                : words_intern("In %s, %s.", audit_process_name(self, usage), fallback.story);
        findings_add(self->findings, fallback.is_fault ? FINDING_FAULT : FINDING_WARNING,
                     "fell-back", "%s", sentence)
            ->fix = "`ocltrace check` explains the error.";
        if (count > 1)
            continue;
        words_add(self->sentences, sentence);
        self->fallback = sentence;
        self->sequel = fallback.sequel;
    }
}

void judge_work(audit *self)
{
    const char *concern = NULL, *forcing = judge_forcing(self);
    EACH_PTR(const struct machine, machine, self->machines) {
        const char *crowded = judge_ranks(self, machine);
        const char *idle = judge_idle(self, machine);
        if (!concern)
            concern = crowded ? crowded : idle;
    }
    words_add(self->sentences, say_where(self));
    judge_fallbacks(self);
    if (concern)
        words_add(self->sentences, concern);
    if (forcing)
        words_add(self->sentences, forcing);
}
