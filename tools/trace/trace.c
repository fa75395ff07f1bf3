/* Opens a set of files and directories, and keeps it up to date. */
#include "trace/trace.h"

#include "trace/flush.h"
#include "trace/function_cache.h"
#include "trace/process_index.h"
#include "trace/scan.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

static guint hash_file(gconstpointer file)
{
    return (guint)((const struct file *)file)->inode;
}

static gboolean same_file(gconstpointer left, gconstpointer right)
{
    const struct file *a = left, *b = right;
    return a->device == b->device && a->inode == b->inode;
}

static bool add_pack(struct ocltrace *trace, struct file *file, struct ocltrace_error *error)
{
    struct pack *pack = pack_open(file, &trace->pack_cache, error);
    if (!pack)
        return false;
    g_ptr_array_add(trace->packs, pack);

    size_t count = pack->trace_count, opened = 0;
    uint64_t base = 0;
    for (size_t i = 0; i < count && base < pack->size; i++) {
        uint64_t size = MIN(pack->trace_sizes[i], pack->size - base);
        char *name = g_strdup_printf("%s, trace %zu", file->path, i + 1);
        opened += source_open(&trace->set, name, file, pack, base, size, error);
        base += size;
    }
    if (opened && opened < count)
        g_ptr_array_add(
            trace->set.warnings,
            g_strdup_printf("%s: the pack is cut or damaged; %zu of its %zu traces are missing",
                            file->path, count - opened, count));
    return opened > 0;
}

static bool add_file(struct ocltrace *trace, const char *path, struct ocltrace_error *error)
{
    struct file *file = file_open(&trace->pool, path, error);
    if (!file)
        return false;
    if (g_hash_table_contains(trace->files, file)) {
        file_close(file);
        return true;
    }
    char magic[sizeof PACK_MAGIC] = "";
    file_read(file, 0, magic, sizeof magic - 1);
    bool added = strcmp(magic, PACK_MAGIC) == 0
                     ? add_pack(trace, file, error)
                     : source_open(&trace->set, g_strdup(path), file, NULL, 0, 0, error);
    if (added)
        g_hash_table_add(trace->files, file);
    else
        file_close(file);
    return added;
}

static int is_trace_name(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && g_str_has_suffix(entry->d_name, ".oclt");
}

/* One bad file among many is only a warning. A refresh tries it again, in silence: its writer may
 * only just have created it. */
static bool add_directory(struct ocltrace *trace, const char *directory,
                          struct ocltrace_error *error)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, is_trace_name, versionsort);
    if (count < 0)
        return file_refuse(error, directory, "%s", g_strerror(errno));

    bool any = false;
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_build_filename(directory, entries[i]->d_name, NULL);
        free(entries[i]);
        if (g_hash_table_contains(trace->known_paths, path) || add_file(trace, path, error)) {
            g_hash_table_add(trace->known_paths, g_steal_pointer(&path));
            any = true;
        } else if (trace->set.generation == 0) {
            g_ptr_array_add(trace->set.warnings,
                            g_strdup_printf("%s; leaving it out", error->text));
        }
    }
    free(entries);
    return count ? any : file_refuse(error, directory, "the directory holds no *.oclt file");
}

static bool add_path(struct ocltrace *trace, const char *path, struct ocltrace_error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_file(trace, path, error);
    g_ptr_array_add(trace->directories, g_strdup(path));
    return add_directory(trace, path, error);
}

static void read_sources(struct ocltrace *trace)
{
    guint known = trace->processes->len;
    for (guint i = 0; i < trace->set.sources->len; i++) {
        struct source *source = trace->set.sources->pdata[i];
        if (source->pack && source->scanned > source->header.size)
            continue;
        scan_source(source, trace->processes_by_id);
        if (flush_await(source))
            scan_source(source, trace->processes_by_id);
        for (guint p = 0; p < source->processes->len; p++) {
            struct process *process = source->processes->pdata[p];
            if (process_update(process) && !process->is_listed) {
                process->is_listed = true;
                g_ptr_array_add(trace->processes, process);
            }
        }
    }
    process_arrange(trace->processes, known);
    trace->set.generation++;
}

struct ocltrace *ocltrace_open(const char *const *paths, size_t count, struct ocltrace_error *error)
{
    struct ocltrace *trace = g_new(struct ocltrace, 1);
    *trace = (struct ocltrace){
        .files = g_hash_table_new_full(hash_file, same_file, (GDestroyNotify)file_close, NULL),
        .packs = g_ptr_array_new_with_free_func((GDestroyNotify)pack_close),
        .set.sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_close),
        .directories = g_ptr_array_new_with_free_func(g_free),
        .known_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .processes_by_id = process_index_new(),
        .processes = g_ptr_array_new(),
        .set.warnings = g_ptr_array_new_with_free_func(g_free),
        .set.functions = function_cache_new(),
    };
    for (size_t i = 0; i < count; i++) {
        if (!add_path(trace, paths[i], error)) {
            ocltrace_close(trace);
            return NULL;
        }
    }
    read_sources(trace);
    return trace;
}

void ocltrace_refresh(struct ocltrace *trace)
{
    struct ocltrace_error ignored;
    for (guint i = 0; i < trace->directories->len; i++)
        add_directory(trace, trace->directories->pdata[i], &ignored);
    read_sources(trace);
}

void ocltrace_close(struct ocltrace *trace)
{
    if (!trace)
        return;
    g_ptr_array_unref(trace->set.warnings);
    g_ptr_array_unref(trace->processes);
    g_hash_table_unref(trace->processes_by_id);
    g_hash_table_unref(trace->known_paths);
    g_ptr_array_unref(trace->directories);
    g_ptr_array_unref(trace->set.sources);
    g_ptr_array_unref(trace->packs);
    g_hash_table_unref(trace->files);
    pack_cache_clear(&trace->pack_cache);
    function_cache_free(trace->set.functions);
    g_free(trace->set.nearby.bytes);
    g_free(trace->set.piece);
    g_free(trace);
}

size_t ocltrace_process_count(const struct ocltrace *trace)
{
    return trace->processes->len;
}

const struct ocltrace_process *ocltrace_process(const struct ocltrace *trace, size_t index)
{
    return index < trace->processes->len ? trace->processes->pdata[index] : NULL;
}

uint64_t ocltrace_unrecorded_processes(const struct ocltrace *trace)
{
    uint64_t count = 0;
    for (guint i = 0; i < trace->set.sources->len; i++) {
        const struct source *source = trace->set.sources->pdata[i];
        count +=
            source_has_checksums(source) && !source->is_repeated ? source->header.unrecorded : 0;
    }
    return count;
}

size_t ocltrace_warning_count(const struct ocltrace *trace)
{
    return trace->set.warnings->len;
}

const char *ocltrace_warning(const struct ocltrace *trace, size_t index)
{
    return index < trace->set.warnings->len ? trace->set.warnings->pdata[index] : NULL;
}
