/* The verdict on a trace in which no kernel ran: how far the program got, and what stopped it. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "cmd/audit/reasons.h"
#include "common/api/opencl.h"
#include "output/units.h"
#include "output/words.h"

static int progress_of(const struct usage *usage)
{
    return usage->asked_for_devices + (usage->given_count > 0) + (usage->refusals->len > 0) +
           2 * usage->made_context + 4 * (usage->error.function || usage->stuck_in) +
           16 * usage->is_stuck_in_launch;
}

static const struct usage *furthest_program(const audit *self)
{
    const struct usage *furthest = self->programs->pdata[0];
    for (guint i = 1; i < self->programs->len; i++)
        if (progress_of(self->programs->pdata[i]) > progress_of(furthest))
            furthest = self->programs->pdata[i];
    return furthest;
}

static void advise_substitute(audit *self, const struct usage *usage, uint64_t wanted)
{
    const struct machine *machine = usage->machine;
    const struct machine_device *device = judge_find_device(machine, wanted);
    struct rerun_change disguise = {SETTING_COUNT, NULL};
    if (!device) {
        device = judge_find_device(machine, CL_DEVICE_TYPE_ALL);
        if (wanted & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CPU))
            disguise = (struct rerun_change){SETTING_device_as, selector_type_word(wanted)};
    }
    if (device)
        audit_advise(self, words_intern("To offer it %s", hardware_phrase(device)),
                     CHANGES({SETTING_device, judge_selector(device)}, disguise), usage);
}

static bool all_are_hidden(const struct usage *usage)
{
    EACH_PTR(const struct usage_device, use, usage->devices)
        if (!use->hidden)
            return false;
    return usage->devices->len > 0;
}

static const char *platforms_found(const struct usage *usage)
{
    guint different = usage->catalog->platforms->len;
    if (!usage_got_duplicates(usage))
        return words_count(different, "platform");
    return words_intern("%s, %s", words_count(usage->platforms_counted, "platform"),
                        different == 1 ? "all from one driver"
                                       : words_intern("of which only %u differ", different));
}

/* It stopped of its own accord, before it had any work for a device. */
static bool turned_down(const struct usage *usage)
{
    return !usage->stuck_in && !usage->error.function &&
           (!usage->catalog->builds->len || usage_only_probed(usage));
}

static const char *explain_no_context(audit *self, const struct usage *usage)
{
    uint64_t wanted;
    const char *refusal = reasons_refusal(usage, INT64_MAX, &wanted);
    if (refusal && !usage->given_count) {
        advise_substitute(self, usage, wanted);
        return words_intern("It %s.", refusal);
    }
    if (!usage->asked_for_devices)
        return words_intern("It found %s, and never asked for a device.", platforms_found(usage));
    if (!usage->given_count)
        return usage->refusals->len ? "It asked for devices, and got none."
                                    : "It only counted the devices.";
    const struct machine_device *any = judge_find_device(usage->machine, CL_DEVICE_TYPE_ALL);
    if (any && refusal)
        judge_offer_as_gpu(self, usage, any);
    return words_intern("It was given %s, and made no context.%s",
                        words_count(usage->given_count, "device"),
                        refusal ? words_intern(" It also %s.", refusal) : "");
}

static const char *explain(audit *self, const struct usage *usage)
{
    if (usage->stuck_in)
        return words_intern("It never returned from %s.", usage->stuck_in);
    if (all_are_hidden(usage))
        return words_intern("No device was left by %s.", reasons_settings(usage));
    if (!usage->catalog->platforms->len)
        return usage->found_no_platform ? "It found no OpenCL platform."
                                        : "It never reached a platform.";
    if (usage->error.function)
        return words_intern("Its first error was %s, from %s.", words_status(usage->error.status),
                            usage->error.function);
    EACH_PTR(const struct build, other, usage->catalog->builds)
        if (other->status == BUILD_ERROR)
            return "A build failed.";
    if (usage->made_context)
        return usage->catalog->builds->len
                   ? "It made a context and built code, but launched nothing."
                   : "It made a context, but built no code.";
    return explain_no_context(self, usage);
}

static const char *opening(audit *self, const struct usage *furthest)
{
    if (furthest->is_stuck_in_launch)
        return words_intern("%s got as far as its first launch, whose kernel may have started.",
                            self->programs->len == 1 ? self->subject
                                                     : audit_process_name(self, furthest));
    if (self->programs->len == 1)
        return words_intern("%s ran no kernel.", self->subject);
    return words_intern("None of %s processes ran a kernel; %s got the furthest.",
                        units_count(self->programs->len).text, audit_process_name(self, furthest));
}

void judge_no_work(audit *self)
{
    if (!self->programs->len) {
        words_add(self->sentences, "The trace holds no program's calls.");
        return;
    }
    if (self->lacks_calls) {
        words_addf(self->sentences,
                   "The trace of %s shows no kernel launch, but it lacks some calls.",
                   self->subject);
        return;
    }
    const struct usage *usage = furthest_program(self);
    words_add(self->sentences, opening(self, usage));
    words_add(self->sentences, explain(self, usage));
    findings_add(self->findings, FINDING_WARNING, "no-kernels", "%s",
                 words_paragraph(self->sentences));
    if (turned_down(usage))
        judge_refusal(self, usage);
    const char *forcing = judge_forcing(self);
    if (forcing && !all_are_hidden(usage))
        words_add(self->sentences, forcing);
}
