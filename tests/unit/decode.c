/* Names of objects and constants, as a dump shows them. */
#include "support/harness.h"
#include "support/trace_writer.h"

#include "cmd/dump/printer.h"
#include "common/api/api.h"
#include "model/walk.h"

static struct writer *begin(unsigned pointer_bytes)
{
    struct writer *writer = test_keep(writer_new());
    writer->pointer_bytes = pointer_bytes;
    writer_process(writer, 1, 100, true);
    writer_note(writer, "kernel", 0);
    writer_number_field(writer, "id", 1);
    writer_text_field(writer, "name", "sax\33py");
    writer_end(writer);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    return writer;
}

static struct ocltrace *open_written(struct writer *writer)
{
    const char *path = writer_save(writer, "t.oclt");
    struct ocltrace_error error;
    return test_keep(ocltrace_open(&path, 1, &error));
}

static const char *dump(struct writer *writer, struct value_style style)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    printer_dump(open_written(writer), &(struct dump_options){.style = style}, out);
    fclose(out);
    return test_keep(text);
}

static const struct value_style steady = {.steady = true};

static void create_buffer(struct writer *writer, uint64_t handle, uint64_t flags)
{
    writer_call(writer, KIND_CREATE_BUFFER, writer->ticks + 10, 1, 0);
    writer_handle(writer, handle);
    writer_handle(writer, 0x10);
    writer_varint(writer, flags);
    writer_varint(writer, 64);
    writer_end(writer);
}

static void call_with(struct writer *writer, unsigned kind, uint64_t handle)
{
    writer_simple_call(writer, kind, writer->ticks + 10, 1, handle);
}

/* clSetKernelArg and clGetDeviceInfo have one shape. */
static void call_with_bytes(struct writer *writer, unsigned kind, uint64_t number,
                            const void *bytes, size_t size)
{
    writer_call(writer, kind, writer->ticks + 10, 1, 0);
    writer_handle(writer, kind == KIND_SET_ARG ? 0x20 : 0x30);
    writer_varint(writer, number);
    writer_bytes(writer, bytes, size);
    writer_end(writer);
}

static void launch(struct writer *writer, uint64_t event, uint64_t command)
{
    const uint64_t extras[] = {EXTRA_KERNEL, 1, EXTRA_COMMAND, command};
    writer_call(writer, KIND_LAUNCH, writer->ticks + 5000, 4100, 0);
    writer_handle(writer, 0x40);
    writer_handle(writer, 0x20);
    writer_count(writer, 1);
    writer_varint(writer, 1024);
    writer_count(writer, 1);
    writer_handle(writer, event);
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
        writer_varint(writer, extras[i]);
    writer_end(writer);
}

TEST(a_reused_address_is_a_new_object_and_a_kernel_argument_is_a_guess)
{
    struct writer *writer = begin(8);
    const uint64_t address = 0x5000;
    create_buffer(writer, address, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | UINT64_C(1) << 60);
    call_with(writer, KIND_RETAIN_MEM, address);
    call_with(writer, KIND_RELEASE_MEM, address);
    call_with_bytes(writer, KIND_SET_ARG, 0, &address, sizeof address);
    call_with(writer, KIND_RELEASE_MEM, address);
    call_with_bytes(writer, KIND_SET_ARG, 0, &address, sizeof address);
    create_buffer(writer, address, 0);
    call_with(writer, KIND_RELEASE_MEM, 0x6000);
    call_with_bytes(writer, KIND_SET_ARG, 1, &(float){1.5F}, sizeof(float));
    call_with_bytes(writer, KIND_SET_ARG, 2, &(int){-7}, sizeof(int));
    call_with_bytes(writer, KIND_SET_ARG, 3, "abc", 3);
    call_with_bytes(writer, KIND_SET_ARG, 4, &(double){-0.00125}, sizeof(double));
    ck_assert_str_eq(
        dump(writer, steady),
        "clCreateBuffer(context#1, CL_MEM_READ_ONLY|CL_MEM_COPY_HOST_PTR|"
        "0x1000000000000000, 64) = buffer#1\n"
        "clRetainMemObject(buffer#1) = CL_SUCCESS\n"
        "clReleaseMemObject(buffer#1) = CL_SUCCESS\n"
        "clSetKernelArg(kernel#1, 0, [buffer#1?]) = CL_SUCCESS\n"
        "clReleaseMemObject(buffer#1) = CL_SUCCESS\n"
        "clSetKernelArg(kernel#1, 0, [20480]) = CL_SUCCESS\n"
        "clCreateBuffer(context#1, 0, 64) = buffer#2\n"
        "clReleaseMemObject(mem#1) = CL_SUCCESS\n"
        "clSetKernelArg(kernel#1, 1, [1069547520 or 1.5f]) = CL_SUCCESS\n"
        "clSetKernelArg(kernel#1, 2, [-7]) = CL_SUCCESS\n"
        "clSetKernelArg(kernel#1, 3, x\"616263\") = CL_SUCCESS\n"
        "clSetKernelArg(kernel#1, 4, [-4659964606432799621 or -0.00125]) = CL_SUCCESS\n");
}

TEST(an_address_is_an_allocation_and_an_offset_until_it_is_freed)
{
    struct writer *writer = begin(8);
    writer_call(writer, KIND_SVM_ALLOC, 10, 1, 0);
    writer_handle(writer, 0x9000);
    writer_varint(writer, 256);
    writer_end(writer);
    call_with(writer, KIND_SVM_ARG, 0x9000 + 255);
    call_with(writer, KIND_SVM_ARG, 0x9000 + 256);
    call_with(writer, KIND_SVM_FREE, 0x9000);
    call_with(writer, KIND_SVM_ARG, 0x9000);
    ck_assert_str_eq(dump(writer, steady), "clSVMAlloc(256) = svm#1\n"
                                           "clSetKernelArgSVMPointer(svm#1+255) = CL_SUCCESS\n"
                                           "clSetKernelArgSVMPointer(<address>) = CL_SUCCESS\n"
                                           "clSVMFree(svm#1)\n"
                                           "clSetKernelArgSVMPointer(<address>) = CL_SUCCESS\n");
}

TEST(a_32_bit_writers_sizes_and_handles_are_four_bytes)
{
    struct writer *writer = begin(4);
    const uint32_t sizes[] = {64, 32, 16}, address = 0x5000;
    create_buffer(writer, address, 0);
    call_with_bytes(writer, KIND_SET_ARG, 0, &address, sizeof address);
    call_with_bytes(writer, KIND_DEVICE_INFO, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes, sizeof sizes);
    const char *text = dump(writer, steady);
    assert_contains(text, "0, [buffer#1?])");
    assert_contains(text, "CL_DEVICE_MAX_WORK_ITEM_SIZES, [64, 32, 16])");
}

TEST(answers_have_the_type_of_their_query)
{
    struct writer *writer = begin(8);
    const cl_name_version feature = {CL_MAKE_VERSION(1, 2, 3), "fp64"};
    const intptr_t partition[] = {CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0};
    const struct {
        cl_uint query;
        const void *answer;
        size_t size;
        const char *text, *json;
    } cases[] = {
        {CL_DEVICE_NAME, "a\"b\\\n\33\177\xff", 9, "\"a\\\"b\\\\\\n\\x1b\\x7f\\xff\"",
         "\"a\\\"b\\\\\\n\\u001B\\\\x7f\\\\xff\""},
        {CL_DEVICE_TYPE, &(cl_ulong){CL_DEVICE_TYPE_GPU}, 8, "[CL_DEVICE_TYPE_GPU]",
         "\"CL_DEVICE_TYPE_GPU\""},
        {CL_DEVICE_AVAILABLE, &(cl_bool){CL_TRUE}, 4, "[CL_TRUE]", "true"},
        {CL_DEVICE_VENDOR_ID, &(cl_uint){0x10de}, 4, "[0x10de]", "\"0x10de\""},
        {CL_DEVICE_GLOBAL_MEM_SIZE, &(cl_ulong){UINT64_MAX}, 8, "[18446744073709551615]",
         "\"18446744073709551615\""},
        {CL_DEVICE_PLATFORM, &(cl_ulong){0x70}, 8, "[platform#1]", "\"platform#1\""},
        {CL_DEVICE_OPENCL_C_FEATURES, &feature, sizeof feature, "[{\"fp64\", 1.2.3}]",
         "[[\"fp64\", \"1.2.3\"]]"},
        {CL_DEVICE_PARTITION_TYPE, partition, sizeof partition,
         "{CL_DEVICE_PARTITION_BY_COUNTS=[3, 1]}", "{\"CL_DEVICE_PARTITION_BY_COUNTS\": [3, 1]}"},
        {CL_DEVICE_REFERENCE_COUNT, &(cl_uint){2}, 4, "<varies>", "\"<varies>\""},
        {CL_DEVICE_ADDRESS_BITS, "xyz", 3, "x\"78797a\"", "\"78797a\""},
        {CL_DEVICE_SVM_CAPABILITIES, &(cl_uint){8}, 4, "[CL_DEVICE_SVM_ATOMICS]",
         "\"CL_DEVICE_SVM_ATOMICS\""},
        {0x7777, "hi", 2, "x\"6869\"", "\"6869\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        call_with_bytes(writer, KIND_DEVICE_INFO, cases[i].query, cases[i].answer, cases[i].size);
    const char *text = dump(writer, steady);
    const char *json = dump(writer, (struct value_style){.steady = true, .json = true});
    ck_assert_uint_eq(json_array_size(jq_parse_lines(json)), G_N_ELEMENTS(cases));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(text, test_format(", %s) = ", cases[i].text));
        assert_contains(json, test_format("\"param_value\": %s}", cases[i].json));
    }
}

TEST(commands_are_shown_when_they_end_or_as_unfinished)
{
    struct writer *writer = begin(8);
    for (uint64_t command = 1; command <= 3; command++)
        launch(writer, 0x100 * command, command);
    const uint64_t stamped[] = {1, COMMAND_STAMPED, 2000, 200, 1800, 61000};
    const uint64_t failed[] = {2, COMMAND_FAILED, format_zigzag(CL_OUT_OF_RESOURCES)};
    for (int i = 0; i < 2; i++) {
        writer_record(writer, RECORD_TIMES, 50000);
        for (size_t n = 0; n < (i ? G_N_ELEMENTS(failed) : G_N_ELEMENTS(stamped)); n++)
            writer_varint(writer, i ? failed[n] : stamped[n]);
        writer_end(writer);
    }
    const char *text = dump(writer, (struct value_style){0});
    assert_contains(text, "0.000005 clEnqueueNDRangeKernel(queue#1, kernel#1(sax\\x1bpy), [1024], "
                          "[event#2]) = CL_SUCCESS <4.1 us>\n");
    assert_contains(text, "on queue#1 from 0.000000 ran for 30.5 us after waiting 1.0 us ---\n");
    assert_contains(text, "from 0.000005 failed: CL_OUT_OF_RESOURCES (-5) ---\n");
    assert_contains(text, "from 0.000010 was never seen to finish ---\n");
}

static void count_forgotten(struct object *object, void *count)
{
    *(int *)count += object->type == OBJECT_EVENT;
}

TEST(released_objects_are_forgotten)
{
    enum { LAUNCHES = 20000, REMEMBERED = 4097 };
    struct writer *writer = begin(8);
    for (uint64_t i = 1; i <= LAUNCHES; i++) {
        launch(writer, 0x1000 + 16 * i, i);
        call_with(writer, KIND_RELEASE_EVENT, 0x1000 + 16 * i);
    }
    int forgotten = 0;
    struct ocltrace_facts *facts = ocltrace_facts_open(ocltrace_process(open_written(writer), 0));
    struct ocltrace_events *events = test_keep(ocltrace_events_open(facts, NULL, NULL));
    struct objects *objects = test_keep(objects_create(
        walk_notes_of(facts),
        &(struct objects_observer){.forgotten = count_forgotten, .context = &forgotten}));
    for (const struct ocltrace_event *event; (event = ocltrace_next(events));)
        objects_update(objects, event);
    ck_assert_int_eq(forgotten, LAUNCHES - REMEMBERED);
    ck_assert_str_eq(objects_look_up(objects, 0x1000 + 16 * LAUNCHES)->name, "event#20000");
}

/* The registry defines no constants for these yet. */
static const char *const empty_groups[] = {"none", "pipe_properties", "svm_free_properties",
                                           "svm_free_flags", NULL};

TEST(every_group_in_the_api_table_has_names)
{
    for (const struct api_function *function = api_functions; function < api_functions + CALL_COUNT;
         function++) {
        for (const struct api_arg *arg = function->args;
             arg <= function->args + function->arg_count; arg++) {
            bool is_object =
                arg->layout.style == STYLE_OBJECT || arg->layout.style == STYLE_ADDRESS;
            ck_assert_msg(g_strv_contains(empty_groups, arg->group) ||
                              (is_object ? objects_type_of(arg->group) != OBJECT_OTHER
                                         : constants_group(arg->group) != GROUP_none),
                          "%s: %s", function->name, arg->group);
        }
    }
}
