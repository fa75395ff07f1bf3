#include "cmd/reproduce/folder.h"

#include "output/message.h"
#include "output/safe.h"
#include "trace/number_hash.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define DATA_NAME "data.bin"

struct folder {
    const char *path;
    bool is_ours, has_failed;
    GPtrArray *written; /* paths */
    FILE *data;
    uint64_t data_size;
    GHashTable *places; /* a set of struct place */
    char *piece;
};

struct place {
    XXH128_hash_t hash; /* first, for number_hash() */
    uint64_t offset;
};

static gboolean are_same_place(gconstpointer a, gconstpointer b)
{
    return XXH128_isEqual(((const struct place *)a)->hash, ((const struct place *)b)->hash);
}

void folder_fail(struct folder *folder, const char *format, ...)
{
    RAW_FORMAT(text, format);
    if (!folder->has_failed)
        message_error("%s", text);
    folder->has_failed = true;
}

bool folder_has_failed(const struct folder *folder)
{
    return folder->has_failed;
}

static void check(struct folder *folder, bool is_done, const char *name)
{
    if (!is_done)
        folder_fail(folder, "%s/%s: %s", folder->path, name, g_strerror(errno));
}

/* The files are the owner's alone, as a trace is. */
static FILE *create(struct folder *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    check(folder, file, name);
    if (descriptor >= 0)
        g_ptr_array_add(folder->written, g_steal_pointer(&path));
    return file;
}

struct folder *folder_open(const char *path)
{
    g_autoptr(GDir) existing = g_dir_open(path, 0, NULL);
    if (existing && g_dir_read_name(existing)) {
        message_error("%s is not empty; name a new directory", path);
        return NULL;
    }
    if (g_mkdir_with_parents(path, 0777) != 0) {
        message_error("%s: %s", path, g_strerror(errno));
        return NULL;
    }
    struct folder *folder = g_new(struct folder, 1);
    *folder =
        (struct folder){.path = path,
                        .is_ours = !existing,
                        .written = g_ptr_array_new_with_free_func(g_free),
                        .places = g_hash_table_new_full(number_hash, are_same_place, g_free, NULL),
                        .piece = g_malloc(CONTENT_PIECE_BYTES)};
    folder->data = create(folder, DATA_NAME);
    return folder;
}

bool folder_close(struct folder *folder)
{
    if (folder->data)
        check(folder, !fclose(folder->data), DATA_NAME);
    bool stays = !folder->has_failed;
    for (guint i = 0; !stays && i < folder->written->len; i++)
        unlink(folder->written->pdata[i]);
    if (!stays && folder->is_ours)
        rmdir(folder->path);
    g_ptr_array_unref(folder->written);
    g_hash_table_unref(folder->places);
    g_free(folder->piece);
    g_free(folder);
    return stays;
}

void folder_write(struct folder *folder, const char *name, const void *bytes, size_t size)
{
    FILE *file = folder->has_failed ? NULL : create(folder, name);
    if (!file)
        return;
    check(folder, fwrite(bytes, 1, size, file) == size, name);
    check(folder, !fclose(file), name);
}

uint64_t folder_add_bytes(struct folder *folder, const void *bytes, size_t size)
{
    if (!folder->has_failed)
        check(folder, fwrite(bytes, 1, size, folder->data) == size, DATA_NAME);
    folder->data_size += size;
    return folder->data_size - size;
}

/* Returns the size of the piece, which is 0 at the end and after a failure. */
static size_t read_piece(struct folder *folder, const struct content *content, size_t offset)
{
    size_t size = MIN(content->size - offset, CONTENT_PIECE_BYTES);
    if (size && !folder->has_failed && !content_read(content, offset, folder->piece, size))
        folder_fail(folder, "the trace is damaged where it holds the program's data");
    return folder->has_failed ? 0 : size;
}

uint64_t folder_add_content(struct folder *folder, const struct content *content)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t at = 0, size; (size = read_piece(folder, content, at)); at += size)
        XXH3_128bits_update(&state, folder->piece, size);
    struct place place = {XXH3_128bits_digest(&state), folder->data_size};
    const struct place *known = g_hash_table_lookup(folder->places, &place);
    if (known)
        return known->offset;
    g_hash_table_add(folder->places, g_memdup2(&place, sizeof place));
    if (content->size <= CONTENT_PIECE_BYTES)
        return folder_add_bytes(folder, folder->piece, content->size);
    for (size_t at = 0, size; (size = read_piece(folder, content, at)); at += size)
        folder_add_bytes(folder, folder->piece, size);
    return place.offset;
}

uint64_t folder_data_size(const struct folder *folder)
{
    return folder->data_size;
}
