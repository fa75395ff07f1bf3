#include "cli/reading.h"
#include "model/catalog.h"
#include "output/message.h"
#include "output/temporary.h"
#include "output/units.h"
#include "trace/pack_write.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { DEFAULT_LEVEL = 2, HIGHEST_LEVEL = 19, KEY_REDACT = COMMAND_FIRST_LONG_KEY };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Where the pack goes (default: pack.oclt); it must not exist", 0},
    {"level", 'l', "N", 0, "How hard to compress, from 1 to 19 (default: 2)", 0},
    {"redact", KEY_REDACT, NULL, 0,
     "Leave out command-line arguments, by-value arguments over 8 bytes, and the program's data",
     0},
    {0},
};

static const char *output = "pack.oclt";
static int level = DEFAULT_LEVEL;
static bool redacts;

static void take_option(int key, const char *value)
{
    if (key == 'o')
        output = value;
    else if (key == KEY_REDACT)
        redacts = true;
    else
        level = (int)command_number("--level", value, 1, HIGHEST_LEVEL);
}

/* Private like the traces in it, and never in place of another file, which may be one of them. */
static FILE *create_output(void)
{
    int descriptor = open(output, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        message_error("%s: %s", output,
                      errno == EEXIST ? "the file exists; remove it, or name another with -o"
                                      : g_strerror(errno));
    return file;
}

static bool write_pack(struct ocltrace *trace, FILE *file)
{
    struct ocltrace_error error;
    uint64_t unpacked;
    bool is_written =
        (redacts ? pack_write_redacted : ocltrace_pack)(trace, file, level, &unpacked, &error);
    uint64_t packed = (uint64_t)ftello(file);
    bool is_closed = fclose(file) == 0;
    if (!is_written || !is_closed) {
        message_error("%s: %s", output, is_written ? g_strerror(errno) : error.text);
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        count += !catalog_is_own_process(ocltrace_process(trace, i));
    text_line(stdout, 0, "%s: %s %s, %s packed into %s", output, units_count(count).text,
              text_plural(count, "process", "processes"), units_bytes(unpacked).text,
              units_bytes(packed).text);
    return true;
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    FILE *file = create_output();
    if (file)
        temporary_adopt(output);
    bool is_packed = file && write_pack(trace, file);
    if (is_packed)
        temporary_keep(output);
    else if (file)
        temporary_remove(output);
    reading_close(trace);
    return is_packed ? STATUS_OK : STATUS_TROUBLE;
}

COMMAND(.name = "pack", .purpose = "Merge traces into one compressed file, for sharing",
        .order = 115, .usage = INPUTS_USAGE,
        .details = "Every command reads the result. " INPUTS_DETAILS, .options = options,
        .take_option = take_option, .run = run)
