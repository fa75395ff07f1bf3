/* Ranks that share one GPU while another of their host is idle. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "output/text.h"
#include "output/words.h"

static GPtrArray *ranks_on(const GPtrArray *programs, const struct machine_device *hardware,
                           const struct usage **example)
{
    GPtrArray *ranks = g_ptr_array_new();
    EACH_PTR(const struct usage, usage, programs) {
        EACH_PTR(const struct usage_device, use, usage->used) {
            if (usage->process->rank < 0 || use->identity->hardware != hardware)
                continue;
            words_addf(ranks, "%" G_GINT64_FORMAT, usage->process->rank);
            *example = usage;
        }
    }
    return ranks;
}

/* A rank's number on its host can serve as a device's index only if all the devices are alike. */
static void advise_spreading(struct finding *finding, const struct machine_platform *platform,
                             const struct usage *usage)
{
    bool alike = platform->devices->len > 1;
    for (guint i = 0; i < platform->devices->len; i++) {
        const struct machine_device *device = platform->devices->pdata[i];
        const struct machine_device *first = platform->devices->pdata[0];
        alike &= device->index == i && device->facts->title == first->facts->title;
    }
    if (!alike) {
        finding->fix = "Give each rank a device of its own, with `ocltrace run --device ID`.";
        return;
    }
    const char *script =
        words_intern("exec ocltrace run --device %" G_GUINT64_FORMAT
                     ".$((OMPI_COMM_WORLD_LOCAL_RANK %% %u)) -- %s",
                     platform->index, platform->devices->len, rerun_program(usage->process));
    finding->fix = "To spread them, have mpirun start this. Under MPICH the variable is "
                   "MPI_LOCALRANKID, and under Slurm SLURM_LOCALID.";
    finding->command = words_intern("sh -c %s", words_shell(script));
}

static const char *judge_device(audit *self, const struct machine *machine,
                                const struct machine_device *device)
{
    const struct usage *example = NULL;
    g_autoptr(GPtrArray) ranks = ranks_on(survey_programs(self->survey, machine), device, &example);
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    for (guint i = 0; ranks->len > 1 && i < machine->devices->len; i++)
        if (hardware_is_idle(machine->devices->pdata[i]))
            words_add(idle, hardware_phrase(machine->devices->pdata[i]));
    if (!idle->len)
        return NULL;
    const char *sentence = words_intern("On %s, ranks %s shared %s while %s %s idle.",
                                        machine->host, words_join(ranks), hardware_phrase(device),
                                        words_join(idle), text_plural(idle->len, "was", "were"));
    advise_spreading(findings_add(self->findings, FINDING_WARNING, "crowded-gpu", "%s", sentence),
                     device->platform, example);
    return sentence;
}

const char *judge_ranks(audit *self, const struct machine *machine)
{
    const char *first = NULL;
    EACH_PTR(const struct machine_device, device, machine->devices) {
        if (!self->has_ranks || device->hardware != device || machine_device_is_cpu(device))
            continue;
        const char *sentence = judge_device(self, machine, device);
        first = first ? first : sentence;
    }
    return first;
}
