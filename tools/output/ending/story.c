#include "output/ending/story.h"

#include "model/ending/departure.h"
#include "model/warnings.h"
#include "output/rerun.h"
#include "output/units.h"
#include "output/words.h"

#include <inttypes.h>
#include <signal.h>

/* Kernels are quoted, since their names are ordinary words. */
static const char *quoted(const char *name)
{
    return g_str_has_prefix(name, WORK_FUNCTION_PREFIX) ? name : words_intern("`%s`", name);
}

static const char *candidates(const struct ending_suspects *suspects)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < suspects->count; i++)
        words_add(names, quoted(suspects->names[i]));
    if (suspects->has_more)
        words_add(names, words_intern("others"));
    return words_join(names);
}

static const char *user_event(const struct ending *ending)
{
    return words_intern("event#%" PRIu64 ", a user event that %s", ending->chain.user_event,
                        ending->chain.is_abandoned ? "was released without being set"
                        : ending->is_live          ? "has not been set"
                                                   : "was never set");
}

/* Like links in a row are one, and so is what a long chain leaves out. */
static GPtrArray *links_of(const struct ending *ending, bool with_queues)
{
    const struct ending_chain *chain = &ending->chain;
    GPtrArray *links = g_ptr_array_new();
    for (size_t i = 0; i < MIN(chain->length, ENDING_MOST_LINKS); i++) {
        const struct ending_link *link = &chain->links[i];
        if (i == ENDING_MOST_LINKS - 1 && chain->length > ENDING_MOST_LINKS)
            g_ptr_array_add(links,
                            (void *)words_count(chain->length - ENDING_MOST_LINKS, "more command"));
        const char *text = with_queues
                               ? words_intern("%s on queue#%" PRIu64, link->name, link->queue)
                               : quoted(link->name);
        if (with_queues || !links->len || links->pdata[links->len - 1] != text)
            g_ptr_array_add(links, (void *)text);
    }
    if (chain->user_event)
        g_ptr_array_add(links, (void *)user_event(ending));
    g_ptr_array_add(links, NULL);
    return links;
}

static const char *joined_links(const struct ending *ending, bool with_queues, const char *between)
{
    g_autoptr(GPtrArray) links = links_of(ending, with_queues);
    g_autofree char *text = g_strjoinv(between, (char **)links->pdata);
    return words_intern("%s", text);
}

const char *story_chain(const struct ending *ending)
{
    return joined_links(ending, true, " is behind\n");
}

const char *story_stranded(const struct ending *ending)
{
    const struct ending_stranded *stranded = &ending->stranded;
    return words_intern(
        "When the process ended, thread %u had waited for %s in %s, behind %s.", stranded->thread,
        units_time(stranded->waited_ns).text, stranded->function,
        joined_links(&(struct ending){.chain = stranded->chain}, false, ", behind "));
}

const char *story_stranded_chain(const struct ending *ending)
{
    return story_chain(&(struct ending){.chain = ending->stranded.chain});
}

static const char *callback_name(const struct ending_callback *callback)
{
    return callback->of ? words_intern("the callback of %s", quoted(callback->of))
                        : "an event's callback";
}

static const char *tell_callback(const struct ending *ending)
{
    const struct ending_callback *callback = &ending->callback;
    const char *name = words_sentence(callback_name(callback));
    if (callback->state == CALLBACK_RUNNING && callback->function)
        return words_intern("%s called %s, which has not returned.", name, callback->function);
    if (callback->state == CALLBACK_RUNNING)
        return words_intern("%s has not returned for %s.", name,
                            units_time(callback->running_ns).text);
    if (callback->unflushed_queue)
        return words_intern("%s may be meant to set it, but nothing has flushed queue#%" PRIu64
                            ", so that command need never start: call clFlush.",
                            name, callback->unflushed_queue);
    return words_intern(callback->state == CALLBACK_RETURNED
                            ? "%s was due, and did not set it."
                            : "%s, which may be meant to set it, is not due yet.",
                        name);
}

static const char *tell_commands(const struct ending *ending)
{
    const struct ending_suspects *suspects = &ending->suspects;
    const char *running = words_intern("%s", units_time(ending->running_ns).text);
    if (suspects->count > 1)
        return words_intern("Nothing has been seen to finish for %s. The candidates are %s.",
                            running, candidates(suspects));
    return words_intern("%s has been running for %s%s.", quoted(suspects->names[0]),
                        suspects->commands > 1 ? words_intern("up to %s", running) : running,
                        ending->untried      ? ""
                        : ending->longest_ns ? words_intern(", and took at most %s before",
                                                            units_time(ending->longest_ns).text)
                                             : ", and is endless or very slow");
}

static const char *tell_doubt(const struct ending *ending)
{
    return words_intern("%s has never been timed at this size, so the trace cannot tell whether it "
                        "is endless or only slow.",
                        ending->suspects.count == 1 ? "It" : quoted(ending->untried));
}

static const char *tell_hang(const struct ending *ending)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();
    const char *links = ending->is_forked && !ending->chain.user_event
                            ? ""
                            : joined_links(ending, false, ", behind ");
    words_addf(sentences, "%s for %s %s %s%s%s.", ending->untried ? "Slow or stuck" : "Stuck",
               units_time(ending->waited_ns).text, ending->is_polling ? "polling with" : "in",
               ending->function, *links && !ending->unflushed_queue ? ", behind " : "",
               ending->unflushed_queue ? "" : links);
    if (ending->unflushed_queue)
        words_addf(
            sentences,
            "Nothing has flushed queue#%" PRIu64 ", so %s need never start: call clFlush.",
            ending->unflushed_queue,
            quoted(ending->chain.links[MIN(ending->chain.length, ENDING_MOST_LINKS) - 1].name));
    else if (ending->callback.state)
        words_add(sentences, tell_callback(ending));
    else if (ending->suspects.count && !ending->is_forked)
        words_add(sentences, tell_commands(ending));
    else if (!ending->is_waiting && !ending->is_forked)
        words_add(sentences, "The driver has not returned from it.");
    if (ending->untried)
        words_add(sentences, tell_doubt(ending));
    if (ending->straggler)
        words_addf(sentences, "This is thread %u, and not the whole process.", ending->straggler);
    return words_paragraph(sentences);
}

static const char *tell_device_error(const struct ending *ending)
{
    const char *sign =
        words_intern("%s failed with %s", ending->device_error_function ?: "an event",
                     words_status(ending->device_error));
    if (ending->suspects.count == 1)
        return words_intern("Crashed on the device while %s ran: %s.",
                            candidates(&ending->suspects), sign);
    return words_intern("Crashed on the device: %s. The candidates are %s.", sign,
                        candidates(&ending->suspects));
}

/* Whether the program's own code is known not to have been running. */
static bool was_in_driver(const struct ending *ending)
{
    return ending->function && !ending->is_polling && ending->callback.state != CALLBACK_RUNNING;
}

/* A kernel does not abort. The driver or the program does, whether or not a kernel has started. */
static bool is_abort(const struct ending *ending)
{
    return ending->kind == ENDING_CRASHED && !ending->device_error &&
           ending->process->signal == SIGABRT;
}

static const char *tell_signal(const struct ending *ending)
{
    const struct ending_suspects *suspects = &ending->suspects;
    const char *opening = words_intern("Crashed with %s", words_signal(ending->process->signal));
    if (suspects->count == 1 && was_in_driver(ending))
        return is_abort(ending) ? words_intern("%s in %s, with %s unfinished.", opening,
                                               ending->function, candidates(suspects))
                                : words_intern("%s while %s ran.", opening, candidates(suspects));
    const char *place = ending->callback.state
                            ? words_intern(" during %s", callback_name(&ending->callback))
                        : was_in_driver(ending)   ? words_intern(" in %s", ending->function)
                        : ending->process->exited ? " while it was exiting"
                        : warnings_lacks_totals(ending->process) ? ""
                                                                 : " outside any OpenCL call";
    if (!suspects->count)
        return words_intern("%s%s.", opening, place);
    if (was_in_driver(ending))
        return words_intern("%s%s. The candidates are %s.", opening, place, candidates(suspects));
    return words_intern("%s%s, with %s in flight. The fault may be there or in the program's own "
                        "code.",
                        opening, place, candidates(suspects));
}

const char *story_of(const struct ending *ending)
{
    const char *story = ending->kind == ENDING_STUCK ? tell_hang(ending)
                        : ending->device_error       ? tell_device_error(ending)
                                                     : tell_signal(ending);
    if (ending->uncompiled && is_abort(ending))
        story =
            words_intern("%s %s may never have started: PoCL compiles and links a kernel at its "
                         "first launch with each work-group size.",
                         story, quoted(ending->uncompiled));
    if (ending->released)
        story = words_intern("%s %s was given %s, which had already been released.", story,
                             ending->function, ending->released);
    if (ending->freed)
        story = words_intern("%s clSVMFree had freed %s without waiting for %s, which uses it.",
                             story, ending->freed, quoted(ending->freed_user));
    if (ending->null_user)
        story =
            words_intern("%s %s was given NULL for argument %u, %s.", story,
                         quoted(ending->null_user), ending->null.index,
                         ending->null.declaration ? words_intern("`%s`", ending->null.declaration)
                                                  : "where an earlier launch had a buffer");
    return ending_blames_fork(ending)
               ? words_intern("%s It was forked after its parent used OpenCL: use spawn or exec.",
                              story)
               : story;
}

const char *story_departure(const struct ocltrace_process *process)
{
    int status = departure_status(process);
    if (status >= 0)
        return words_intern("ended with status %d and ran no exit handlers, as with _exit", status);
    return departure_is_exec(process) ? "was replaced by exec" : NULL;
}

bool story_needs_finish(const struct ending *ending)
{
    bool is_in_doubt =
        ending->suspects.count > 1 || (ending->suspects.count && ending->kind == ENDING_CRASHED &&
                                       !ending->device_error && !was_in_driver(ending));
    return is_in_doubt && !warnings_has_setting(ending->process, SETTING_finish) &&
           !ending_blames_fork(ending) && !ending->callback.state && !ending->freed;
}

const char *story_finish_command(const struct ending *ending)
{
    return rerun_command(ending->process, CHANGES({SETTING_finish, NULL}));
}

const char *story_advice(const struct ending *ending)
{
    if (ending_blames_fork(ending))
        return NULL;
    if (ending->freed)
        return "Wait for the commands before clSVMFree, or use clEnqueueSVMFree.";
    if (ending->released)
        return "Each release needs a creation or a retain of its own, and the last ends all use.";
    if (is_abort(ending) && (ending->suspects.count || was_in_driver(ending)))
        return "The driver or the C library usually prints why it aborts: read the program's last "
               "output. If that speaks of a damaged heap, look for an access outside a buffer.";
    if (ending->null_user)
        return "A kernel must test a pointer that may be NULL. If it is not meant to be, see "
               "whether the call that made the buffer failed.";
    if (ending->callback.unflushed_queue)
        return "A wait for a user event flushes no queue. Call clFlush before it.";
    if (story_needs_finish(ending))
        return "A run with --finish waits for each command, and so settles which it is.";
    if (ending->callback.state == CALLBACK_RUNNING && ending->kind == ENDING_STUCK)
        return "A callback runs on the driver's time, and must not wait: not for a command, nor "
               "for a lock that a waiting thread holds.";
    if (ending->chain.user_event)
        return "Every path through the program, those for errors too, must set the event with "
               "clSetUserEventStatus. A negative status cancels what is behind it.";
    if (ending->untried)
        return words_intern(
            "Give it longer, or a smaller input.%s If it never ends, look for a loop "
            "that cannot end, or a barrier that only some work-items reach.",
            ending->uncompiled ? " PoCL also compiles a kernel during its first launch." : "");
    if (ending->longest_ns && ending->kind == ENDING_STUCK)
        return "Look for a loop that cannot end on this launch's data, or a barrier that only some "
               "work-items reach.";
    if (ending->suspects.count && ending->kind == ENDING_STUCK)
        return "Look for a loop that cannot end, or a barrier that only some work-items reach. A "
               "first launch may also be slow because the driver is compiling it.";
    if (ending->uncompiled)
        return "The usual cause is an access outside a buffer, though at a first launch it may "
               "also "
               "be PoCL's compiler that crashes. The end of `ocltrace dump` has the arguments and "
               "the work size.";
    if (ending->suspects.count)
        return "The usual cause is an access outside a buffer. The end of `ocltrace dump` has the "
               "arguments and the work size.";
    return "The end of `ocltrace dump` shows what led up to it.";
}
