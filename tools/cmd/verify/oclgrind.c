#include "cmd/verify/oclgrind.h"

#include "output/json.h"
#include "output/temporary.h"
#include "output/words.h"
#include "replay/run/take.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIMIT_S = 10 };

struct simulation {
    const char *kernel, *launch; /* the second as --capture takes it */
    char *const *traces;
    bool seeks_races;
    const char *opening; /* a pattern for the report that is wanted */
};

static void limit_time(G_GNUC_UNUSED void *context)
{
    alarm(LIMIT_S);
}

/* Returns what Oclgrind has printed, or NULL. `is_quick` runs only the first and last work-group.
 */
static char *simulate(const struct simulation *self, bool is_quick, bool *has_ended)
{
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* Its own limits are below those of a CPU. */
    g_strv_builder_add_many(builder, "oclgrind", "--max-wgsize", "8192", "--local-mem-size",
                            "4194304", "--constant-mem-size", "4194304", "--global-mem-size",
                            "2147483647", NULL);
    if (is_quick)
        g_strv_builder_add(builder, "--quick");
    if (self->seeks_races)
        g_strv_builder_add(builder, "--data-races");
    g_strv_builder_add_many(builder, tool, "replay", "--runs", "1", "--capture", self->launch, "--",
                            NULL);
    g_strv_builder_addv(builder, (const char **)self->traces);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    char *log = NULL;
    int status = 0;
    g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, limit_time,
                 NULL, NULL, &log, &status, NULL);
    *has_ended = WIFEXITED(status);
    return log;
}

/* A report opens at the margin, and goes on with lines that start with a tab. */
static bool read_report(const struct simulation *self, json_t *finding, const char *log)
{
    g_autofree char *text = g_utf8_make_valid(log, -1);
    g_autofree char *kernel = g_regex_escape_string(self->kernel, -1);
    g_autofree char *pattern =
        g_strdup_printf("^(%s).*\\n\\tKernel: +%s\\n(?:\\t.*\\n)*?\\tAt line (\\d+).*\\n\\t *(.*)",
                        self->opening, kernel);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, text, 0, &match))
        return false;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    JSON_ADD(finding, MEMBER("oclgrind", parts[1]),
             MEMBER("line", (uint64_t)g_ascii_strtoull(parts[2], NULL, 10)),
             MEMBER("source", g_strstrip(parts[3])));
    return true;
}

/* Returns why there is no line, or NULL. */
static const char *search(const struct simulation *self, json_t *finding)
{
    bool has_ended = true;
    for (int is_quick = 1; is_quick >= 0 && has_ended; is_quick--) {
        g_autofree char *log = simulate(self, is_quick, &has_ended);
        if (log && read_report(self, finding, log))
            return NULL;
        if (!log || strstr(log, "ocltrace: launch") || strstr(log, "ocltrace: cannot"))
            return "Oclgrind cannot run this launch, so there is no source line.";
    }
    if (!has_ended)
        return words_intern("Oclgrind named no line within %d s.", LIMIT_S);
    return self->seeks_races
               ? "Oclgrind ran this launch, and found no race and no missing barrier. "
                 "`verify --against` another driver tells whether this one is wrong."
               : "Oclgrind ran this launch, and named no line.";
}

/* A launch that crashes cannot be captured, so Oclgrind has to run all that came before it too. */
static const char *take_and_search(const struct job *job, struct simulation self, json_t *finding,
                                   bool is_crash)
{
    g_autofree char *directory = is_crash ? NULL : temporary_directory(NULL);
    if (!directory)
        return search(&self, finding);
    g_autofree char *path = g_build_filename(directory, "launch.oclt", NULL);
    json_auto_t *taken = take_launches(&(struct take){job->trace, job->process, self.launch,
                                                      job->options->device, path, job->timeout_s});
    char *const capture[] = {path, NULL};
    if (!json_object_get(taken, "error"))
        self.traces = capture;
    const char *problem = search(&self, finding);
    temporary_remove(directory);
    return problem;
}

void oclgrind_locate(const struct job *job, json_t *finding)
{
    const char *id = output_json_text_at(finding, "id"),
               *kernel = output_json_text_at(finding, "kernel");
    bool is_race = g_str_equal(id, "nondeterministic"),
         is_crash = json_is_true(json_object_get(finding, "crashed"));
    if (!is_race && !is_crash && !g_str_equal(id, "out-of-bounds"))
        return;
    struct simulation self = {
        kernel, words_intern("%s:%" PRIu64, kernel, output_json_number_at(finding, "launch")),
        job->options->traces, is_race,
        .opening = is_race ? "\\S+ data race|Work-group divergence" : "Invalid write of size \\d+"};
    if (json_is_true(json_object_get(finding, "is_read")))
        self.opening = "Invalid read of size \\d+";
    if (is_crash)
        self.opening = "Invalid (?:read|write) of size \\d+";
    g_autofree char *installed = g_find_program_in_path("oclgrind");
    const char *problem = installed ? take_and_search(job, self, finding, is_crash)
                                    : "With Oclgrind installed, this would give the source line.";
    if (problem)
        output_json_set_text(finding, "no_line", problem);
    /* The only output is known to be at fault only for a write. */
    if (is_crash && !g_str_has_prefix(output_json_text_at(finding, "oclgrind"), "Invalid write"))
        json_object_set_new(finding, "argument", json_null());
}
