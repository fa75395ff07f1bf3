/* A clSetKernelArg that goes on with a run, and sets a value of a usual size. That is the commonest
 * call of all, and its record has a fixed form, so it takes half of what the steps would. */
#pragma once

#include "common/format/argument_record.h"
#include "entry/steps.h"

SPECIALISED bool next_argument_is(const uint64_t *words, const struct thread *thread)
{
    uint64_t size = words[clSetKernelArg_size];
    return steps_are_outermost(thread) &&
           pace_goes_on(&thread->pace, &thread->stream, CALL_clSetKernelArg,
                        words[clSetKernelArg_kernel]) &&
           LIKELY(!hook_mask(CALL_clSetKernelArg, -1, words)) &&
           LIKELY(words[clSetKernelArg_index] < 0x80 && words[clSetKernelArg_value]) &&
           LIKELY(size == 4 || size == 8 || size == 16) &&
           LIKELY(stream_has_room(&thread->stream, sizeof(struct argument_record) + 16));
}

/* The run's last record has left the kernel in one of its two slots. */
SPECIALISED void next_argument_record(struct thread *thread, const uint64_t *words, size_t size)
{
    struct stream *stream = &thread->stream;
    uintptr_t kernel = (uintptr_t)words[clSetKernelArg_kernel];
    uint8_t home = stream_handle_slot(kernel);
    struct argument_record *record = (struct argument_record *)stream->cursor;
    *record = (struct argument_record){
        .head = argument_record_head(RECORD_FIRST_CALL + CALL_clSetKernelArg, size),
        .kernel = home ^ (stream->handles[home] != kernel),
        .index = (uint8_t)words[clSetKernelArg_index],
        .size = (uint8_t)size,
        .count = (uint8_t)(POINTEE_COUNT_BASE + size)};
    memcpy(record->value, call_as_pointer(words[clSetKernelArg_value]), size);
    stream->calls++;
    stream->chunk->in_call = 0;
    stream_publish(stream, record->value + size);
    thread->by_symbol = false;
    kernels_take_argument(
        CALL_clSetKernelArg,
        (const uint64_t[]){kernel, words[clSetKernelArg_index], size, words[clSetKernelArg_value]});
}

/* It failed, may have been slow, or had a callback's calls inside it. */
static OUT_OF_LINE cl_int next_argument_end_slowly(cl_kernel kernel, cl_uint index, size_t size,
                                                   const void *value, cl_int status);

static OUT_OF_LINE cl_int next_argument_set(cl_kernel kernel, cl_uint index, size_t size,
                                            const void *value, const struct binding *binding,
                                            struct thread *thread)
{
    const uint64_t words[] = {(uintptr_t)kernel, index, size, (uintptr_t)value};
    struct stream *stream = &thread->stream;
    const uint8_t *cursor = stream->cursor;
    thread->by_symbol = binding->by_symbol;
    stream->chunk->in_call =
        format_in_call(RECORD_FIRST_CALL + CALL_clSetKernelArg, stream->last_ticks);
    cl_int status = ((clSetKernelArg_call *)binding->real)(kernel, index, size, value);
    if (UNLIKELY(status != CL_SUCCESS || stream->cursor != cursor ||
                 !pace_end_in_run(&thread->pace, CALL_clSetKernelArg)))
        return next_argument_end_slowly(kernel, index, size, value, status);
    if (size == 8)
        next_argument_record(thread, words, 8);
    else if (size == 4)
        next_argument_record(thread, words, 4);
    else
        next_argument_record(thread, words, 16);
    return CL_SUCCESS;
}
