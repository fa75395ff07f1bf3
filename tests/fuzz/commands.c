/* A libFuzzer target: gives each input, as a trace, to one of the commands that read traces. */
#include "cli/command.h"
#include "cli/dispatch.h"
#include "cmd/dump/printer.h"
#include "common/format/format.h"

#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Options outlast a run of their command, so a command has the same ones in each of its rows. */
static const char *const command_lines[] = {
    "summary TRACE",
    "summary --json TRACE",
    "audit TRACE",
    "audit --json TRACE",
    "check TRACE",
    "check --json TRACE",
    "diff TRACE TRACE",
    "diff --json TRACE TRACE",
    "export --format chrome -o OUT TRACE",
    "export --format perfetto -o OUT TRACE",
    "export --format csv -o OUT TRACE",
    "report -o OUT TRACE",
    "top --once TRACE",
    "top --json TRACE",
    "export --format sqlite -o OUT TRACE",
    "pack -o OUT TRACE",
};

enum { DUMP_STYLES = 4 };

/* As the command's own main() does: tables cannot be laid out in the C locale. */
__attribute__((constructor)) static void set_locale(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

static void dump(const char *path, unsigned style)
{
    struct ocltrace_error error;
    struct ocltrace *trace = ocltrace_open(&path, 1, &error);
    if (!trace)
        return;
    struct dump_options options = {.style = {.json = style == 1, .steady = style == 2, .limit = 8},
                                   .errors_only = style == 3};
    g_autofree char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    ocltrace_refresh(trace);
    printer_dump(trace, &options, out);
    fclose(out);
    ocltrace_close(trace);

    g_assert(g_utf8_validate_len(text, length, NULL));
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        g_assert(*at == '\n' || !g_unichar_iscntrl(g_utf8_get_char(at)));
}

static void run_command(const char *line, const char *path)
{
    g_autoptr(GString) filled = g_string_new(line);
    g_autofree char *out = g_strdup_printf("fuzz-%d.out", getpid());
    g_string_replace(filled, "TRACE", path, 0);
    g_string_replace(filled, "OUT", out, 0);
    g_string_prepend(filled, "ocltrace ");
    g_auto(GStrv) words = g_strsplit(filled->str, " ", -1);
    guint count = g_strv_length(words);
    g_autofree char **argv = g_memdup2(words, (count + 1) * sizeof *words);
    if (command_find(words[1]))
        dispatch_command((int)count, argv);
    unlink(out);
}

/* The file header's last byte is unused, so it can choose the command. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("trace", 0);
    g_assert(write(descriptor, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    unsigned choice = size < sizeof(struct file_header) ? 0 : data[sizeof(struct file_header) - 1];
    choice %= DUMP_STYLES + G_N_ELEMENTS(command_lines);
    if (choice < DUMP_STYLES)
        dump(path, choice);
    else
        run_command(command_lines[choice - DUMP_STYLES], path);
    close(descriptor);
    return 0;
}
