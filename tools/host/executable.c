#include "host/executable.h"

#include "host/library.h"
#include "output/message.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

int executable_check(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    bool is_here = g_file_test(name, G_FILE_TEST_EXISTS), is_path = strchr(name, '/');
    if (path)
        return 0;
    if (is_path && is_here) {
        message_error("cannot run %s: it is %s", name,
                      g_file_test(name, G_FILE_TEST_IS_DIR) ? "a directory" : "not executable");
        return EXECUTABLE_CANNOT_RUN;
    }
    if (is_here)
        message_error("%s: command not found; the file in this directory is ./%s", name, name);
    else
        message_error("%s: %s not found", name, is_path ? "file" : "command");
    return EXECUTABLE_NOT_FOUND;
}

struct elf_traits {
    unsigned bits; /* 0 for a file that is not ELF */
    bool is_static;
};

/* A program header opens with its type, in both classes of ELF. */
static struct elf_traits read_traits(int fd)
{
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(&header, ELFMAG, SELFMAG) != 0)
        return (struct elf_traits){0};
    bool is_wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
    uint64_t offset = is_wide ? header.wide.e_phoff : header.narrow.e_phoff;
    for (unsigned left = is_wide ? header.wide.e_phnum : header.narrow.e_phnum; left; left--) {
        uint32_t type;
        if (pread(fd, &type, sizeof type, (off_t)offset) != sizeof type || type == PT_INTERP)
            return (struct elf_traits){.bits = is_wide ? 64 : 32};
        offset += is_wide ? header.wide.e_phentsize : header.narrow.e_phentsize;
    }
    return (struct elf_traits){.bits = is_wide ? 64 : 32, .is_static = true};
}

static struct elf_traits traits_of(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct elf_traits traits = read_traits(fd);
    if (fd >= 0)
        close(fd);
    return traits;
}

bool executable_has_other_width(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    unsigned bits = path ? traits_of(path).bits : 0;
    return bits && bits != 8 * sizeof(void *);
}

const char *executable_obstacle(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return NULL;
    if (file.st_mode & S_ISUID && file.st_uid != getuid())
        return "is setuid, and the dynamic linker preloads nothing into such a program";
    if (file.st_mode & S_ISGID && file.st_gid != getgid())
        return "is setgid, and the dynamic linker preloads nothing into such a program";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities, and the dynamic linker preloads nothing into such a program";
    struct elf_traits traits = traits_of(path);
    if (traits.is_static)
        return "is statically linked, so no library can be preloaded into it";
    if (traits.bits == 32 && sizeof(void *) == 8 && !library_has_32_bit(library_path()))
        return "is a 32-bit program, and this ocltrace was built without its 32-bit library";
    return NULL;
}
