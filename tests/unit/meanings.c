/* Functions whose names are alike, and whose errors are not. */
#include "cmd/check/meanings.h"
#include "common/api/opencl.h"
#include "support/harness.h"

static const struct {
    const char *function;
    int32_t status;
    const char *has, *lacks;
} cases[] = {
    {"clEnqueueCommandBufferKHR", CL_INVALID_OPERATION, "finalized", "flags"},
    {"clCommandCopyImageKHR", CL_INVALID_OPERATION, "finalized", "images"},
    {"clCommandFillBufferKHR", CL_INVALID_COMMAND_QUEUE, "must be NULL", "released"},
    {"clEnqueueCopyBufferToImage", CL_INVALID_OPERATION, "no images", "host"},
    {"clEnqueueCopyImageToBuffer", CL_INVALID_VALUE, "or the buffer", "pointer"},
    {"clEnqueueCopyBuffer", CL_INVALID_VALUE, "outside", "pointer"},
    {"clEnqueueMapBuffer", CL_INVALID_VALUE, "flags", "pointer"},
    {"clEnqueueReadBufferRect", CL_INVALID_OPERATION, "by the host", "images"},
    {"clCreateImage", CL_INVALID_OPERATION, "has images", "flags"},
    {"clLinkProgram", CL_INVALID_OPERATION, "input", "kernels"},
};

TEST_EACH(advice_fits_its_function, G_N_ELEMENTS(cases))
{
    const char *meaning = meanings_of_status(cases[_i].function, cases[_i].status);
    ck_assert_ptr_nonnull(meaning);
    assert_contains(meaning, cases[_i].has);
    assert_lacks(meaning, cases[_i].lacks);
}
