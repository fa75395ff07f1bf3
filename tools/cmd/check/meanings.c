#include "cmd/check/meanings.h"

#include "common/api/opencl.h"

#include <fnmatch.h>

static const struct {
    int32_t status;
    const char *functions, *sentence;
} meanings[] = {
#define MEANS(...) {__VA_ARGS__},
#include "cmd/check/meanings.def"
#undef MEANS
};

const char *meanings_of_status(const char *function, int32_t status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (meanings[i].status == status &&
            fnmatch(meanings[i].functions, function, FNM_EXTMATCH) == 0)
            return meanings[i].sentence;
    return NULL;
}

const char *meanings_of_call(const struct failure *failure)
{
    static const char *(*const finders[])(const struct failure *) = {
        causes_of_handles, causes_of_kernel, causes_of_launch, causes_of_creation,
        causes_of_transfer};
    const struct ocltrace_call *call = failure->call;
    if (call->altered)
        return "One of ocltrace's own settings changed this call.";
    const char *meaning = meanings_of_status(call->function->name, call->status);
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
        const char *cause = finders[i](failure);
        if (cause)
            return cause;
    }
    if (meaning && call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return words_intern("%s The program held %s at the time.", meaning,
                            units_bytes(failure->walk->memory_bytes).text);
    return meaning;
}
