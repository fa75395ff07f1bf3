#include "model/symbols/runtimes.h"

#include "output/words.h"
#include "trace/string_hash.h"

#include <fnmatch.h>
#include <string.h>

#define NODE_FILES "@(node|nodejs|libnode.so*)"

static const struct {
    const char *files, *advice;
} runtimes[] = {
    {"@(python|libpython)*([0-9.dt])?(.so*)", "To see Python's functions in the stacks, record "
                                              "with PYTHONPERFSUPPORT=1 or `python -X perf`, "
                                              "which Python has from 3.12"},
    {"@(java|libjvm.so|libjli.so)",
     "To see Java's methods in the stacks, record with `java -XX:+PreserveFramePointer "
     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -Xcomp`, and let the program exit"},
    {NODE_FILES, "To see JavaScript's functions in the stacks, record with `node --perf-basic-prof "
                 "--interpreted-frames-native-stack`"},
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const char *advice_for(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        if (strlen(basename(path)) < 32 && matches(runtimes[i].files, basename(path)))
            return runtimes[i].advice;
    return NULL;
}

bool runtimes_is_module(const char *path)
{
    return advice_for(path) != NULL;
}

const char *runtimes_advice(const struct ocltrace_process *process)
{
    return advice_for(ocltrace_text(process->note, "executable"));
}

bool runtimes_omits_glue(const struct ocltrace_process *process)
{
    return matches(NODE_FILES, basename(ocltrace_text(process->note, "executable")));
}

static const char *piece(const char *start, const char *end)
{
    return words_intern("%.*s", (int)(end - start), start);
}

/* "py::Solver.step:/home/ann/solver.py" */
static struct script_function parse_python(const char *line)
{
    const char *name = line + strlen("py::"), *end = strchrnul(name, ':');
    return (struct script_function){piece(name, end), *end ? string_intern(end + 1) : NULL};
}

/* "JS:*step /home/ann/solver.js:12:14". The line is where the function starts, not the call's. */
static struct script_function parse_javascript(const char *line)
{
    const char *name = strchr(line, ':') + 1;
    name += strspn(name, "~^+*'");
    const char *blank = strstr(name, " /") ?: strrchr(name, ' ') ?: name + strlen(name);
    const char *file = blank + (*blank != '\0'), *end = file;
    while (*end && !(*end == ':' && g_ascii_isdigit(end[1])))
        end++;
    return (struct script_function){
        blank > name ? piece(name, blank)
                     : words_intern("<function at line %ld>", strtol(end + !!*end, NULL, 10)),
        end > file ? piece(file, end) : NULL};
}

/* "void solver.Grid.step(int, long)" */
static struct script_function parse_java(const char *line)
{
    const char *name = strchr(line, ' ') + 1;
    return (struct script_function){piece(name, strchrnul(name, '(')), NULL};
}

struct script_function runtimes_parse(const char *line)
{
    if (g_str_has_prefix(line, "py::"))
        return parse_python(line);
    if (matches("@(JS|LazyCompile|Function|InterpretedFunction|Script|Eval):*", line))
        return parse_javascript(line);
    if (g_regex_match_simple("^[^ ]++ [^ (.]++\\.[^ (]++\\(.*\\)$", line, G_REGEX_RAW, 0))
        return parse_java(line);
    if (g_str_equal(line, "Interpreter"))
        return (struct script_function){string_intern("<interpreted method>"), NULL};
    bool is_glue = matches("@(Builtin:|BytecodeHandler:|Stub:|StubRoutines)*", line);
    return (struct script_function){is_glue ? NULL : string_intern(line), NULL};
}

bool runtimes_is_library(const char *name, const char *file)
{
    if (!file)
        return matches("@(<|java.|jdk.|sun.|org.jocl.|org.lwjgl.|com.jogamp.|com.aparapi.)*", name);
    return strstr(file, "-packages/") || strstr(file, "/lib/python") ||
           strstr(file, "/node_modules/") || g_str_has_prefix(file, "node:") || *file == '<';
}
