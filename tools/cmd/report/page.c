#include "cmd/report/sections.h"

#include "cmd/summary/summary.h"

extern const char html_style[], html_page_script[], html_view_script[], html_draw_script[],
    html_timeline_script[];

static char *hash_for_policy(const char *text)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

/* The policy lets the page's own style and script run, and nothing else run or load. */
static void write_head(GString *out, const char *subject, const char *script)
{
    g_autofree char *style_hash = hash_for_policy(html_style);
    g_autofree char *script_hash = hash_for_policy(script);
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
        {"kernels", "Kernels", page_kernels},    {"transfers", "Transfers", page_transfers},
        {"devices", "Devices", page_devices},    {"builds", "Builds", page_builds},
        {"calls", "Calls", page_calls},          {"processes", "Processes", page_processes}};
    GString *navigation = g_string_new(NULL);
    page.out = body;
    page_verdicts(&page);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        size_t before = body->len;
        MARKUP(body, "<section id='$'><h2>$</h2>\n", sections[i].id, sections[i].title);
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

    g_autofree char *script = g_strconcat(html_page_script, html_view_script, html_draw_script,
                                          html_timeline_script, NULL);
    write_head(document, page.audit->subject, script);
    MARKUP(document,
           "<body><header><span class='brand'>ocltrace</span><nav aria-label='Sections'>");
    g_string_append(document, navigation->str);
    MARKUP(document,
           "</nav><button id='theme' hidden></button></header>\n"
           "<main><h1>$</h1><p class='subject'>$</p>\n",
           page.audit->subject, page.profile->call_count ? summary_subject(page.profile) : "");
    g_string_append(document, body->str);
    MARKUP(document,
           "<footer class='faint'>Made by ocltrace $.</footer></main>\n"
           "<script type='application/json' id='timeline-data'>",
           OCLTRACE_VERSION);
    lod_timeline_append_json(document, page.lod, page.profile);
    MARKUP(document, "</script>\n<script>");
    g_string_append(document, script);
    MARKUP(document, "</script></body></html>\n");
}
