/* The manual's commands run, and its links lead somewhere. A command is an indented line that
 * starts with "$ ", with "ocltrace ", with a variable or with one of a few other programs. */
#include "support/harness.h"

#include <glob.h>
#include <unistd.h>

#define COMMAND "^    (?:\\$ (.+)|((?:ocltrace |mpirun |diff <|[A-Z_]+=).+))$"
#define BUILDS_OR_TESTS "^(scripts/|cmake |cpack |ninja |sudo |(\\w+=('.*'|\\S*) )*build/tests/)"
#define MAY_NOT_HOLD "^(diff|ocltrace doctor)\\b|--expect|--fail-above|MISMATCH|failed with status"
#define TRACE_TO_READ "(?<!-o )(?<=\\s)[\\w.]+\\.oclt\\b"

/* From that line of a page on, its commands are on another machine. Otherwise they are on PoCL. */
static const struct {
    const char *page, *line, *script, *machine;
} scenes[] = {
    {"README.md", "# ", "platform A\n device Xeon\n type cpu\n device H100\n type gpu\n", NULL},
    {"devices.md", "## A.", NULL, "xeon_phi"},
    {"devices.md", "## B.", NULL, "laptop"},
    {"devices.md", "## C.", NULL, "new_sdk"},
    {"devices.md", "## Ranks", "platform A\n device \"Acme 9000\"\n device \"Acme 9000\"\n", NULL},
};

static const glob_t *pages(void)
{
    static glob_t found;
    if (!found.gl_pathc) {
        glob(test_source_path("*.md"), 0, NULL, &found);
        glob(test_source_path("docs/*.md"), GLOB_APPEND, NULL, &found);
    }
    return &found;
}

/* Every match of the pattern's last group that took part. */
static char **all_matches(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new();
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, g_match_info_get_match_count(match) - 1));
    g_ptr_array_add(found, NULL);
    return test_keep(g_ptr_array_free(found, FALSE));
}

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return test_keep(g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL));
}

/* The example stands in for every program that a page names. */
static void provide_programs(void)
{
    const char *example =
        test_format("exec '%s' -n -o 64 -s 256", test_build_path("examples/montecarlo"));
    for (const char *const *name = ARGS("montecarlo", "app", "solver", "launcher", "program",
                                        "bin/montecarlo", "bin/python3", "bin/ffmpeg");
         *name; name++)
        scratch_write_script(*name, example);
    /* The launcher that the scripts install, where several are. */
    if (g_find_program_in_path("mpirun.mpich"))
        scratch_write_script("bin/mpirun", "exec mpirun.mpich \"$@\"");
    ck_assert_int_eq(symlink(test_build_path("."), "build"), 0);
    ck_assert_int_eq(symlink(test_source_path("tests"), "tests"), 0);
    g_setenv("PATH",
             test_format("%s:%s:%s", scratch_path("bin"), test_build_path("."), g_getenv("PATH")),
             TRUE);
    g_setenv("LD_LIBRARY_PATH", test_build_path("."), FALSE);
}

static void provide_trace(const char *path)
{
    if (!scratch_exists(path))
        assert_status(RUN(.way = WAY_PRELOAD, .trace = path, .argv = ARGS("./montecarlo")), 0);
}

static void provide_traces(const char *command)
{
    for (char **path = all_matches(command, TRACE_TO_READ); *path; path++)
        provide_trace(*path);
    if (match_count(command, " runs/")) {
        g_mkdir_with_parents("runs", 0700);
        provide_trace("runs/one.oclt");
    }
}

static void check_synopsis(const char *synopsis)
{
    const char *help = spawn_output(OCLTRACE(match_group(synopsis, "^ocltrace (\\w+)"), "--help"));
    for (char **option = all_matches(synopsis, "--[a-z-]+"); *option; option++)
        assert_contains(help, *option);
}

/* The lines that the page shows under a command. */
static const char *shown_output(char *const *lines)
{
    const char *output = "";
    for (; *lines && g_str_has_prefix(*lines, "    ") && !match_count(*lines, COMMAND); lines++)
        output = test_format("%s\n%s", output, *lines);
    return output;
}

static void check_status(const struct outcome *run, const char *shown)
{
    if (strstr(shown, "killed by signal"))
        assert_status(run, 128 + (int)match_int(shown, "killed by signal (\\d+)"));
    else if (strstr(run->err, "--fail-above cannot tell")) /* as on a busy machine */
        assert_status(run, 2);
    else if (run->status != 1 || !match_count(shown, MAY_NOT_HOLD))
        assert_status(run, 0);
}

static void run_command(const char *shown, const char *output)
{
    if (strstr(shown, "ocltrace-arch") && !scratch_exists("build/ocltrace-arch"))
        return;
    const char *command = replaced(shown, "(/full/path|\\bDIR)(?=/)", scratch_path("build"));
    provide_traces(command);
    struct outcome *run = RUN(.argv = ARGS("bash", "-o", "pipefail", "-c", command));
    check_status(run, test_format("%s%s", shown, output));
    assert_match_count(run->err, "\\(see 'ocltrace|No such file|cannot be preloaded", 0);
    if (match_count(shown, "^(LD_PRELOAD|OPENCL_LAYERS)=|ocltrace run (?!.*-q)"))
        assert_matches(run->err, "^(ocltrace: using |More: ocltrace summary )");
}

static void change_scene(const char *page, const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        if (!g_str_has_suffix(page, scenes[i].page) || !g_str_has_prefix(line, scenes[i].line))
            continue;
        if (scenes[i].script)
            use_fake_driver(scenes[i].script);
        else
            use_fake_machine(scenes[i].machine);
    }
}

TEST_EACH(the_commands_of_each_page_run, pages()->gl_pathc)
{
    if (*test_sanitizer_runtime())
        test_skip("the pages' commands do not preload a sanitizer");
    const char *page = pages()->gl_pathv[_i];
    provide_programs();
    for (char **line = all_matches(scratch_read(page, NULL), "^.+$"); *line; line++) {
        change_scene(page, *line);
        const char *command = all_matches(*line, COMMAND)[0];
        if (!command || match_count(command, BUILDS_OR_TESTS))
            continue;
        if (match_count(command, "^ocltrace \\w+ \\[")) {
            check_synopsis(command);
            continue;
        }
        if (!scratch_count("*.oclt") && !match_count(command, "ocltrace run|^[A-Z_]+="))
            provide_trace("earlier.oclt");
        run_command(command, shown_output(line + 1));
    }
}

TEST(the_pages_have_commands_to_find)
{
    guint count = 0;
    for (size_t i = 0; i < pages()->gl_pathc; i++)
        count += g_strv_length(all_matches(scratch_read(pages()->gl_pathv[i], NULL), COMMAND));
    ck_assert_uint_ge(count, 25);
}

static bool has_anchor(const char *page, const char *anchor)
{
    for (char **heading = all_matches(scratch_read(page, NULL), "^#+ (.+)"); *heading; heading++)
        if (g_ascii_strcasecmp(replaced(replaced(*heading, "[^\\w -]", ""), " ", "-"), anchor) == 0)
            return true;
    return false;
}

TEST(every_link_leads_somewhere)
{
    GString *broken = test_keep(g_string_new(""));
    size_t count = 0;
    for (size_t i = 0; i < pages()->gl_pathc; i++) {
        const char *page = pages()->gl_pathv[i], *folder = test_keep(g_path_get_dirname(page));
        for (char **link = all_matches(scratch_read(page, NULL), "\\]\\((?!https:)([^) ]+)\\)");
             *link; link++, count++) {
            char **parts = test_keep(g_strsplit(*link, "#", 2));
            const char *target = *parts[0] ? test_format("%s/%s", folder, parts[0]) : page;
            if (!scratch_exists(target) || (parts[1] && !has_anchor(target, parts[1])))
                g_string_append_printf(broken, "%s: %s\n", page, *link);
        }
    }
    ck_assert_uint_gt(count, 0);
    ck_assert_msg(!broken->len, "these links lead nowhere:\n%s", broken->str);
}
