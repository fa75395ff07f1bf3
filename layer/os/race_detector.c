/* In a program that is built with ThreadSanitizer, the detector sees what we ask of libc but none
 * of our atomics, so it takes memory that we pass between threads for a race. There, our calls that
 * write memory are sent through stand-ins that tell it to look away. Elsewhere they cost nothing.
 */
#include "os/compiler.h"
#include "os/symbols.h"

#include <string.h>

typedef void annotation(const char *file, int line);
#define OF_DETECTOR(symbol) __asm__(#symbol) __attribute__((weak, visibility("default")))
extern void detector_start(void) OF_DETECTOR(__tsan_init);
extern annotation detector_look_away OF_DETECTOR(AnnotateIgnoreWritesBegin);
extern annotation detector_look_back OF_DETECTOR(AnnotateIgnoreWritesEnd);

/* Each takes at most four words, and a caller may pass more than a function reads. */
typedef uintptr_t writer(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
/* clang-format off */
#define EACH_WRITER(f) \
    f(malloc) f(calloc) f(realloc) f(aligned_alloc) f(free) f(strdup) f(strndup) f(realpath) \
    f(memset) f(memcpy) f(mempcpy) f(memmove) f(__memset_chk) f(__memcpy_chk) f(__memmove_chk)

#define DEFINE(name) \
    static writer *seen_##name; \
    static uintptr_t unseen_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) \
    { \
        detector_look_away(NULL, 0); \
        uintptr_t result = seen_##name(a, b, c, d); \
        detector_look_back(NULL, 0); \
        return result; \
    }
#define ROW(name) {#name, &seen_##name, unseen_##name},
/* clang-format on */

EACH_WRITER(DEFINE)

static void hide(const struct reference *reference, void *module)
{
    static const struct {
        const char *name;
        writer **seen, *unseen;
    } writers[] = {EACH_WRITER(ROW)};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (strcmp(reference->name, writers[i].name) == 0) {
            *writers[i].seen = (writer *)*reference->slot;
            symbols_redirect(module, reference, (void *)writers[i].unseen);
        }
    }
}

__attribute__((constructor)) static void on_load(void)
{
    struct module ours;
    if (!SANITIZED && detector_start && detector_look_away && detector_look_back &&
        modules_at((const void *)on_load, &ours))
        symbols_each_reference(&ours, hide, &ours);
}
