/* What a driver tells a context's callback, as `message` notes among the thread's calls. */
#include "observe/messages.h"

#include "os/errno_guard.h"
#include "os/locks.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/note.h"
#include "record/table.h"
#include "state/callback.h"

enum { MOST_TEXT_BYTES = 4096 };

struct relay {
    const struct loader *loader;
    uint64_t notify, user_data; /* the program's */
};

THREAD_LOCAL bool messages_are_muted;

static void note_message(struct thread *thread, const char *text)
{
    struct errno_guard guard = errno_guard_begin();
    struct note note = note_new("message");
    note_bytes(&note, "text", text, strnlen(text, MOST_TEXT_BYTES));
    note_write(&note, &thread->stream);
    note_free(&note);
    errno_guard_end(guard);
}

/* The program's callback may exit, so the note goes first. */
static void CL_CALLBACK on_message(const char *text, const void *details, size_t size,
                                   void *argument)
{
    const struct relay *relay = argument;
    if (messages_are_muted)
        return;
    struct callback callback;
    callback_enter(&callback, relay->loader, NULL);
    if (callback.thread && text)
        note_message(callback.thread, text);
    callback_yield(&callback);
    if (relay->notify)
        ((context_notify_fn)call_as_pointer(relay->notify))(text, details, size,
                                                            call_as_pointer(relay->user_data));
    callback_leave(&callback);
}

/* A driver may call back at any time, so a relay is never freed, and equal ones are shared. */
static struct relay *share(struct relay wanted)
{
    static struct table relays;
    uint64_t key = hash_add(hash_add((uintptr_t)wanted.loader, wanted.notify), wanted.user_data);
    lock_take(LOCK_OBJECTS);
    struct relay *relay = table_obtain(&relays, key, sizeof *relay);
    if (relay && !relay->loader)
        *relay = wanted;
    lock_drop(LOCK_OBJECTS);
    bool is_same = relay && relay->loader == wanted.loader && relay->notify == wanted.notify &&
                   relay->user_data == wanted.user_data;
    return is_same ? relay : NULL;
}

static bool wants(enum call_id id)
{
    return id == CALL_clCreateContext || id == CALL_clCreateContextFromType;
}

static void around(struct call *call)
{
    uint64_t *callback = call->id == CALL_clCreateContext
                             ? &ARG(call, clCreateContext, notify)
                             : &ARG(call, clCreateContextFromType, notify);
    struct relay own = {call_loader(call), callback[0], callback[1]};
    /* User data without a callback is an error, which the program must still get. */
    struct relay *relay = own.notify || !own.user_data ? share(own) : NULL;
    if (relay) {
        callback[0] = (uintptr_t)on_message;
        callback[1] = (uintptr_t)relay;
    }
    hook_proceed(call);
    callback[0] = own.notify;
    callback[1] = own.user_data;
}

HOOK(messages, .stage = STAGE_DRIVER, .wants = wants, .around = around);
