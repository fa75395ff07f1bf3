#include "trace/privacy.h"

#include "common/api/opencl.h"
#include "common/settings/wine.h"
#include "trace/process.h"

#include <string.h>

/* A handle, a count or a coefficient fits, and those explain most faults. */
enum { LONGEST_PUBLIC_VALUE = 8 };

static const char BLANKS[] = " \t";

const struct privacy_blob privacy_public_blobs[] = {
    {"program", "blob"}, {"built", "log"}, {"binaries", "key"}, {"includes", "blob"}, {0}};

/* Names, build options and the driver's answers are public, and all other bytes are not. */
bool privacy_covers_value(const struct ocltrace_param *param, size_t size)
{
    return param->wire == WIRE_BYTES && param->style != STYLE_TEXT &&
           param->style != STYLE_ANSWER && size > LONGEST_PUBLIC_VALUE;
}

/* A server may overwrite its own name with a title that holds its arguments. So a name ends at its
 * first blank, unless it is how the executable's path ends, or that of a Windows program. */
static bool cut_title(struct ocltrace_field *name, const char *executable)
{
    const char *rest = name->text + (g_str_has_prefix(name->text, "./") ? 2 : 0);
    if (!name->is_text || g_str_has_suffix(executable, rest) || wine_is_loader(executable))
        return false;
    size_t whole = name->length;
    name->length = strcspn(name->text, BLANKS);
    ((char *)name->text)[name->length] = '\0';
    return name->length < whole;
}

/* libc's short name points where the old name's last part was, which may now be any part of the
 * title. The new text takes the old one's room. */
static void name_after(struct ocltrace_field *program, const char *executable)
{
    if (!program->is_text)
        return;
    g_strlcpy((char *)program->text, basename(executable), program->length + 1);
    program->length = strlen(program->text);
}

void privacy_cut_thread_name(char *name, size_t room)
{
    for (size_t i = 0; i < room; i++)
        if (!name[i] || strchr(BLANKS, name[i]))
            memset(name + i, 0, room - i);
}

static void redact_process(struct ocltrace_note *note)
{
    struct ocltrace_field *fields = (struct ocltrace_field *)note->fields;
    const char *executable = ocltrace_text(note, "executable");
    struct ocltrace_field *program = NULL;
    bool has_title = false;
    size_t kept = 0, words = 0, run_words = 0;
    for (size_t i = 0; i < note->field_count; i++) {
        bool is_word = g_str_equal(fields[i].key, "argument");
        if ((is_word && words++) || (g_str_equal(fields[i].key, "run_word") && run_words++))
            continue;
        has_title |= is_word && cut_title(&fields[i], executable);
        if (g_str_equal(fields[i].key, "program"))
            program = &fields[kept];
        fields[kept++] = fields[i];
    }
    if (program && has_title)
        name_after(program, executable);
    else if (program)
        cut_title(program, executable);
    if (words > 1)
        fields[kept++] = (struct ocltrace_field){"redacted", words - 1, .text = ""};
    if (run_words > 1)
        fields[kept++] = (struct ocltrace_field){"run_cut", 1, .text = ""};
    note->field_count = kept;
}

static void drop_long_values(struct ocltrace_note *note)
{
    struct ocltrace_field *fields = (struct ocltrace_field *)note->fields;
    size_t kept = 0;
    for (size_t i = 0; i < note->field_count; i++)
        if (!g_str_equal(fields[i].key, "bytes") || fields[i].length <= LONGEST_PUBLIC_VALUE)
            fields[kept++] = fields[i];
    note->field_count = kept;
}

void privacy_redact_note(struct ocltrace_note *note)
{
    if (g_str_equal(note->name, "process"))
        redact_process(note);
    else if (g_str_equal(note->name, "data"))
        note->field_count = 0;
    else if (g_str_equal(note->name, "capture-argument"))
        drop_long_values(note);
}

void privacy_hide(struct ocltrace *trace, unsigned hidden)
{
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        struct process *process = process_of(ocltrace_process(trace, i));
        process->hidden = hidden;
        if (hidden & PRIVACY_ARGUMENTS && process->public.note)
            privacy_redact_note((struct ocltrace_note *)process->public.note);
    }
}

bool privacy_hides_arguments(const struct ocltrace_process *process)
{
    return process_of(process)->hidden & PRIVACY_ARGUMENTS;
}

bool privacy_hides(const struct ocltrace_process *process, const struct ocltrace_call *call,
                   const struct ocltrace_param *param, size_t size)
{
    unsigned hidden = process_of(process)->hidden;
    if (hidden & PRIVACY_SOURCES && param->style == STYLE_ANSWER) {
        uint64_t query = ocltrace_arg_by_role(call, ROLE_QUERY)->number;
        return query == CL_PROGRAM_SOURCE || query == CL_PROGRAM_IL;
    }
    return hidden & PRIVACY_ARGUMENTS && privacy_covers_value(param, size);
}
