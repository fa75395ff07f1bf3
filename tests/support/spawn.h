/* Running programs, traced or not, and the ocltrace command. */
#pragma once

#include <jansson.h>
#include <stddef.h>
#include <sys/types.h>

/* A list of strings that ends with NULL. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* In this order, so that `WAY_PRELOAD + _i` goes through the first two, three or four ways in. */
enum way { WAY_BARE, WAY_PRELOAD, WAY_LAYER, WAY_RUN, WAY_BOTH };

/* Only `argv` is required. */
struct spawn_request {
    const char *const *argv;        /* argv[0] is searched for in PATH */
    enum way way;                   /* added behind any LD_PRELOAD or OPENCL_LAYERS in `env` */
    const char *trace;              /* the trace's path, instead of the default */
    const char *const *env;         /* "NAME=VALUE" sets a variable and "NAME" removes it */
    const char *const *run_options; /* for WAY_RUN */
    const char *directory;          /* to run in, instead of the test's own; made if new */
    const char *input;              /* standard input, which is otherwise empty */
    int timeout_s;                  /* 60 unless given; passing it fails the test */
    void (*before_exec)(void);      /* runs in the child, to set a limit for example */
};

struct outcome {
    const char *command; /* for messages */
    pid_t pid;
    int status; /* as a shell gives it: the exit status, or 128 plus the signal */
    int signal; /* that killed it, or 0 */
    long peak_rss_kib;
    char *out, *err;
    size_t out_size;
};

/* RUN(.argv = ARGS("clinfo", "-l"), .way = WAY_LAYER) waits for the program and for all that hold
 * its output open. A sanitizer's report on stderr fails the test. */
#define RUN(...) spawn_finish(START(__VA_ARGS__))

/* For a program that the test acts on while it runs. Only `pid` is valid at first. */
#define START(...) spawn_start(&(const struct spawn_request){__VA_ARGS__})
struct outcome *spawn_start(const struct spawn_request *request);
void spawn_await_output(struct outcome *running, const char *text); /* on stdout or stderr */
struct outcome *spawn_finish(struct outcome *running);

/* OCLTRACE("dump", "t.oclt") runs the command, whatever comes of it. */
#define OCLTRACE(...) RUN(.argv = ARGS(test_tool(), __VA_ARGS__))

/* These add --json after the subcommand and require status 0. JSON Lines become an array. */
#define OCLTRACE_JSON(subcommand, ...) \
    jq_parse(spawn_output(OCLTRACE(subcommand, "--json", ##__VA_ARGS__)))
#define OCLTRACE_JSON_LINES(subcommand, ...) \
    jq_parse_lines(spawn_output(OCLTRACE(subcommand, "--json", ##__VA_ARGS__)))

/* The stdout of a program that must have succeeded. */
const char *spawn_output(const struct outcome *finished);

/* The command, its status and its output, for a failure's message. */
const char *spawn_describe(const struct outcome *outcome);
