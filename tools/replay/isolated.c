#include "replay/isolated.h"

#include "common/api/errors.h"
#include "common/settings/settings.h"
#include "host/library.h"
#include "host/probe.h"
#include "output/json.h"
#include "output/safe.h"
#include "output/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAME_BYTES = 256, LOOK_MS = 250, EXIT_LIMIT_S = 60, KEPT_HEAP_BYTES = 32 << 20 };

/* In memory that both processes share. A kernel may have written over it. */
struct progress {
    atomic_ulong moves;
    unsigned call;
    uint64_t launch;
    char kernel[NAME_BYTES];
    bool is_wild; /* a kernel's own code has used an address where there is no memory */
};

static struct {
    struct progress *progress;
    json_t *result;
    int reply;                 /* a file, which never fills up as a pipe would */
    int held, own_stderr;      /* the file that stands in for stderr, and the real one meanwhile */
    struct sigaction on_fault; /* as it was */
    const char *library;
    char **volatile environment; /* still in use after a driver's setenv() has copied the list */
} child;

json_t *isolated_result(void)
{
    return child.result;
}

/* LeakSanitizer asks this at exit. A child leaves behind all that its drivers hold. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return child.result != NULL;
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* A driver's exit handlers may crash or hang, but a trace needs those of the library. */
G_GNUC_NORETURN static void reply(void)
{
    fflush(stdout);
    int status = json_dumpfd(child.result, child.reply, JSON_COMPACT) != 0;
    if (!g_getenv(settings_table[SETTING_output].variable))
        _exit(status);
    alarm(EXIT_LIMIT_S);
    exit(status);
}

void isolated_fail(const char *format, ...)
{
    SAFE_FORMAT(text, format);
    output_json_set_text(child.result, "error", text);
    reply();
}

void isolated_check(cl_int status, const char *what, ...)
{
    if (status == CL_SUCCESS)
        return;
    SAFE_FORMAT(text, what);
    isolated_fail("cannot %s: %s (%d)", text, error_name(status) ? error_name(status) : "error",
                  status);
}

void isolated_at_call(enum call_id id)
{
    child.progress->call = id;
    atomic_fetch_add_explicit(&child.progress->moves, 1, memory_order_relaxed);
}

void isolated_at_launch(const char *kernel, uint64_t number)
{
    g_strlcpy(child.progress->kernel, kernel, NAME_BYTES);
    child.progress->launch = number;
}

void isolated_hush(void)
{
    child.own_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (child.own_stderr >= 0)
        dup2(child.held, STDERR_FILENO);
}

/* Prints the held lines that start so, and forgets them all. */
static void release_held(const char *prefix)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(child.held, FALSE, NULL);
    if (!file || !g_mapped_file_get_length(file))
        return;
    g_autofree char *text =
        g_strndup(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*line && g_str_has_prefix(line, prefix))
            text_line(stderr, 0, "%s", line);
    if (ftruncate(child.held, 0) == 0)
        lseek(child.held, 0, SEEK_SET);
}

void isolated_unhush(void)
{
    if (child.own_stderr < 0)
        return;
    dup2(child.own_stderr, STDERR_FILENO);
    close(child.own_stderr);
    release_held("ocltrace: ");
}

void isolated_record(const char *trace, const char *const *settings)
{
    char **environment = probe_environment(trace, "");
    if (!environment)
        isolated_fail("%s is missing", LIBRARY_NAME);
    environment = g_environ_unsetenv(environment, settings_table[SETTING_purpose].variable);
    /* The library is loaded by hand, and the programs that a driver starts have no use for it. */
    environment = g_environ_unsetenv(environment, "LD_PRELOAD");
    for (; settings && *settings; settings += 2)
        environment = g_environ_setenv(environment, settings[0], settings[1], TRUE);
    environ = child.environment = environment;
    child.library = library_path();
}

/* Oclgrind enters a program by being preloaded, and a loader that is opened would pass it by. */
static bool has_preloaded_driver(void)
{
    Dl_info place;
    void *function = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
    return function && dladdr(function, &place) && strstr(place.dli_fname, "oclgrind");
}

void *isolated_loader(void)
{
    if (!child.library && has_preloaded_driver())
        return dlopen(NULL, RTLD_NOW);
    void *loader = dlopen(PROBE_LOADER, child.library ? RTLD_NOW | RTLD_GLOBAL : RTLD_NOW);
    if (loader && child.library)
        loader = dlopen(child.library, RTLD_NOW);
    if (!loader)
        isolated_fail("a replay needs OpenCL: %s", dlerror());
    return loader;
}

static void *instruction_of(const ucontext_t *context)
{
#if defined __aarch64__
    return (void *)context->uc_mcontext.pc;
#elif defined __i386__
    return (void *)context->uc_mcontext.gregs[REG_EIP];
#else
    return (void *)context->uc_mcontext.gregs[REG_RIP];
#endif
}

/* A kernel's code is in no library, or under PoCL in one of its own name. The access is then made
 * again, and ends the process. */
static void note_fault(int signal, siginfo_t *cause, void *context)
{
    Dl_info place;
    const char *kernel = child.progress->kernel;
    const char *file = dladdr(instruction_of(context), &place) ? basename(place.dli_fname) : NULL;
    size_t length = strnlen(kernel, NAME_BYTES);
    /* A misaligned vector has another code, and a jump to nowhere is in no library either. */
    bool is_access = (cause->si_code == SEGV_MAPERR || cause->si_code == SEGV_ACCERR) &&
                     cause->si_addr != instruction_of(context);
    child.progress->is_wild =
        is_access &&
        (!file || (strncmp(file, kernel, length) == 0 && strcmp(file + length, ".so") == 0));
    sigaction(signal, &child.on_fault, NULL);
    if (cause->si_code <= 0) /* it was sent */
        raise(signal);
}

void isolated_watch_faults(void)
{
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
}

G_GNUC_NORETURN static void work_in_child(isolated_work *work, void *context)
{
    child.result = json_object();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigaction(SIGSEGV, NULL, &child.on_fault);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* Each transfer has host memory of its own, which would otherwise be new pages every time. */
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * KEPT_HEAP_BYTES);
    work(context, child.result);
    reply();
}

/* `alive` is a pipe that closes with the child, unless the child's own children hold it. Returns
 * false if the child had to be killed. */
static bool await(pid_t pid, int alive, unsigned timeout_s, int *status)
{
    unsigned long seen = 0;
    gint64 moved_us = g_get_monotonic_time();
    while (poll(&(struct pollfd){alive, POLLIN, 0}, 1, LOOK_MS) <= 0) {
        if (waitpid(pid, status, WNOHANG) == pid)
            return true;
        gint64 now_us = g_get_monotonic_time();
        if (child.progress->moves != seen)
            moved_us = now_us;
        seen = child.progress->moves;
        if (timeout_s && now_us - moved_us > (gint64)timeout_s * G_USEC_PER_SEC) {
            kill(pid, SIGKILL);
            waitpid(pid, status, 0);
            return false;
        }
    }
    waitpid(pid, status, 0);
    return true;
}

static json_t *describe_death(int status, bool is_hung, unsigned timeout_s)
{
    struct progress *last = child.progress;
    const char *call = last->call < CALL_COUNT ? api_functions[last->call].name : NULL;
    const char *culprit = last->launch ? "the kernel or its driver" : "the driver";
    bool is_wild = last->launch && last->is_wild && !is_hung;
    g_autofree char *text =
        is_wild   ? g_strdup("the kernel crashed on an address outside its memory")
        : is_hung ? g_strdup_printf("%s did not finish in time (%u s)", culprit, timeout_s)
        : WIFSIGNALED(status)
            ? g_strdup_printf("%s crashed (%s)", culprit, g_strsignal(WTERMSIG(status)))
            : g_strdup("the driver ended the process");
    json_t *death =
        JSON_NEW(MEMBER("error", text), MEMBER("crashed", (bool)true), MEMBER("hung", is_hung),
                 MEMBER("is_wild", is_wild), MEMBER("call", call));
    last->kernel[NAME_BYTES - 1] = '\0';
    if (last->launch)
        JSON_ADD(death, MEMBER("kernel", &last->kernel[0]), FIELD(last, launch));
    return death;
}

static json_t *start_and_await(isolated_work *work, void *context, unsigned timeout_s)
{
    int alive[2];
    if (child.progress == MAP_FAILED || child.reply < 0 || child.held < 0 ||
        pipe2(alive, O_CLOEXEC) != 0)
        return NULL;
    child.progress->call = CALL_COUNT;
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0)
        work_in_child(work, context);
    close(alive[1]);
    int status = 0;
    bool is_hung = pid > 0 && !await(pid, alive[0], timeout_s, &status);
    close(alive[0]);
    if (pid < 0)
        return NULL;
    release_held("");
    lseek(child.reply, 0, SEEK_SET);
    json_t *result = json_loadfd(child.reply, 0, NULL);
    return result ? result : describe_death(status, is_hung, timeout_s);
}

json_t *isolated_run(isolated_work *work, void *context, unsigned timeout_s)
{
    child.progress = mmap(NULL, sizeof *child.progress, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    child.reply = memfd_create("reply", MFD_CLOEXEC);
    child.held = memfd_create("stderr", MFD_CLOEXEC);
    json_t *result = start_and_await(work, context, timeout_s);
    if (!result)
        result = JSON_NEW(MEMBER("error", g_strerror(errno)));
    close(child.reply);
    close(child.held);
    munmap(child.progress, sizeof *child.progress);
    return result;
}
