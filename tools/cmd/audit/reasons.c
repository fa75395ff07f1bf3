#include "cmd/audit/reasons.h"

#include "cmd/audit/hardware.h"
#include "common/api/opencl.h"
#include "output/decode/constants.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_FAILURES = 4, MOST_DEVICES = 128 };

static const char *property_name(uint64_t name)
{
    const struct constant *property = constants_find(GROUP_device_info, name);
    return property ? property->name : words_intern("0x%" G_GINT64_MODIFIER "x", name);
}

/* What a request for that type asks for: "a GPU", "devices of any type". */
static const char *request_phrase(uint64_t type)
{
    static const struct {
        uint64_t bit;
        const char *phrase;
    } kinds[] = {
        {CL_DEVICE_TYPE_GPU, "a GPU"},
        {CL_DEVICE_TYPE_ACCELERATOR, "an accelerator"},
        {CL_DEVICE_TYPE_CPU, "a CPU"},
        {CL_DEVICE_TYPE_CUSTOM, "a custom device"},
        {CL_DEVICE_TYPE_DEFAULT, "the default device"},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (type & kinds[i].bit)
            g_string_append_printf(text, "%s%s", text->len ? " or " : "", kinds[i].phrase);
    if ((cl_uint)type == CL_DEVICE_TYPE_ALL)
        g_string_assign(text, "devices of any type");
    return string_intern(text->len ? text->str : "an unknown type of device");
}

const char *reasons_settings(const struct usage *usage)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    if (*usage->only)
        words_addf(options, "--device %s", words_shell(usage->only));
    if (*usage->hide)
        words_addf(options, "--hide %s", words_shell(usage->hide));
    if (usage->reported_type)
        words_addf(options, "--device-as %s",
                   words_shell(selector_type_word(usage->reported_type)));
    return words_join(options);
}

static const char *platform_phrase(const struct platform *platform)
{
    return platform ? words_intern("\"%s\"", platform->name) : string_intern("the NULL platform");
}

/* A platform that has nothing of any type is no reason for a choice: programs pass it over. */
const char *reasons_refusal(const struct usage *usage, int64_t before_ns, uint64_t *type)
{
    g_autoptr(GPtrArray) platforms = g_ptr_array_new();
    const struct usage_request *first = NULL;
    EACH_VAL(const struct usage_request, request, usage->refusals) {
        if (request->time_ns >= before_ns || (cl_uint)request->type == CL_DEVICE_TYPE_ALL)
            continue;
        first = first ? first : request;
        if (request->type == first->type && request->status == first->status)
            words_add(platforms, platform_phrase(request->platform));
    }
    if (!first)
        return NULL;
    *type = first->type;
    return words_intern("asked %s for %s, and got %s", words_join(platforms),
                        request_phrase(first->type), words_status(first->status));
}

static void add_failures(GPtrArray *reasons, const struct usage *usage,
                         const struct usage_device *use)
{
    uint64_t type;
    const char *refusal = reasons_refusal(usage, use->chosen_ns, &type);
    if (refusal)
        words_addf(reasons, "It first %s.", refusal);
    for (guint i = 0, told = 0; i < usage->devices->len && told < MOST_FAILURES; i++) {
        const struct usage_device *other = usage->devices->pdata[i];
        const struct machine_device *device = other->identity;
        if (other == use || !device || !other->error.function ||
            (other->error.time_ns > use->chosen_ns && other->ran))
            continue;
        words_addf(reasons, "%s failed with %s on %s%s.", other->error.function,
                   words_status(other->error.status), hardware_phrase(device),
                   other->error.time_ns < use->chosen_ns ? ", before it turned to this device"
                                                         : "");
        told++;
    }
}

static void add_platform(GPtrArray *reasons, const struct usage *usage,
                         const struct usage_device *use)
{
    const struct platform *platform = use->device->platform;
    uint64_t count = 0;
    bool saw_another = false;
    for (guint i = 0; platform && i < usage->catalog->platforms->len; i++)
        count +=
            ((struct platform *)usage->catalog->platforms->pdata[i])->loader == platform->loader;
    EACH_PTR(const struct usage_device, other, usage->devices)
        saw_another |= other->given && other->device->platform != platform;
    EACH_VAL(const struct usage_request, request, usage->refusals)
        saw_another |= request->platform != platform;

    if (platform && use->request.type && !use->request.platform)
        words_addf(reasons, "It named no platform, and the loader chose \"%s\".", platform->name);
    else if (count > 1 && usage->platform_room == 1)
        words_addf(reasons, "It made room for one platform, and so saw only the first of %s.",
                   words_count(count, "platform"));
    else if (count > 1 && !saw_another)
        words_addf(reasons, "Of %s, it asked only %s for devices.", words_count(count, "platform"),
                   platform->index ? platform_phrase(platform) : "the first");
}

static uint64_t count_matching(const struct usage *usage, const struct usage_device *use)
{
    uint64_t count = 0;
    EACH_PTR(const struct usage_device, other, usage->devices)
        count += other->device->platform == use->device->platform && !other->hidden &&
                 (other->device->type & use->request.type & ~(uint64_t)CL_DEVICE_TYPE_DEFAULT);
    return count;
}

static void add_request(GPtrArray *reasons, const struct usage *usage,
                        const struct usage_device *use)
{
    const char *wanted = request_phrase(use->request.type);
    uint64_t matching = count_matching(usage, use);
    if (!use->request.type)
        return;
    if (use->request.for_context)
        words_addf(reasons, "It asked for a context with %s.", wanted);
    else if (use->request.room == 1 && matching > 1)
        words_addf(reasons,
                   "It asked for %s, but made room for one, and so saw only the first of %s.",
                   wanted, words_count(matching, "device"));
    else
        words_addf(reasons, "It asked for %s.", wanted);
}

static void add_position(GPtrArray *reasons, const struct usage *usage,
                         const struct usage_device *use)
{
    guint used = usage->used->len;
    const char *given = words_count(usage->given_count, "device");
    if (!use->given || use->request.for_context)
        return;
    if (usage->given_count == 1)
        words_add(reasons, "This was the only device that it was given.");
    else if (used > 1)
        words_addf(reasons, "It used %u of the %s that it was given.", used, given);
    else if (use->given == 1)
        words_addf(reasons, "It took the first of the %s that it was given.", given);
    else
        words_addf(reasons, "It took number %u, counting from 1, of the %s that it was given.",
                   use->given, given);
}

/* With one device to choose from, what the program read of it decided nothing. */
static void add_properties(GPtrArray *reasons, const struct usage *usage,
                           const struct usage_device *use)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint devices = 0;
    if (usage->given_count < 2)
        return;
    EACH_PTR(const struct usage_device, other, usage->devices) {
        const GArray *queries = other->queries;
        const struct usage_query *query = (void *)queries->data;
        guint read = 0;
        for (; read < queries->len && query[read].time_ns < use->chosen_ns; read++)
            words_add(names, property_name(query[read].name));
        devices += read > 0;
    }
    if (!devices)
        words_add(reasons, "It read no property of any device before it chose.");
    else
        words_addf(reasons, "Before it chose, it read %s%s, from %s.",
                   names->len == 1 ? "only " : "", words_join(names),
                   words_count(devices, "device"));
}

GPtrArray *reasons_for(const struct usage *usage, const struct usage_device *use)
{
    GPtrArray *reasons = g_ptr_array_new();
    if (usage_is_forced(usage))
        words_addf(reasons, "What it was offered was set by %s.", reasons_settings(usage));
    if (usage->devices->len > MOST_DEVICES)
        return reasons;
    if (usage->lacks_calls) {
        words_add(reasons, "The trace lacks some calls, so it cannot tell how the program chose.");
        return reasons;
    }
    add_failures(reasons, usage, use);
    if (!usage_is_forced(usage))
        add_platform(reasons, usage, use);
    add_request(reasons, usage, use);
    add_position(reasons, usage, use);
    add_properties(reasons, usage, use);
    if (use->through_sub_device)
        words_add(reasons, "It split the device, and ran kernels on sub-devices.");
    return reasons;
}
