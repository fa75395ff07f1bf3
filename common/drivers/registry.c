#include "common/drivers/registry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIRECTORY_ENDING "/OpenCL/vendors"
#define FILE_ENDING ".icd"

const char *const registry_variables[REGISTRY_VARIABLE_COUNT] = {
#define REGISTRY_NAME(name) #name,
    REGISTRY_VARIABLES(REGISTRY_NAME)
#undef REGISTRY_NAME
};

struct search {
    const struct registry_loader *loader;
    registry_visit *visit;
    void *context;
};

/* Packagers such as conda put their own prefix in front of the usual directory. */
static bool find_directory(const char *image, size_t size, char *directory)
{
    const char *ending = memmem(image, size, DIRECTORY_ENDING, strlen(DIRECTORY_ENDING));
    if (!ending)
        return false;
    const char *start = ending;
    while (start > image && (unsigned char)start[-1] >= ' ')
        start--;
    start = memchr(start, '/', (size_t)(ending - start) + 1);
    size_t length = strnlen(start, size - (size_t)(start - image));
    return length < PATH_MAX && snprintf(directory, PATH_MAX, "%.*s", (int)length, start) > 0;
}

static bool read_image(const char *image, size_t size, struct registry_loader *loader)
{
    if (!find_directory(image, size, loader->directory))
        return false;
    for (size_t i = 0; i < REGISTRY_VARIABLE_COUNT; i++)
        loader->reads[i] =
            memmem(image, size, registry_variables[i], strlen(registry_variables[i]) + 1) != NULL;
    if (loader->reads[REGISTRY_OCL_ICD_PLATFORM_SORT])
        loader->family = REGISTRY_OCL_ICD;
    else if (loader->directory[strlen(loader->directory) - 1] == '/')
        loader->family = REGISTRY_KHRONOS_OLD;
    else
        loader->family = REGISTRY_KHRONOS;
    return true;
}

bool registry_read_loader(const char *path, struct registry_loader *loader)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (image == MAP_FAILED)
        return false;
    bool is_loader = read_image(image, size, loader);
    munmap(image, size);
    return is_loader;
}

/* To ocl-icd an empty variable is an unset one; to the others it is a directory with no name. */
static const char *variable(const struct registry_loader *loader, enum registry_variable which)
{
    const char *value = loader->reads[which] ? getenv(registry_variables[which]) : NULL;
    return value && !*value && loader->family == REGISTRY_OCL_ICD ? NULL : value;
}

static const char *usual_directory(const struct registry_loader *loader)
{
    const char *directory = variable(loader, REGISTRY_OPENCL_VENDOR_PATH);
    return directory ? directory : loader->directory;
}

const char *registry_location(const struct registry_loader *loader)
{
    const char *location = variable(loader, REGISTRY_OCL_ICD_VENDORS);
    return location ? location : usual_directory(loader);
}

static bool is_icd_name(const struct registry_loader *loader, const char *name)
{
    size_t length = strlen(name), ending = strlen(FILE_ENDING);
    return length >= ending + (loader->family == REGISTRY_OCL_ICD) &&
           strcmp(name + length - ending, FILE_ENDING) == 0;
}

static void visit_file(const struct search *search, const char *path)
{
    char text[PATH_MAX];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = file < 0 ? -1 : read(file, text, sizeof text - 1);
    struct registry_entry entry = {path, text, size < 0 ? errno : 0};
    if (file >= 0)
        close(file);

    text[size < 0 ? 0 : size] = '\0';
    if (search->loader->family == REGISTRY_OCL_ICD)
        text[strcspn(text, "\n")] = '\0';
    else if (size > 0 && text[size - 1] == '\n')
        text[size - 1] = '\0';
    search->visit(&entry, search->context);
}

static void visit_directory(const struct search *search, const char *directory, bool add_slash)
{
    DIR *stream = opendir(directory);
    if (!stream)
        return;
    const char *slash = add_slash && directory[strlen(directory) - 1] != '/' ? "/" : "";
    for (const struct dirent *item; (item = readdir(stream));) {
        char path[PATH_MAX];
        if (is_icd_name(search->loader, item->d_name) &&
            snprintf(path, sizeof path, "%s%s%s", directory, slash, item->d_name) < PATH_MAX)
            visit_file(search, path);
    }
    closedir(stream);
}

static void visit_library(const struct search *search, enum registry_variable source,
                          const char *name, size_t length)
{
    char library[PATH_MAX];
    snprintf(library, sizeof library, "%.*s", (int)length, name);
    search->visit(&(struct registry_entry){registry_variables[source], library, 0},
                  search->context);
}

/* ocl-icd takes a location that is not a directory as one .icd file, or as the library itself. */
static void visit_single(const struct search *search, const char *name)
{
    char path[PATH_MAX];
    if (!is_icd_name(search->loader, name))
        visit_library(search, REGISTRY_OCL_ICD_VENDORS, name, strlen(name));
    else if (!strchr(name, '/') &&
             snprintf(path, sizeof path, "%s/%s", usual_directory(search->loader), name) <
                 PATH_MAX &&
             access(path, R_OK) == 0)
        visit_file(search, path);
    else
        visit_file(search, name);
}

void registry_list(const struct registry_loader *loader, registry_visit *visit, void *context)
{
    const struct search search = {loader, visit, context};
    for (const char *names = variable(loader, REGISTRY_OCL_ICD_FILENAMES); names && *names;) {
        size_t length = strcspn(names, ":");
        if (length)
            visit_library(&search, REGISTRY_OCL_ICD_FILENAMES, names, length);
        names += length + (names[length] == ':');
    }

    struct stat status;
    const char *location = registry_location(loader);
    if (stat(location, &status) == 0 && S_ISDIR(status.st_mode))
        visit_directory(&search, location, loader->family != REGISTRY_KHRONOS_OLD);
    else if (loader->family == REGISTRY_OCL_ICD && variable(loader, REGISTRY_OCL_ICD_VENDORS))
        visit_single(&search, location);
}

void registry_list_directory(const struct registry_loader *loader, const char *directory,
                             registry_visit *visit, void *context)
{
    visit_directory(&(struct search){loader, visit, context}, directory, true);
}
