/* interpreted MODE: calls OpenCL from code that it generates as a runtime would, and names that
 * code in a perf map. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each calls its fourth argument. */
typedef void generated(long, long, long, void (*next)(void));

/* Python's trampoline; a frame in the chain of frame pointers; and one that puts its first argument
 * in that register. */
#define TRAMPOLINE "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
#define CHAINED "\x55\x48\x89\xe5\xff\xd1\x90\x5d\xc3"
#define UNCHAINED "\x55\x48\x89\xfd\xff\xd1\x90\x5d\xc3"

enum { SLOT_BYTES = 64 };

static char *code, map[64];

static generated *generate(int slot, const char *bytes)
{
    char *start = strcpy(code + slot * SLOT_BYTES, bytes);
    generated *function;
    memcpy(&function, &start, sizeof function);
    return function;
}

static void name(int slot, const char *text)
{
    FILE *file = fopen(map, "a");
    MUST(!file);
    fprintf(file, "%lx %x %s\n", (unsigned long)(code + slot * SLOT_BYTES), SLOT_BYTES, text);
    MUST(fclose(file));
}

static generated *inner;

static __attribute__((noinline)) void binding(void)
{
    MUST(clFinish(rig.queue));
}

static __attribute__((noinline)) void interpret(void)
{
    inner(0, 0, 0, binding);
    __asm__ volatile("" ::"r"(__builtin_frame_address(0))); /* keeps a frame pointer */
}

static __attribute__((noinline)) void run(const char *bytes)
{
    inner = generate(0, bytes);
    generate(1, bytes)(0, 0, 0, interpret);
}

static void name_python(void)
{
    name(0, "py::Solver.step:/srv/app/solver.py");
    name(1, "py::<module>:/srv/app/__init__.py");
}

static void python(void)
{
    name_python();
    run(TRAMPOLINE);
}

/* The second function takes the place of the first, and is called from another place. */
static void node(void)
{
    name(0, "JS:*step /srv/app/solver.js:12:3");
    name(1, "JS:~ /srv/app/main.js:7:1");
    run(CHAINED);
    name(0, "JS:^later /srv/app/solver.js:40:3");
    for (int i = 0; i < 2; i++)
        generate(1, "\x90" CHAINED)(0, 0, 0, interpret);
}

static void java(void)
{
    run(CHAINED);
    if (mode_number) /* the inner method has been freed, and its room used again */
        generate(0, TRAMPOLINE);
    name(0, "int app.Solver.step(int, long)");
    name(1, "Interpreter");
}

static void stale(void)
{
    name_python();
    MUST(utimensat(AT_FDCWD, map, (struct timespec[]){{1000, 0}, {1000, 0}}, 0));
    run(TRAMPOLINE);
}

static void foreign(void)
{
    name_python();
    if (chown(map, geteuid() + 1, (gid_t)-1) != 0)
        say("cannot give it away");
    run(TRAMPOLINE);
}

static void linked(void)
{
    char *link = strdup(map), *here = getcwd(NULL, 0), *target;
    strcpy(map, "map");
    name_python();
    MUST(asprintf(&target, "%s/map", here) < 0 || symlink(target, link));
    run(TRAMPOLINE);
    free(link);
    free(here);
    free(target);
}

static void wild(void)
{
    long loop[2] = {(long)loop, 1};
    const long registers[] = {
        0, 8, -16, (long)code, (long)loop, (long)loop + 1, (long)loop + (1L << 30)};
    name(0, "JS:*step /srv/app/solver.js:12:3");
    for (size_t i = 0; i < COUNT(registers); i++)
        generate(0, UNCHAINED)(registers[i], 0, 0, binding);
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(python),  MODE(node),   MODE(java), MODE(stale),
                                        MODE(foreign), MODE(linked), MODE(wild)};
    code = (char *)mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                        -1, 0);
    MUST(code == MAP_FAILED);
    code += SLOT_BYTES; /* a sanitizer looks at what lies before a function */
    snprintf(map, sizeof map, "/tmp/perf-%d.map", (int)getpid());
    unlink(map);
    rig_setup();
    return modes_run(modes, COUNT(modes), argc, argv);
}
