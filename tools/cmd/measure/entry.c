#include "cmd/measure/entry.h"

#include "common/programs/ptx_tokens.h"

#include <glib.h>

char *entry_alone(const char *ptx, const char *kernel)
{
    GString *kept = g_string_new(NULL);
    for (struct ptx_token at = ptx_token_at(ptx); at.length; at = ptx_token_after(at)) {
        struct ptx_token what = ptx_token_past_linkage(at), next = ptx_token_after(what);
        bool is_other = ptx_token_is(what, ".entry") && !ptx_token_is(next, kernel);
        if (!is_other && !ptx_token_is(what, ".metadata_section"))
            continue;
        g_string_append_len(kept, ptx, at.text - ptx);
        at = ptx_token_body_end(ptx_token_find(next, "{;"));
        ptx = at.text + at.length;
    }
    return g_string_free(g_string_append(kept, ptx), FALSE);
}
