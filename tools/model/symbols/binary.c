#include "model/symbols/binary.h"

#include "output/line.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

char *binary_hexadecimal(const void *bytes, size_t size)
{
    GString *text = g_string_new("");
    line_hex_bytes(text, bytes, size);
    return g_string_free(text, FALSE);
}

/* Files under /proc have no size, and reading one may block or use up what it holds. */
static bool may_be_elf(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size > (off_t)sizeof(Elf64_Ehdr);
}

/* Opening a device can already do something, so the type is checked before and after. */
static int open_regular(const char *path)
{
    struct stat status;
    if (!g_path_is_absolute(path) || stat(path, &status) != 0 || !may_be_elf(&status))
        return -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !may_be_elf(&status))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool has_build_id(Elf *elf, const char *wanted)
{
    const void *bytes;
    ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    g_autofree char *own = size > 0 ? binary_hexadecimal(bytes, (size_t)size) : NULL;
    return own && g_str_equal(own, wanted);
}

static Elf *open_matching(struct binary *binary, const char *path, const char *build_id)
{
    int descriptor = open_regular(path);
    if (descriptor < 0)
        return NULL;
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (elf && has_build_id(elf, build_id)) {
        g_array_append_val(binary->descriptors, descriptor);
        return elf;
    }
    elf_end(elf);
    close(descriptor);
    return NULL;
}

/* Where distributions' debug packages put their files. */
static Elf *open_installed(struct binary *binary, const char *build_id)
{
    g_autofree char *path =
        g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    return open_matching(binary, path, build_id);
}

static Elf *open_linked(struct binary *binary, const char *path, const char *build_id)
{
    GElf_Word checksum;
    const char *name = binary->elf ? dwelf_elf_gnu_debuglink(binary->elf, &checksum) : NULL;
    if (!name)
        return NULL;
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *beside = g_build_filename(directory, name, NULL);
    g_autofree char *below = g_build_filename(directory, ".debug", name, NULL);
    Elf *elf = open_matching(binary, beside, build_id);
    return elf ? elf : open_matching(binary, below, build_id);
}

/* Left alone, libdw would open whatever path the link names. Returns whether it now need not. */
static bool settle_shared_data(struct binary *binary)
{
    const char *path;
    const void *bytes;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &path, &bytes);
    if (size <= 0)
        return size == 0;
    g_autofree char *build_id = binary_hexadecimal(bytes, (size_t)size);
    binary->shared_elf = open_matching(binary, path, build_id);
    if (!binary->shared_elf)
        binary->shared_elf = open_installed(binary, build_id);
    if (binary->shared_elf)
        binary->shared_dwarf = dwarf_begin_elf(binary->shared_elf, DWARF_C_READ, NULL);
    if (!binary->shared_dwarf || dwelf_dwarf_gnu_debugaltlink(binary->shared_dwarf, &path, &bytes))
        return false;
    dwarf_setalt(binary->dwarf, binary->shared_dwarf);
    return true;
}

void binary_open(struct binary *binary, const char *path, const char *build_id)
{
    *binary =
        (struct binary){BINARY_UNIDENTIFIED, .descriptors = g_array_new(FALSE, FALSE, sizeof(int))};
    if (!*build_id)
        return;
    elf_version(EV_CURRENT);
    binary->elf = open_matching(binary, path, build_id);
    binary->debug_elf = open_installed(binary, build_id);
    if (!binary->debug_elf)
        binary->debug_elf = open_linked(binary, path, build_id);

    Elf *richest = binary->debug_elf ? binary->debug_elf : binary->elf;
    if (!richest) {
        binary->state = g_file_test(path, G_FILE_TEST_EXISTS) ? BINARY_DIFFERENT : BINARY_MISSING;
        return;
    }
    binary->state = BINARY_FOUND;
    binary->dwarf = dwarf_begin_elf(richest, DWARF_C_READ, NULL);
    if (binary->dwarf && !settle_shared_data(binary))
        g_clear_pointer(&binary->dwarf, dwarf_end);
}

void binary_close(struct binary *binary)
{
    dwarf_end(binary->dwarf);
    dwarf_end(binary->shared_dwarf);
    elf_end(binary->shared_elf);
    elf_end(binary->debug_elf);
    elf_end(binary->elf);
    for (guint i = 0; i < binary->descriptors->len; i++)
        close(g_array_index(binary->descriptors, int, i));
    g_array_unref(binary->descriptors);
}
