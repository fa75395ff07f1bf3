#include "os/checkers.h"

#include <stdint.h>

enum { IS_RUNNING = 0x1001, GET_VALIDITY = 0x4d430008, VALIDITY_GIVEN = 1, NO_ANSWER = 0 };

extern void *first_poisoned(const void *data, size_t size) __asm__("__asan_region_is_poisoned")
    __attribute__((weak, visibility("default")));

/* Valgrind knows these instructions as a request. On a real processor they change nothing. */
static uintptr_t ask_valgrind(uintptr_t request, const void *data, void *out, size_t size)
{
    const uintptr_t words[6] = {request, (uintptr_t)data, (uintptr_t)out, size};
#if defined(__x86_64__)
    uintptr_t answer = NO_ANSWER;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi;"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__i386__)
    uintptr_t answer = NO_ANSWER;
    __asm__ volatile("roll $3, %%edi; roll $13, %%edi; roll $29, %%edi; roll $19, %%edi;"
                     "xchgl %%ebx, %%ebx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uintptr_t answer __asm__("x3") = NO_ANSWER;
    register const uintptr_t *question __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(question)
                     : "cc", "memory");
#endif
    return answer;
}

bool checkers_have_valgrind(void)
{
    return ask_valgrind(IS_RUNNING, NULL, NULL, 0);
}

/* Memcheck gives a set bit for each that was never written. Valgrind's other tools do not answer.
 */
static bool memcheck_allows(const char *data, size_t size)
{
    uint8_t unwritten[256] = {0};
    for (size_t done = 0, part; done < size; done += part) {
        part = size - done < sizeof unwritten ? size - done : sizeof unwritten;
        uintptr_t answer = ask_valgrind(GET_VALIDITY, data + done, unwritten, part);
        if (answer != VALIDITY_GIVEN)
            return answer == NO_ANSWER;
        for (size_t i = 0; i < part; i++)
            if (unwritten[i])
                return false;
    }
    return true;
}

bool checkers_allow(const void *data, size_t size)
{
    if (first_poisoned && first_poisoned(data, size))
        return false;
    return !checkers_have_valgrind() || memcheck_allows(data, size);
}
