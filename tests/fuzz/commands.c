/* A libFuzzer target: gives each input, as a trace, to one of the commands that read traces. */
#include "cli/command.h"
#include "cli/dispatch.h"
#include "cmd/dump/printer.h"
#include "common/format/checksum.h"

#include <ftw.h>
#include <locale.h>
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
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
    "extract -o OUT TRACE",
    "reproduce -o OUT TRACE",
    "replay --timeout 2s --tolerance 1e-6 TRACE",
    "replay --timeout 2s --tolerance 1e-6 --json TRACE",
    "verify --timeout 2s TRACE",
    "verify --timeout 2s --json TRACE",
};

enum { DUMP_STYLES = 4 };

/* A replay reports the death of its own process as a driver's, so a sanitizer has to tell. */
static volatile bool *has_child_died;

static void note_death(void)
{
    *has_child_died = true;
}

static void watch_child(void)
{
    __sanitizer_set_death_callback(note_death);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    setlocale(LC_CTYPE, "C.UTF-8"); /* as the command's own main() does, for its tables */
    g_setenv("OCL_ICD_VENDORS", FUZZ_DRIVER, TRUE); /* no input may reach a real one */
    g_unsetenv("OCL_ICD_FILENAMES");
    has_child_died = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return pthread_atfork(NULL, NULL, watch_child);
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

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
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
    nftw(out, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    g_assert(!*has_child_died);
}

/* A reader leaves out a chunk whose checksum is wrong, so no change would get any further. */
static void seal(uint8_t *bytes, size_t size)
{
    struct file_header *file = (void *)bytes;
    if (size < sizeof *file || file->version != FORMAT_VERSION)
        return;
    file->checksum = checksum_of_file(file);
    for (size_t at = sizeof *file; at + sizeof(struct chunk_header) <= size;
         at += FORMAT_ALIGNMENT) {
        struct chunk_header *chunk = (void *)(bytes + at);
        if (chunk->magic == FORMAT_CHUNK_MAGIC && chunk->committed <= size - at - sizeof *chunk)
            checksum_seal_chunk(chunk, chunk + 1, at);
    }
}

/* The file header's last byte chooses the command, of those that hold $FUZZ_ONLY. */
static unsigned choose(const uint8_t *data, size_t size)
{
    const unsigned count = DUMP_STYLES + G_N_ELEMENTS(command_lines);
    const char *only = g_getenv("FUZZ_ONLY");
    unsigned choice = size < sizeof(struct file_header) ? 0 : data[sizeof(struct file_header) - 1];
    for (unsigned tried = 0; only && tried < count; tried++, choice++)
        if (choice % count >= DUMP_STYLES &&
            strstr(command_lines[choice % count - DUMP_STYLES], only))
            break;
    return choice % count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree uint8_t *sealed = g_memdup2(data, size);
    seal(sealed, size);
    int descriptor = memfd_create("trace", 0);
    g_assert(write(descriptor, sealed, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    unsigned choice = choose(data, size);
    if (choice < DUMP_STYLES)
        dump(path, choice);
    else
        run_command(command_lines[choice - DUMP_STYLES], path);
    close(descriptor);
    return 0;
}
