#include "cmd/report/links.h"

#include "output/words.h"

#include <inttypes.h>

void links_slices(GString *out, const char *name, const char *device, const char *detail)
{
    MARKUP(out, " data-name='$'", name ? lod_timeline_name(name) : "");
    if (device)
        MARKUP(out, " data-device='$'", device);
    if (detail)
        MARKUP(out, " data-detail='$'", detail);
}

void links_span(const struct html_page *page, const struct ocltrace_process *process,
                struct span span)
{
    g_string_append_printf(page->out, " data-process='%zu' data-from='%" PRId64 "'", process->index,
                           lod_timeline_time(page->lod, process, span.start_ns));
    if (span_length(span))
        g_string_append_printf(page->out, " data-to='%" PRId64 "'",
                               lod_timeline_time(page->lod, process, span.end_ns));
}

void links_span_anchor(const struct html_page *page, const struct ocltrace_process *process,
                       struct span span, const char *text)
{
    if (!page->lod->pieces.rows->len)
        return;
    MARKUP(page->out, " <a class='place' href='#timeline'");
    links_span(page, process, span);
    MARKUP(page->out, ">$</a>", text);
}

const char *links_source_id(const struct html_page *page, const struct build *build)
{
    const struct program *program = build ? build->program : NULL;
    return page->with_sources && program && g_str_equal(program->origin, "source")
               ? words_intern("source-%" PRIx64, program->blob)
               : NULL;
}

void links_kernel(const struct html_page *page, const char *name, const char *device,
                  const char *code, const struct build *build)
{
    links_slices(page->out, name, device, code ? words_intern("code=%s", code) : NULL);
    const char *id = links_source_id(page, build);
    if (id)
        MARKUP(page->out, " data-source='$'", id);
}

void links_object(GString *out, const struct ocltrace_process *process, const char *name)
{
    g_string_append_printf(out, " data-process='%zu'", process->index);
    MARKUP(out, " data-text='$'", name);
}
