#include "model/measurements.h"

#include "trace/string_hash.h"

#include <inttypes.h>

enum { MOST_KERNELS = 4096, NAME_DIGITS = 16 };

static char *directory_path(void)
{
    return g_build_filename(g_get_user_cache_dir(), "ocltrace", NULL);
}

bool measurements_exist(void)
{
    g_autofree char *directory = directory_path();
    return g_file_test(directory, G_FILE_TEST_IS_DIR);
}

/* Like processors in two hosts may have unlike memory. */
const char *measurements_path(const struct device *device)
{
    device = device->root;
    g_autofree char *identity = g_strdup_printf(
        "%s\n%s\n%s\n%" PRIu64 "\n%s\n%s", device->platform ? device->platform->name : "",
        device->name, device->driver_version, device->compute_units, device->uuid,
        device->catalog->process->host);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *directory = directory_path();
    g_autofree char *path = g_strdup_printf("%s/%.*s.json", directory, NAME_DIGITS, digest);
    return string_intern(path);
}

json_t *measurements_load(const struct device *device)
{
    return json_load_file(measurements_path(device), 0, NULL);
}

/* An object keeps its order, so the oldest come first. */
static json_t *merge_kernels(json_t *old, json_t *added)
{
    json_t *all = json_object();
    json_object_update(all, old);
    json_object_update(all, added);
    while (json_object_size(all) > MOST_KERNELS)
        json_object_del(all, json_object_iter_key(json_object_iter(all)));
    return all;
}

bool measurements_store(const struct device *device, json_t *copies, json_t *kernels,
                        GError **error)
{
    json_auto_t *old = measurements_load(device);
    json_auto_t *all =
        json_pack("{sO* so}", "copies", copies ? copies : json_object_get(old, "copies"), "kernels",
                  merge_kernels(json_object_get(old, "kernels"), kernels));
    g_autofree char *text = json_dumps(all, JSON_COMPACT);
    g_autofree char *directory = directory_path();
    g_mkdir_with_parents(directory, 0700);
    return g_file_set_contents(measurements_path(device), text, -1, error);
}

static char *key_of(const struct catalog *catalog, const struct kernel *kernel, bool of_process)
{
    g_autofree char *name = g_utf8_make_valid(kernel->name, -1);
    const char *code = catalog_code_word(kernel->build);
    return of_process ? g_strdup_printf("%s@%s in %" PRIu64 " of %" PRIu64, name, code,
                                        catalog->process->pid, catalog->process->origin_realtime_ns)
                      : g_strdup_printf("%s@%s", name, code);
}

void measurements_add_kernel(json_t *kernels, const struct catalog *catalog,
                             const struct kernel *kernel, bool includes_files,
                             struct registers registers)
{
    g_autofree char *key = key_of(catalog, kernel, includes_files);
    json_object_set_new(kernels, key,
                        json_pack("{sI sI sI}", "registers", (json_int_t)registers.count,
                                  "stack_bytes", (json_int_t)registers.stack_bytes, "spill_bytes",
                                  (json_int_t)registers.spill_bytes));
}

static uint64_t number_in(json_t *object, const char *key)
{
    return (uint64_t)MAX(json_integer_value(json_object_get(object, key)), 0);
}

struct registers measurements_registers(json_t *measured, const struct catalog *catalog,
                                        const struct kernel *kernel)
{
    json_t *kernels = json_object_get(measured, "kernels"), *found = NULL;
    for (int of_process = 0; kernels && !found && of_process <= 1; of_process++) {
        g_autofree char *key = key_of(catalog, kernel, of_process);
        found = json_object_get(kernels, key);
    }
    return (struct registers){number_in(found, "registers"), number_in(found, "stack_bytes"),
                              number_in(found, "spill_bytes")};
}

uint64_t measurements_peak(json_t *measured, uint64_t bytes)
{
    json_t *copies = json_object_get(measured, "copies");
    uint64_t peak = 0;
    for (size_t i = 0, count = json_array_size(copies); i < count; i++) {
        json_t *copy = json_array_get(copies, i);
        if (number_in(copy, "bytes") > bytes / 2 || i == count - 1)
            peak = MAX(peak, number_in(copy, "bytes_per_second"));
    }
    return peak;
}
