#include "cmd/dump/entry.h"

#include "output/safe.h"

enum { FLUSH_SIZE = 60 << 10 };

static void write_key(GString *out, const char *key)
{
    line_char(out, '"');
    line_text(out, key);
    line_text(out, "\": ");
}

void entry_number(struct entries *entries, const char *key, uint64_t number)
{
    write_key(entries->out, key);
    line_json_number(entries->out, number);
    line_text(entries->out, ", ");
}

void entry_text(struct entries *entries, const char *key, const char *text)
{
    write_key(entries->out, key);
    line_json_string(entries->out, text, strlen(text));
    line_text(entries->out, ", ");
}

static void begin_json(struct entries *entries, const char *type, unsigned thread, int64_t time_ns)
{
    bool has_times = !entries->style.steady;
    line_text(entries->out, "{\"type\": \"");
    line_text(entries->out, type);
    line_text(entries->out, "\", ");
    entry_number(entries, "process", entries->process_number);
    if (has_times)
        entry_number(entries, "pid", entries->walk->process->pid);
    if (thread)
        entry_number(entries, "thread", thread);
    if (thread && has_times) {
        write_key(entries->out, "time_ns");
        line_signed(entries->out, time_ns);
        line_text(entries->out, ", ");
    }
}

static void begin_text(struct entries *entries, unsigned thread, int64_t time_ns)
{
    GString *out = entries->out;
    bool shows_process = *entries->process_count > 1;
    if (thread && !entries->style.steady) {
        line_seconds(out, time_ns);
        line_char(out, ' ');
    }
    if (!shows_process && !(thread && ocltrace_thread_count(entries->walk->events) > 1))
        return;
    line_char(out, '[');
    if (shows_process) {
        line_char(out, 'p');
        line_unsigned(out, entries->process_number);
    }
    if (thread) {
        line_text(out, shows_process ? " t" : "t");
        line_unsigned(out, thread);
    }
    line_text(out, "] ");
}

void entry_begin(struct entries *entries, const char *type, unsigned thread, int64_t time_ns)
{
    int64_t since_start = time_ns - entries->walk->process->start_ns;
    if (entries->style.json)
        begin_json(entries, type, thread, since_start);
    else
        begin_text(entries, thread, since_start);
}

void entry_end(struct entries *entries)
{
    if (entries->style.json)
        line_char(entries->out, '}');
    line_char(entries->out, '\n');
    if (entries->out->len >= FLUSH_SIZE)
        entry_flush(entries->out, entries->file);
}

void entry_end_annotation(struct entries *entries, const char *format, ...)
{
    SAFE_FORMAT(text, format);
    if (entries->style.json) {
        write_key(entries->out, "message");
        line_json_string(entries->out, text, strlen(text));
    } else {
        g_string_append_printf(entries->out, "--- %s ---", text);
    }
    entry_end(entries);
}

void entry_flush(GString *out, FILE *file)
{
    fwrite(out->str, 1, out->len, file);
    g_string_truncate(out, 0);
}
