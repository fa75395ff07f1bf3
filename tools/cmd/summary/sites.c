#include "cmd/summary/sites.h"

#include "output/demangle.h"
#include "output/json.h"
#include "output/message.h"
#include "output/safe.h"
#include "output/text.h"
#include "output/units.h"
#include "output/words.h"

#include <inttypes.h>

enum { MOST_FRAMES = 5 };

static void warn(const struct sites *sites)
{
    if (!sites->list->len)
        message_warning("this trace has no call stacks: record it with `ocltrace run --stacks`");
    g_autoptr(GPtrArray) problems = stacks_problems(sites->stacks);
    EACH_PTR(const char, problem, problems)
        message_warning("%s", problem);
}

static void print_site(FILE *out, const struct site *site)
{
    text_paragraph(
        out, TEXT_INDENT, "%s%s: %s, %s on the host%s", site->function,
        site->kernel ? words_intern(" of %s", site->kernel) : "", words_count(site->calls, "call"),
        units_time(site->host_ns).text,
        site->device_ns
            ? words_intern(
                  ", %s on the device",
                  units_about(units_time(site->device_ns),
                              site->is_sampled || padding_matters(site->doubt_ns, site->device_ns))
                      .text)
            : "");
    g_autoptr(GString) text = g_string_new(NULL);
    stacks_append(text, site->stack, MOST_FRAMES);
    text_block(out, TEXT_INDENT, text->str, 0);
}

void sites_print(FILE *out, const struct sites *sites, size_t most_rows)
{
    if (sites->list->len)
        text_heading(out, "Where the calls come from");
    for (guint i = 0; i < MIN(sites->list->len, most_rows); i++)
        print_site(out, sites->list->pdata[i]);
    text_rest(out, sites->list->len, most_rows);
    warn(sites);
}

json_t *sites_json(const struct sites *sites)
{
    warn(sites);
    return JSON_LIST(struct site, site, sites->list,
                     JSON_NEW(MEMBER("name", site->function), FIELD(site, kernel),
                              MEMBER("count", site->calls), FIELD(site, host_ns),
                              FIELD(site, device_ns), MEMBER("stack", stacks_json(site->stack))));
}

/* A semicolon would split the frame in two. */
static void add_folded(GString *line, const char *name)
{
    if (line->len)
        g_string_append_c(line, ';');
    size_t start = line->len;
    safe_append(line, name, -1, SAFE_LINE);
    g_strdelimit(line->str + start, ";", ':');
}

static char *fold(const struct site *site)
{
    GString *line = g_string_new("");
    const GArray *frames = stacks_frames(site->stack);
    for (guint i = frames->len; i-- > 0;) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        g_autofree char *place = frame->function ? NULL : stacks_frame_text(frame);
        add_folded(line, place ? place : frame->function);
    }
    add_folded(line, site->function);
    if (site->kernel)
        add_folded(line, demangle(site->kernel));
    return g_string_free(line, FALSE);
}

/* Flame graph tools add up the lines that are alike. */
void sites_print_folded(FILE *out, const struct sites *sites, enum sites_weight weight)
{
    EACH_PTR(const struct site, site, sites->list) {
        uint64_t amount = weight == SITES_BY_HOST     ? site->host_ns
                          : weight == SITES_BY_DEVICE ? site->device_ns
                                                      : site->calls;
        g_autofree char *line = amount ? fold(site) : NULL;
        if (line)
            fprintf(out, "%s %" PRIu64 "\n", line, amount);
    }
    warn(sites);
}
