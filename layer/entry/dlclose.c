/* A loader that the program closes is unloaded as it would be without us, so that opening it again
 * looks for drivers afresh. */
#include "entry/callers.h"
#include "entry/loaders.h"
#include "os/compiler.h"
#include "os/errno_guard.h"

EXPORTED int dlclose(void *handle)
{
    /* When a destructor closes a library, the outer call does the unloading. */
    static THREAD_LOCAL unsigned depth;
    depth++;
    int failed = modules_close(handle);
    if (!failed && depth == 1 && loaders_newest()) {
        struct errno_guard guard = errno_guard_begin();
        loaders_let_go();
        callers_refresh();
        errno_guard_end(guard);
    }
    depth--;
    return failed;
}
