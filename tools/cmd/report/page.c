#include "cmd/report/sections.h"

#include "cmd/summary/summary.h"

enum { SHA256_BYTES = 32 };

extern const char html_style[], html_style_sha256[SHA256_BYTES];
extern const char html_script[], html_script_sha256[SHA256_BYTES];

/* The policy lets the page's own style and script run, and nothing else run or load. */
static void write_head(GString *out, const char *subject)
{
    g_autofree char *style_hash = g_base64_encode((const guchar *)html_style_sha256, SHA256_BYTES);
    g_autofree char *script_hash =
        g_base64_encode((const guchar *)html_script_sha256, SHA256_BYTES);
    MARKUP(out,
           "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
           "style-src 'sha256-$'; script-src 'sha256-$'; base-uri 'none'; form-action 'none'; "
           "require-trusted-types-for 'script'\">\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
           "<title>$ · ocltrace</title>\n<style>",
           style_hash, script_hash, subject);
    g_string_append(out, html_style);
    MARKUP(out, "</style></head>\n");
}

/* Returns the navigation, which lists the sections that have something to show. */
static GString *write_sections(GString *body, struct html_page page)
{
    static const struct {
        const char *id, *title;
        void (*write)(const struct html_page *);
    } sections[] = {
        {"timeline", "Timeline", page_timeline}, {"findings", "Findings", page_findings},
        {"loop", "Main loop", page_loop},        {"kernels", "Kernels", page_kernels},
        {"limits", "Limits", page_limits},       {"transfers", "Transfers", page_transfers},
        {"buffers", "Buffers", page_buffers},    {"host", "Host", page_host},
        {"devices", "Devices", page_devices},    {"builds", "Builds", page_builds},
        {"calls", "Calls", page_calls},          {"processes", "Processes", page_processes}};
    GString *navigation = g_string_new(NULL);
    page.out = body;
    MARKUP(body, "<section id='verdicts' aria-label='Verdicts'>");
    page_verdicts(&page);
    MARKUP(body, "</section>\n");
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        size_t before = body->len;
        MARKUP(body, "<section id='$' aria-label='$'><h2>$</h2>\n", sections[i].id,
               sections[i].title, sections[i].title);
        size_t opened = body->len;
        sections[i].write(&page);
        if (body->len == opened) {
            g_string_truncate(body, before);
            continue;
        }
        MARKUP(body, "</section>\n");
        MARKUP(navigation, "<a href='#$'>$</a>", sections[i].id, sections[i].title);
    }
    return navigation;
}

void page_write(GString *document, struct html_page page)
{
    g_autoptr(GString) body = g_string_new(NULL), navigation = write_sections(body, page);

    write_head(document, page.audit->subject);
    MARKUP(document,
           "<body><header><span class='brand'>ocltrace</span><nav aria-label='Sections'>");
    g_string_append(document, navigation->str);
    MARKUP(
        document,
        "</nav><div id='search' role='search' hidden><input id='query' type='search' "
        "placeholder='Search' aria-label='Search the timeline and the page' aria-keyshortcuts='/' "
        "autocomplete='off' spellcheck='false'><div id='results' hidden></div></div>"
        "<button id='theme' hidden></button></header>\n"
        "<main><h1>$</h1><p class='subject'>$</p>\n",
        page.audit->subject, page.profile->call_count ? summary_subject(page.profile) : "");
    g_string_append(document, body->str);
    MARKUP(document,
           "<footer class='faint'>Made by ocltrace $.</footer></main>\n"
           "<script type='application/json' id='timeline-data'>",
           OCLTRACE_VERSION);
    lod_timeline_append_json(document, page.lod, page.profile, page.with_sources);
    MARKUP(document, "</script>\n<script>");
    g_string_append(document, html_script);
    MARKUP(document, "</script></body></html>\n");
}
