/* Every report tells devices apart in the same way. */
#include "common/format/checksum.h"
#include "support/fake_driver.h"
#include "support/harness.h"

/* The rank sees only the card in that slot, as its device 0, and launches three kernels on it. */
static void run_rank(int rank, int slot)
{
    use_fake_driver(test_format("platform P\n device Card\n pci 0000:0%d:00.0\n", slot));
    RUN(.way = WAY_RUN, .trace = "%r.oclt", .env = ARGS(test_format("PMI_RANK=%d", rank)),
        .argv = ARGS(test_program("chooser"), "first"));
}

/* Changes the first letter of the host's name in each process's note. Returns the new name. */
static const char *move_to_another_host(const char *path)
{
    char *bytes, *host = test_keep(g_strdup(g_get_host_name()));
    gsize size;
    assert_status(OCLTRACE("summary", path), 0); /* which waits for the writer */
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    char letter = *host == 'x' ? 'y' : 'x';
    for (char *at = bytes; (at = memmem(at, size - (gsize)(at - bytes), "host", 4)); at++) {
        char *name = memmem(at + 4, MIN(strlen(host) + 4, size - (gsize)(at + 4 - bytes)), host,
                            strlen(host));
        if (name)
            *name = letter;
    }
    for (gsize at = sizeof(struct file_header); at < size;) {
        struct chunk_header *chunk = (struct chunk_header *)(bytes + at);
        checksum_seal_chunk(chunk, chunk + 1, at);
        at += chunk->size;
    }
    ck_assert(g_file_set_contents(path, bytes, (gssize)size, NULL));
    g_free(bytes);
    *host = letter;
    return host;
}

static void assert_launches(const char *device, json_int_t launches, size_t device_count)
{
    json_t *audit = OCLTRACE_JSON("audit", "."), *summary = OCLTRACE_JSON("summary", ".");
    ck_assert_uint_eq(jq_length(audit, "devices"), device_count);
    ck_assert_uint_eq(jq_length(summary, "devices"), device_count);
    ck_assert_int_eq(jq_int(audit, "devices/%s/launches", device), launches);
    ck_assert_int_eq(jq_int(summary, "devices/%s/launches", device), launches);
}

TEST(ranks_on_two_cards_use_two_devices)
{
    run_rank(0, 1);
    run_rank(1, 2);
    run_rank(2, 2);
    assert_launches("id=0.0", 3, 2);
    assert_launches("id=0.1", 6, 2);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "."), "kernels/device_id=0.1/launches"), 6);
}

TEST(ranks_on_one_card_use_one_device)
{
    run_rank(0, 1);
    run_rank(1, 1);
    assert_launches("id=0.0", 6, 1);
}

TEST(like_cards_of_two_hosts_are_two_devices)
{
    run_rank(0, 1);
    run_rank(1, 1);
    const char *host = move_to_another_host("1.oclt");
    assert_launches(test_format("host=%s", host), 3, 2);
    assert_contains(OCLTRACE("summary", ".")->out, test_format("%s:0.0 Card", host));
}
