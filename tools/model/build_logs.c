#include "model/build_logs.h"

enum { LONGEST_LOG = 1 << 20, MOST_REPEATED_BYTES = 64 << 20 };

static bool repeats_log(const struct build_target *targets, guint index)
{
    for (guint i = 0; i < index; i++)
        if (targets[i].log == targets[index].log)
            return true;
    return false;
}

static bool may_give(struct build_logs *logs, uint64_t blob, uint64_t size)
{
    if (!logs->given)
        logs->given = g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
    if (g_hash_table_add(logs->given, g_memdup2(&blob, sizeof blob)))
        return true;
    logs->repeated_bytes += size;
    return logs->repeated_bytes <= MOST_REPEATED_BYTES;
}

/* Errors tend to come last, so a log that does not fit loses its middle. */
static void read_ends(const struct ocltrace_process *process, uint64_t blob, uint64_t size,
                      char *log, size_t kept)
{
    static const char gap[] = "\n[the middle of this log is left out]\n";
    size_t tail = kept < size && kept / 2 > strlen(gap) ? kept / 2 : 0;
    ocltrace_blob_read(process, blob, 0, log, kept - tail);
    if (!tail)
        return;
    ocltrace_blob_read(process, blob, size - tail, log + kept - tail, tail);
    memcpy(log + kept - tail - (sizeof gap - 1), gap, sizeof gap - 1);
}

char *build_logs_next(struct build_logs *logs, const struct catalog *catalog,
                      const struct build *build)
{
    GString *text = g_string_new(NULL);
    const struct build_target *targets = (void *)build->targets->data;
    size_t room = LONGEST_LOG;
    for (guint i = 0; i < build->targets->len && room; i++) {
        uint64_t size;
        if (repeats_log(targets, i) || !ocltrace_blob_size(catalog->process, targets[i].log, &size))
            continue;
        size_t kept = MIN(size, room);
        room -= kept;
        g_autofree char *log = g_malloc0(kept + 1);
        bool is_given = !kept || may_give(logs, targets[i].log, kept);
        if (is_given)
            read_ends(catalog->process, targets[i].log, size, log, kept);
        if (text->len && text->str[text->len - 1] != '\n')
            g_string_append_c(text, '\n');
        g_string_append(text, is_given ? log : "(the same log as an earlier build's)");
    }
    return g_string_free(text, FALSE);
}

void build_logs_clear(struct build_logs *logs)
{
    g_clear_pointer(&logs->given, g_hash_table_unref);
}

char *build_logs_of(const struct catalog *catalog, const struct build *build)
{
    struct build_logs logs = {0};
    char *text = build_logs_next(&logs, catalog, build);
    build_logs_clear(&logs);
    return text;
}
