/* The Chrome and Perfetto exports. */
#include "support/harness.h"
#include "support/perfetto.h"
#include "support/trace_writer.h"

static void record(const char *scenario)
{
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("scenarios"), scenario));
}

#define CHROME_EVENTS(...)                                                                 \
    jq_get(jq_parse(spawn_output(OCLTRACE("export", "-f", "chrome", "-o-", __VA_ARGS__))), \
           "traceEvents")

static json_t *having(json_t *events, const char *key, const char *value)
{
    json_t *found = test_keep(json_array()), *event;
    size_t i;
    json_array_foreach(
        events, i, event) if (g_strcmp0(json_string_value(json_object_get(event, key)), value) == 0)
        json_array_append(found, event);
    return found;
}

static int64_t ns_of(json_t *event, const char *key)
{
    return (int64_t)(jq_number(event, "%s", key) * 1000 + 0.5);
}

TEST(each_launch_is_a_slice_with_an_arrow_from_its_enqueue)
{
    record("basic");
    json_t *events = CHROME_EVENTS("t.oclt"), *summary = OCLTRACE_JSON("summary", "t.oclt");
    json_t *kernels = having(events, "cat", "kernel"), *kernel;
    json_t *enqueues = having(events, "name", "clEnqueueNDRangeKernel");
    ck_assert_int_eq(json_array_size(kernels), jq_int(summary, "kernels/0/launches"));
    ck_assert_int_eq(json_array_size(having(events, "cat", "call")),
                     jq_sum(summary, "calls", "count"));
    size_t i;
    json_array_foreach(kernels, i, kernel)
    {
        json_t *enqueue = jq_get(enqueues, "bind_id=%s", jq_text(kernel, "bind_id"));
        ck_assert(g_str_equal(jq_text(kernel, "ph"), "X") &&
                  g_str_equal(jq_text(kernel, "name"), "sc_add"));
        ck_assert(jq_bool(kernel, "flow_in") && jq_bool(enqueue, "flow_out"));
        ck_assert_int_le(ns_of(enqueue, "ts"), ns_of(kernel, "ts"));
    }
    ck_assert_str_eq(jq_text(kernels, "0/args/global"), "1");
    ck_assert_str_eq(jq_text(events, "name=clCreateBuffer/args/result"), "buffer#1");
    ck_assert_int_eq(jq_int(events, "name=clCreateBuffer/args/size"), 4);
    ck_assert_int_eq(jq_int(events, "ph=C/args/bytes"), 4);
    json_t *tracks = having(events, "name", "thread_name");
    assert_matches(jq_text(tracks, "0/args/name"), "^thread 1 \\(scenarios\\)$");
    assert_matches(jq_text(tracks, "1/args/name"), "^queue#1 on ");
    ck_assert_int_eq(jq_int(tracks, "1/tid"), jq_int(kernels, "0/tid"));
}

/* Commands start a microsecond apart on one queue, and last 2.5: three run at once. */
static void write_overlapping_commands(uint64_t count)
{
    struct writer *writer = writer_new();
    writer_process(writer, 1, 100, true);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    for (uint64_t command = 1; command <= count; command++) {
        writer_call(writer, KIND_LAUNCH, 1000 * command + 100, 100, 0);
        writer_handle(writer, 0x1000);
        writer_handle(writer, 0x2000);
        const uint64_t rest[] = {0, 0, EXTRA_COMMAND, command};
        for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
            writer_varint(writer, rest[i]);
        writer_end(writer);
    }
    for (uint64_t command = 1; command <= count; command++) {
        writer_record(writer, RECORD_TIMES, 1000 * (count + 10));
        const uint64_t fields[] = {command, 0, 2 * 1000, 0, 2 * 200, 2 * 2500};
        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
            writer_varint(writer, fields[i]);
        writer_end(writer);
    }
    writer_save(writer, "t.oclt");
    writer_free(writer);
}

TEST(overlapping_commands_get_lanes)
{
    write_overlapping_commands(30);
    json_t *events = CHROME_EVENTS("t.oclt"), *kernels = having(events, "cat", "kernel"), *a, *b;
    size_t i, j, overlaps = 0;
    ck_assert_uint_eq(json_array_size(kernels), 30);
    assert_matches(jq_text(having(events, "name", "thread_name"), "3/args/name"),
                   "^queue#1 .*, lane 3$");
    ck_assert_uint_eq(json_array_size(having(events, "name", "thread_name")), 4);
    json_array_foreach(kernels, i, a) json_array_foreach(kernels, j, b)
    {
        if (i == j || ns_of(b, "ts") < ns_of(a, "ts") ||
            ns_of(b, "ts") >= ns_of(a, "ts") + ns_of(a, "dur"))
            continue;
        overlaps++;
        ck_assert_int_ne(jq_int(a, "tid"), jq_int(b, "tid"));
    }
    ck_assert_uint_eq(overlaps, 2 * 30 - 3);
}

TEST(processes_line_up_by_the_wall_clock)
{
    use_fake_driver("");
    int64_t before_us = g_get_real_time();
    RUN(.way = WAY_PRELOAD, .trace = "a.oclt", .argv = ARGS(test_program("launches"), "1"),
        .env = ARGS("OMPI_COMM_WORLD_RANK=1"));
    g_usleep(50000);
    RUN(.way = WAY_PRELOAD, .trace = "b.oclt", .argv = ARGS(test_program("launches"), "1"),
        .env = ARGS("OMPI_COMM_WORLD_RANK=0"));
    json_t *events = CHROME_EVENTS("."), *kernels = having(events, "cat", "kernel");
    ck_assert_str_eq(jq_text(events, "name=process_name/args/name"), "launches, rank 0");
    ck_assert_double_gt(jq_number(kernels, "0/ts") - jq_number(kernels, "1/ts"), 50000);
    ck_assert_double_lt(jq_number(kernels, "0/ts"), (double)(g_get_real_time() - before_us));
    ck_assert_str_ne(jq_text(kernels, "0/bind_id"), jq_text(kernels, "1/bind_id"));
}

TEST(images_of_one_pid_stay_apart)
{
    use_fake_driver("");
    record("exec");
    json_t *processes = having(CHROME_EVENTS("t.oclt"), "name", "process_name");
    ck_assert_int_ne(jq_int(processes, "0/pid"), jq_int(processes, "1/pid"));
}

TEST(what_went_wrong_shows)
{
    use_fake_driver("kernel_error -5\nkill clFinish when 2");
    record("out_of_order");
    json_t *events = CHROME_EVENTS("t.oclt");
    ck_assert_str_eq(jq_text(events, "name=sc_add/ph"), "i");
    ck_assert_str_eq(jq_text(events, "name=sc_add/args/error"), "CL_OUT_OF_RESOURCES (-5)");
    ck_assert_str_eq(jq_text(having(events, "name", "clFinish"), "1/args/outcome"),
                     "never returned");
}

TEST(a_window_keeps_what_touches_it)
{
    use_fake_driver("kernel_time 2ms");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("launches"), "10"));
    json_t *all = having(CHROME_EVENTS("t.oclt"), "cat", "kernel");
    const char *from = test_format("%lldns", (long long)ns_of(jq_get(all, "3"), "ts") + 1000000);
    const char *to = test_format("%lldns", (long long)ns_of(jq_get(all, "5"), "ts") + 1000000);
    json_t *some = having(CHROME_EVENTS("--from", from, "--to", to, "t.oclt"), "cat", "kernel");
    ck_assert_uint_eq(json_array_size(some), 3);
    ck_assert_int_eq(ns_of(jq_get(some, "0"), "ts"), ns_of(jq_get(all, "3"), "ts"));
}

TEST(odd_text_survives_as_json)
{
    use_fake_driver("");
    record("build_options");
    json_t *builds = having(CHROME_EVENTS("t.oclt"), "name", "clBuildProgram");
    ck_assert_str_eq(jq_text(builds, "3/args/options"), "-DC=1\n-DD=2");
    ck_assert_str_eq(jq_text(builds, "6/args/options"), "-DG=\t\x01\\xff\xc3\xa9");
}

/* One of a slice's two packets must be what the Chrome export has next. */
static void compare_slice(json_t *packet, json_t *slice, GPtrArray *names)
{
    json_t *event = jq_get(packet, "f11/0");
    if (jq_int(event, "f9/0") == 2) {
        ck_assert_int_eq(jq_int(packet, "f8/0"), ns_of(slice, "ts") + ns_of(slice, "dur"));
        return;
    }
    ck_assert_int_eq(jq_int(packet, "f8/0"), ns_of(slice, "ts"));
    ck_assert_str_eq(names->pdata[jq_int(event, "f10/0") - 1], jq_text(slice, "name"));
    ck_assert_str_eq(names->pdata[jq_int(event, "f3/0") - 1], jq_text(slice, "cat"));
    if (jq_find(slice, "bind_id"))
        ck_assert_int_eq(jq_int(event, "f%d/0", jq_find(slice, "flow_in") ? 48 : 47),
                         strtoll(jq_text(slice, "bind_id"), NULL, 16));
    json_t *arguments = jq_get(slice, "args"), *annotation;
    size_t i;
    ck_assert_uint_eq(json_array_size(jq_find(event, "f4")), json_object_size(arguments));
    json_array_foreach(jq_find(event, "f4"), i, annotation)
    {
        json_t *value =
            jq_get(arguments, "%s", (char *)names->pdata[jq_int(annotation, "f1/0") - 1]);
        if (json_is_integer(value) && jq_find(annotation, "f3"))
            ck_assert_int_eq(jq_int(annotation, "f3/0"), json_integer_value(value));
    }
}

TEST_EACH(perfetto_has_the_same_slices_as_chrome, 2)
{
    use_fake_driver("");
    record(_i ? "name_200" : "fork");
    assert_status(OCLTRACE("export", "-o", "t.pftrace", "t.oclt"), 0);
    size_t i, slices_seen = 0;
    json_t *slices = having(CHROME_EVENTS("t.oclt"), "ph", "X"), *packet;
    json_t *packets = perfetto_packets("t.pftrace");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);
    json_array_foreach(packets, i, packet)
    {
        if (jq_find(packet, "f12"))
            g_ptr_array_add(names, (char *)jq_text(packet, "f12/0/f2/0/f2/0"));
        if (jq_find(packet, "f60"))
            ck_assert(g_hash_table_add(tracks, GSIZE_TO_POINTER(jq_int(packet, "f60/0/f1/0"))));
        if (!jq_find(packet, "f11"))
            continue;
        ck_assert(g_hash_table_contains(tracks, GSIZE_TO_POINTER(jq_int(packet, "f11/0/f11/0"))));
        json_int_t type = jq_int(packet, "f11/0/f9/0");
        if (type <= 2)
            compare_slice(packet, jq_get(slices, "%zu", slices_seen), names);
        slices_seen += type == 2;
    }
    ck_assert_uint_gt(slices_seen, 10);
    ck_assert_uint_eq(slices_seen, json_array_size(slices));
}
