#include "replay/changes.h"

#include "common/programs/edits.h"
#include "output/words.h"

#include <stdlib.h>

struct editing {
    struct change_request *request;
    bool has_match;
};

static bool is_same_source(const struct build_spec *spec, const struct edit_file *file)
{
    if (spec->origin != BUILD_SPEC_SOURCE)
        return false;
    struct edit_file own = {.text = g_memdup2(spec->code, spec->size + 1), .size = spec->size};
    edits_clean(&own);
    bool is_same =
        own.text && own.size == file->size && memcmp(own.text, file->text, own.size) == 0;
    free(own.text);
    return is_same;
}

static void put_source(struct editing *self, struct build_spec *spec, const struct edit_file *file)
{
    struct change_request *request = self->request;
    self->has_match = true;
    if (!file->text)
        request->problem = words_intern("%s: %s", file->path, file->problem);
    if (!file->text || is_same_source(spec, file))
        return;
    if (spec->origin != BUILD_SPEC_SOURCE && spec->step == BUILD_SPEC_AS_IT_IS) {
        spec->step = BUILD_SPEC_COMPILED;
        spec->options = pool_keep(request->pool, g_strdup(""), g_free);
    }
    spec->origin = BUILD_SPEC_SOURCE;
    spec->code = pool_keep(request->pool, g_memdup2(file->text, file->size + 1), g_free);
    spec->size = file->size;
    spec->constant_count = 0;
    request->is_edited = true;
}

/* A source stands for the binaries that were built from it, and they need its options. */
static bool stands_for(struct pool *pool, const struct edit_file *file, struct build_spec *spec)
{
    if (!file->key || spec->origin != BUILD_SPEC_BINARY || file->key == spec->key)
        return file->key == spec->key;
    const char *ending = strrchr(file->path, '.');
    g_autofree char *path = g_strdup_printf(
        "%.*s" EDITS_BINARIES, ending ? (int)(ending - file->path) : G_MAXINT, file->path);
    struct edit_file list = edits_read(path);
    edits_clean(&list);
    char *rest = pool_keep(pool, list.text, free);
    for (char *line; (line = strsep(&rest, "\n"));)
        if (edits_parse_key(line) == spec->key)
            return (spec->options = line + EDITS_KEY_DIGITS);
    return false;
}

static void take_edit(struct edit_file file, void *context)
{
    struct editing *self = context;
    edits_clean(&file);
    EACH_PTR(struct build_spec, spec, self->request->specs)
        if (stands_for(self->request->pool, &file, spec))
            put_source(self, spec, &file);
    free(file.text);
}

/* A run that was recorded with an edit still takes that file, as it is now. */
static void take_later_edit(struct edit_file file, void *context)
{
    struct editing *self = context;
    edits_clean(&file);
    EACH_PTR(struct build_spec, spec, self->request->specs)
        if (spec->replaced && stands_for(self->request->pool, &file, spec->replaced) &&
            (!file.text || !is_same_source(spec->replaced, &file)))
            put_source(self, spec, &file);
    free(file.text);
}

/* For a file without a key: the one piece that is no header and has the kernel's name in it. */
static struct build_spec *find_home(const struct change_request *request)
{
    const GPtrArray *specs = request->specs;
    struct build_spec *home = specs->len == 1 ? specs->pdata[0] : NULL;
    for (guint i = 0; specs->len > 1 && i < specs->len; i++) {
        struct build_spec *spec = specs->pdata[i];
        if (spec->step == BUILD_SPEC_AS_IT_IS ||
            !memmem(spec->code, spec->size, request->kernel, strlen(request->kernel)))
            continue;
        if (home)
            return NULL;
        home = spec;
    }
    return home;
}

static bool has_replaced(const struct change_request *request)
{
    EACH_PTR(const struct build_spec, spec, request->specs)
        if (spec->replaced)
            return true;
    return false;
}

static void apply_source(struct change_request *request, const char *path)
{
    struct editing self = {request, false};
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        edits_list(path, EDITS_SOURCE, take_edit, &self);
        if (has_replaced(request))
            edits_list(path, EDITS_SOURCE, take_later_edit, &self);
        if (!self.has_match && request->kernel)
            request->problem = words_intern("%s holds no source of this kernel's program", path);
        return;
    }
    take_edit(edits_read(path), &self);
    if (has_replaced(request))
        take_later_edit(edits_read(path), &self);
    if (self.has_match || !request->kernel)
        return;
    struct build_spec *home = find_home(request);
    struct edit_file file = edits_read(path);
    edits_clean(&file);
    if (home)
        put_source(&self, home, &file);
    else
        request->problem = words_intern("the program has several sources; keep the name that "
                                        "`ocltrace extract` gave the one that %s replaces",
                                        path);
    free(file.text);
}

void changes_apply(struct change_request *request)
{
    const struct changes *changes = request->changes;
    if (changes->source)
        apply_source(request, changes->source);
    EACH_PTR(struct build_spec, spec, request->specs)
        if (changes_have_options(changes) && spec->origin != BUILD_SPEC_BINARY &&
            spec->step != BUILD_SPEC_AS_IT_IS)
            spec->options =
                pool_keep(request->pool,
                          g_strjoin(" ", changes->options ? changes->options : spec->options,
                                    changes->added_options, NULL),
                          g_free);
}
