/* The manual's commands run, as do those of earlier releases' manuals, and its links lead
 * somewhere. The guides' commands must also print what is shown. docs/contributing.md has the
 * rules. */
#include "support/harness.h"

#include <glob.h>
#include <signal.h>
#include <unistd.h>

#define COMMAND "^    (?:\\$ (.+)|((?:ocltrace |mpirun |diff <|[A-Z_]+=).+))$"
#define BUILDS_OR_TESTS "^(scripts/|cmake |cpack |ninja |sudo |(\\w+=('.*'|\\S*) )*build/tests/)"
#define MAY_NOT_HOLD "^(diff|ocltrace doctor)\\b|--expect|--fail-above|MISMATCH|failed with status"
#define TRACE_TO_READ "(?<!-o )(?<=\\s)[\\w.]+\\.oclt\\b"

#define SHOWN_DEVICE "pthread-haswell-AMD EPYC"

/* What differs from run to run: times, shares, factors and process ids. */
#define VARYING "[\\d.]+ (ns|us|ms|s)\\b|[<+-]?[\\d.]+[%x](?!\\w)|\\bpid \\d+"

struct session {
    const char *device;         /* PoCL's name for this machine's processor */
    struct outcome *background; /* $! */
    int status;                 /* $? */
};

static const glob_t *pages(void)
{
    static glob_t found;
    if (!found.gl_pathc) {
        glob(test_source_path("*.md"), 0, NULL, &found);
        glob(test_source_path("docs/*.md"), GLOB_APPEND, NULL, &found);
        glob(test_source_path("tests/data/*/manual.md"), GLOB_APPEND, NULL, &found);
    }
    return &found;
}

static const glob_t *guides(void)
{
    static glob_t found;
    if (!found.gl_pathc)
        glob(test_source_path("docs/guides/*.md"), 0, NULL, &found);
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

/* In a reference page, the example stands in for every program. */
static void provide_programs(void)
{
    const char *example =
        test_format("exec '%s' -n -o 8 -s 256", test_build_path("examples/montecarlo"));
    for (const char *const *name = ARGS("montecarlo", "app", "solver", "launcher", "program",
                                        "bin/montecarlo", "bin/python3", "bin/ffmpeg");
         *name; name++)
        scratch_write_script(*name, example);
    /* The launcher that the scripts install, where several are. */
    if (g_find_program_in_path("mpirun.mpich"))
        scratch_write_script("bin/mpirun", "exec mpirun.mpich \"$@\"");
    ck_assert_int_eq(symlink(test_build_path("."), "build"), 0);
    ck_assert_int_eq(symlink(test_source_path("tests"), "tests"), 0);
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
    for (char **option = all_matches(synopsis, "(?<![\\w-])--?[a-zA-Z1][a-z-]*"); *option; option++)
        assert_matches(help, test_format(" %s(?![a-z-])", *option));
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

static struct outcome *start_shell(const char *command)
{
    return START(.argv = ARGS("bash", "-o", "pipefail", "-c", command));
}

static void run_reference_command(const char *shown, const char *output)
{
    if (match_count(shown, BUILDS_OR_TESTS) ||
        (strstr(shown, "ocltrace-arch") && !scratch_exists("build/ocltrace-arch")))
        return;
    if (match_count(shown, "^ocltrace \\w+ \\[")) {
        check_synopsis(shown);
        return;
    }
    if (!scratch_count("*.oclt") && !match_count(shown, "ocltrace run|^[A-Z_]+="))
        provide_trace("earlier.oclt");
    const char *command =
        replaced(shown, "(/full/path|\\bDIR)(?=/)", test_keep(g_path_get_dirname(test_library())));
    provide_traces(command);
    struct outcome *run = spawn_finish(start_shell(command));
    check_status(run, test_format("%s%s", shown, output));
    assert_match_count(run->err, "\\(see 'ocltrace|No such file|cannot be preloaded", 0);
    if (match_count(shown, "^(LD_PRELOAD|OPENCL_LAYERS)=|ocltrace run (?!.*-q)"))
        assert_matches(run->err, "^(ocltrace: using |More: ocltrace summary )");
}

/* Each word with one space after it, since figures move the ends of lines and the columns. */
static char *steady_words(const char *text, const char *device)
{
    GString *words = test_keep(g_string_new(replaced(test_format("%s ", text), "\\s+", " ")));
    g_string_replace(words, device, SHOWN_DEVICE, 0);
    g_string_replace(words, ", which is no clear change", "", 0); /* as on a busy machine */
    return g_strchug(replaced(words->str, VARYING, "FIGURE"));
}

static bool shows(const char *shown, const char *printed, const char *device)
{
    const char *exact = test_keep(g_regex_escape_string(steady_words(shown, device), -1));
    const char *pattern = replaced(exact, "(?<!\\S)(\\\\\\.){3} ", "(.* )?");
    return g_regex_match_simple(test_format("^%s$", pattern), steady_words(printed, device), 0, 0);
}

/* As at a terminal, one after another. Only a command whose status is shown next may fail. */
static void run_guide_command(struct session *session, const char *command, const char *shown)
{
    bool shows_status = g_str_equal(command, "echo $?");
    ck_assert_msg(shows_status || session->status == 0, "status %d before: %s", session->status,
                  command);
    struct outcome *run;
    if (g_str_has_suffix(command, " &")) {
        run = start_shell(test_format("exec 2>&1 %s", replaced(command, " &$", "")));
        spawn_await_output(run, match_group(shown, "(\\S.*)\\z"));
        session->background = run;
    } else if (g_str_equal(command, "kill $!") && session->background) {
        ck_assert_int_eq(kill(session->background->pid, SIGTERM), 0);
        spawn_finish(session->background);
        return;
    } else {
        run = spawn_finish(
            start_shell(test_format("exec 2>&1; (exit %d); %s", session->status, command)));
    }
    session->status = run->status;
    if (!shows(shown, run->out, session->device))
        ck_abort_msg("the guide shows%s\nfor %s", shown, spawn_describe(run));
}

/* From such a comment on, a page's commands are on the fake driver, and no longer on PoCL. */
static void change_machine(const char *line)
{
    if (g_str_has_prefix(line, "<!-- machine: "))
        use_fake_machine(match_group(line, ": (.*) -->"));
    else if (g_str_has_prefix(line, "<!-- script: "))
        use_fake_driver(replaced(match_group(line, ": (.*) -->"), "; ", "\n"));
}

/* A guide has a session, and a reference page has none. */
static void run_page(const char *page, struct session *session)
{
    if (*test_sanitizer_runtime())
        test_skip("the pages' commands do not preload a sanitizer");
    g_setenv("PATH",
             test_format("%s:%s:%s:%s", scratch_path("bin"), test_build_path("."),
                         test_build_path("examples"), g_getenv("PATH")),
             TRUE);
    for (char **line = all_matches(scratch_read(page, NULL), "^.+$"); *line; line++) {
        change_machine(*line);
        const char *command = all_matches(*line, COMMAND)[0];
        if (command && session)
            run_guide_command(session, command, shown_output(line + 1));
        else if (command)
            run_reference_command(command, shown_output(line + 1));
    }
}

TEST_EACH(the_commands_of_each_page_run, pages()->gl_pathc)
{
    provide_programs();
    run_page(pages()->gl_pathv[_i], NULL);
}

TEST_EACH(each_guide_shows_a_real_run, guides()->gl_pathc)
{
    /* The verdicts on speed must not depend on the number of cores. */
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    struct session session = {.device = jq_text(OCLTRACE_JSON("devices"), "devices/0/name")};
    run_page(guides()->gl_pathv[_i], &session);
    ck_assert_int_eq(session.status, 0);
}

TEST(only_figures_and_gaps_may_differ_from_what_is_shown)
{
    const char *shown = "\n    Launch 52 on " SHOWN_DEVICE " took 1.2 ms (40%). ...\n    Done.";
    ck_assert(shows(shown, "Launch 52 on Chip\ntook 3 s (<0.1%).\nDone.\n", "Chip"));
    ck_assert(shows(shown, "Launch 52 on Chip took 3 s (9%). Much more. Done.", "Chip"));
    for (const char *const *wrong = ARGS("Launch 53 on Chip took 3 s (9%). Done.",
                                         "Launch 52 on Card took 3 s (9%). Done.",
                                         "Launch 52 on Chip took 3 MiB (9%). Done.",
                                         "Launch 52 on Chip took 3 s (9%). Done. Or not.",
                                         "Oh. Launch 52 on Chip took 3 s (9%). Done.", "");
         *wrong; wrong++)
        ck_assert_msg(!shows(shown, *wrong, "Chip"), "accepted: %s", *wrong);
    ck_assert(!shows("", "A surprise", "Chip"));
}

TEST(the_pages_have_commands_to_find)
{
    guint count = 0;
    for (size_t i = 0; i < pages()->gl_pathc; i++)
        count += g_strv_length(all_matches(scratch_read(pages()->gl_pathv[i], NULL), COMMAND));
    ck_assert_uint_ge(count, 25);
    ck_assert_uint_ge(guides()->gl_pathc, 5);
}

static bool has_anchor(const char *page, const char *anchor)
{
    for (char **heading = all_matches(scratch_read(page, NULL), "^#+ (.+)"); *heading; heading++)
        if (g_ascii_strcasecmp(replaced(replaced(*heading, "[^\\w -]", ""), " ", "-"), anchor) == 0)
            return true;
    return false;
}

/* Returns how many links the page has. */
static size_t find_broken_links(const char *page, GString *broken)
{
    const char *folder = test_keep(g_path_get_dirname(page));
    char **links = all_matches(scratch_read(page, NULL), "\\]\\((?!https:)([^) ]+)\\)");
    for (char **link = links; *link; link++) {
        char **parts = test_keep(g_strsplit(*link, "#", 2));
        const char *target = *parts[0] ? test_format("%s/%s", folder, parts[0]) : page;
        if (!scratch_exists(target) || (parts[1] && !has_anchor(target, parts[1])))
            g_string_append_printf(broken, "%s: %s\n", page, *link);
    }
    return g_strv_length(links);
}

TEST(every_link_leads_somewhere)
{
    GString *broken = test_keep(g_string_new(""));
    size_t count = 0;
    for (size_t i = 0; i < pages()->gl_pathc; i++)
        count += find_broken_links(pages()->gl_pathv[i], broken);
    for (size_t i = 0; i < guides()->gl_pathc; i++)
        count += find_broken_links(guides()->gl_pathv[i], broken);
    ck_assert_uint_gt(count, 0);
    ck_assert_msg(!broken->len, "these links lead nowhere:\n%s", broken->str);
}
