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
        size = MIN(size, room);
        room -= size;
        g_autofree char *log = g_malloc0(size + 1);
        bool is_given = !size || may_give(logs, targets[i].log, size);
        if (is_given)
            ocltrace_blob_read(catalog->process, targets[i].log, 0, log, size);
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
