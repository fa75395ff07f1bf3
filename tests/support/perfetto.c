#include "support/perfetto.h"

#include "support/harness.h"

static uint64_t take_varint(const unsigned char **at)
{
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        number |= (uint64_t)(**at & 0x7f) << shift;
        if (*(*at)++ < 0x80)
            return number;
    }
}

/* `path` is like ".1.11", and says which fields are messages. */
static json_t *decode(const unsigned char *at, size_t size, const char *path)
{
    static const char messages[] =
        " .1 .1.11 .1.11.4 .1.12 .1.12.1 .1.12.2 .1.12.3 .1.60 .1.60.3 .1.60.4 .1.60.8 ";
    json_t *message = json_object();
    const unsigned char *end = at + size;
    while (at < end) {
        uint64_t key = take_varint(&at), number = 0;
        g_autofree char *field = g_strdup_printf("f%d", (int)(key >> 3));
        g_autofree char *inner = g_strdup_printf("%s.%d", path, (int)(key >> 3));
        g_autofree char *listed = g_strdup_printf(" %s ", inner);
        if (key % 8 == 1)
            at += sizeof number, memcpy(&number, at - sizeof number, sizeof number);
        else
            number = take_varint(&at);
        if (!json_object_get(message, field))
            json_object_set_new(message, field, json_array());
        json_array_append_new(json_object_get(message, field),
                              key % 8 != 2               ? json_integer((json_int_t)number)
                              : strstr(messages, listed) ? decode(at, number, inner)
                                                         : json_stringn((const char *)at, number));
        at += key % 8 == 2 ? number : 0;
    }
    if (at != end)
        ck_abort_msg("a field of %s runs past its message", path);
    return message;
}

json_t *perfetto_packets(const char *path)
{
    size_t size;
    const unsigned char *bytes = (const void *)scratch_read(path, &size);
    return jq_get(test_keep(decode(bytes, size, "")), "f1");
}
