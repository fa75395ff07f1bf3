/* A device that the program looked at and did not use. The trace cannot show which answer it
 * disliked, so each override is offered as something to try, for the newest answer first. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "common/api/opencl.h"
#include "common/api/vendors.h"
#include "common/settings/queries.h"
#include "output/text.h"
#include "output/words.h"

enum { MOST_DEVICES = 3, MOST_OVERRIDES = 3, MEMORY_FACTOR = 4 };
enum { LISTING_ANSWERS = 4 }; /* a program that reads so many of a platform is describing it */

struct trial {
    audit *audit;
    const struct usage *usage;
    const struct usage_device *use;
    unsigned offered;
};

static void offer(struct trial *trial, const char *wish, const char *rule)
{
    const char *earlier =
        ocltrace_variable(trial->usage->process, settings_table[SETTING_override].variable);
    if ((earlier && strstr(earlier, rule)) || trial->offered == MOST_OVERRIDES)
        return;
    trial->offered += audit_advise(trial->audit, words_intern("If it wants %s", wish),
                                   CHANGES({SETTING_override, rule}), trial->usage);
}

/* Old programs take a 3 for an error, or test the minor number alone. */
static void offer_versions(struct trial *trial, const struct answer *answer,
                           const struct query_pair *pair)
{
    cl_version given = answer->query == pair->text ? queries_version_in(pair, answer_text(answer))
                                                   : (cl_version)answer_number(answer);
    bool is_newest = CL_VERSION_MAJOR(given) >= 3;
    const char *versions[] = {is_newest ? "1.2" : "3.0", CL_VERSION_MAJOR(given) == 2 ? "1.2"
                                                         : is_newest                  ? "2.1"
                                                                                      : "2.0"};
    if (pair->text == CL_DEVICE_OPENCL_C_VERSION && is_newest)
        versions[1] = "2.0";
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        offer(trial,
              words_intern("%s%s%s", answer->of_platform ? "a platform of " : "", pair->prefix,
                           versions[i]),
              words_intern("%s=%s%s", queries_find(pair->text)->name, pair->prefix, versions[i]));
}

/* The rule that would claim doubles where the answer denies them, or NULL. */
static const char *claim_of_doubles(const struct answer *answer)
{
    const struct query_pair *pair = queries_pair(answer->query);
    if (pair && pair->text == CL_DEVICE_EXTENSIONS)
        return answer->status || answer_has_name(answer, "cl_khr_fp64")
                   ? NULL
                   : "CL_DEVICE_EXTENSIONS+=cl_khr_fp64";
    if (!strstr(answer_name(answer), "DOUBLE") || answer_number(answer))
        return NULL;
    return words_intern("%s=%s", answer_name(answer),
                        strstr(answer_name(answer), "WIDTH") ? "1" : "0x3f");
}

/* Programs often test for doubles in two ways. */
static void offer_doubles(struct trial *trial)
{
    g_autoptr(GString) rule = g_string_new(NULL);
    const struct answers *answers = &trial->use->answers;
    for (const struct answer *each = answers->at; each < answers->at + answers->count; each++)
        if (claim_of_doubles(each))
            g_string_append_printf(rule, ";%s", claim_of_doubles(each));
    if (rule->len)
        offer(trial, "double precision, but its kernels can do without",
              words_intern("%s", rule->str + 1));
}

static void offer_extensions(struct trial *trial, const struct answer *answer)
{
    static const char *const often_wanted[] = {"cl_khr_fp16", "cl_khr_int64_base_atomics",
                                               "cl_khr_gl_sharing", "cl_khr_subgroups"};
    g_autoptr(GString) missing = g_string_new(NULL);
    offer_doubles(trial);
    for (size_t i = 0; i < G_N_ELEMENTS(often_wanted); i++)
        if (!answer_has_name(answer, often_wanted[i]))
            g_string_append_printf(missing, " %s", often_wanted[i]);
    if (missing->len && answer_has_name(answer, "cl_khr_fp64"))
        offer(trial, "an extension that its kernels can do without, such as one of these",
              words_intern("CL_DEVICE_EXTENSIONS+=%s", missing->str + 1));
}

static void offer_memory(struct trial *trial, const struct answer *answer)
{
    uint64_t gibibytes = ((answer_number(answer) >> 30) + 1) * MEMORY_FACTOR;
    offer(trial, "more memory than it will use",
          words_intern("%s=%" G_GUINT64_FORMAT "G", answer_name(answer), gibibytes));
}

static void offer_for(struct trial *trial, const struct answer *answer)
{
    const struct query_pair *pair = queries_pair(answer->query);
    if (pair && pair->prefix && !answer->status)
        offer_versions(trial, answer, pair);
    else if (pair && pair->text == CL_DEVICE_EXTENSIONS && !answer->status)
        offer_extensions(trial, answer);
    else if (claim_of_doubles(answer))
        offer_doubles(trial);
    else if (answer->query == CL_DEVICE_GLOBAL_MEM_SIZE ||
             answer->query == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
        offer_memory(trial, answer);
    else if (answer->query == CL_DEVICE_IMAGE_SUPPORT && !answer_number(answer))
        offer(trial, "images, but its kernels can do without", "CL_DEVICE_IMAGE_SUPPORT=true");
    else if (answer->query == CL_DEVICE_TYPE)
        judge_offer_as_gpu(trial->audit, trial->usage, trial->use->identity);
}

/* A name is most often read only to be printed, so this comes after all else, unless the program's
 * last question was who made the device. */
static void offer_maker(struct trial *trial, const GPtrArray *answers)
{
    static const struct {
        cl_uint query;
        const char *value;
    } disguises[] = {
        {CL_DEVICE_VENDOR, "NVIDIA Corporation"}, {CL_DEVICE_VENDOR_ID, "0x10de"},
        {CL_DEVICE_NAME, "NVIDIA GeForce"},       {CL_PLATFORM_VENDOR, "NVIDIA Corporation"},
        {CL_PLATFORM_NAME, VENDORS_NVIDIA},
    };
    g_autoptr(GString) rule = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(disguises); i++)
        EACH_PTR(const struct answer, answer, answers)
            if (answer->query == disguises[i].query)
                g_string_append_printf(rule, ";%s=%s", answer_name(answer), disguises[i].value);
    bool is_nvidia = trial->use && trial->use->device->vendor_id == VENDORS_NVIDIA_ID;
    if (rule->len && !is_nvidia)
        offer(trial, "a name that it knows, such as NVIDIA's", words_intern("%s", rule->str + 1));
}

static const char *list_answers(const GPtrArray *answers, const char *subject)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_PTR(const struct answer, answer, answers)
        g_string_append_printf(text, "%s%s = %s", text->len ? "; " : "", answer_name(answer),
                               answer_shown(answer));
    return words_intern("The last %s that it read about %s%s: %s.",
                        text_plural(answers->len, "answer", "answers"), subject,
                        answers->len > 1 ? ", newest first" : "", text->str);
}

/* It described the platform at length, and of the device read only what names it. */
static bool only_listed(const struct usage *usage, const struct usage_device *use)
{
    const struct answers *kept =
        g_hash_table_lookup(usage->platform_answers, use->device->platform);
    return kept && kept->count >= LISTING_ANSWERS && !usage_weighed(use);
}

const char *judge_refused_device(audit *self, const struct usage *usage,
                                 const struct usage_device *use)
{
    if (!use->identity || !use->answers.count || usage->lacks_calls || only_listed(usage, use))
        return NULL;
    g_autoptr(GPtrArray) answers = usage_last_answers(usage, use);
    struct trial trial = {self, usage, use, 0};
    uint32_t newest = ((const struct answer *)answers->pdata[0])->query;
    if (newest == CL_DEVICE_VENDOR || newest == CL_DEVICE_VENDOR_ID)
        offer_maker(&trial, answers);
    EACH_PTR(const struct answer, answer, answers)
        offer_for(&trial, answer);
    if (!usage->ran)
        offer_maker(&trial, answers);
    return list_answers(answers, hardware_phrase(use->identity));
}

static const char *judge_refused_platform(audit *self, const struct usage *usage,
                                          const struct platform *platform)
{
    const struct answers *kept = g_hash_table_lookup(usage->platform_answers, platform);
    if (!kept || !kept->count || kept->count >= LISTING_ANSWERS)
        return NULL;
    g_autoptr(GPtrArray) answers = answers_newest(kept, NULL);
    struct trial trial = {self, usage, NULL, 0};
    EACH_PTR(const struct answer, answer, answers)
        if (queries_pair(answer->query) && queries_pair(answer->query)->prefix && !answer->status)
            offer_versions(&trial, answer, queries_pair(answer->query));
    offer_maker(&trial, answers);
    return list_answers(answers, words_intern("the platform \"%s\"", platform->name));
}

void judge_refusal(audit *self, const struct usage *usage)
{
    guint known = self->sentences->len;
    /* Those that are no CPU come first, since they are what a user wants back. */
    for (int cpus = 0; cpus < 2; cpus++) {
        EACH_PTR(const struct usage_device, use, usage->devices) {
            if (self->sentences->len - known == MOST_DEVICES || !use->identity ||
                machine_device_is_cpu(use->identity) != cpus)
                continue;
            const char *sentence = judge_refused_device(self, usage, use);
            if (sentence)
                words_add(self->sentences, sentence);
        }
    }
    if (self->sentences->len > known || usage->refusals->len)
        return;
    EACH_FIRST(const struct platform, platform, usage->catalog->platforms,
               MIN(usage->catalog->platforms->len, MOST_DEVICES)) {
        const char *sentence = judge_refused_platform(self, usage, platform);
        if (sentence)
            words_add(self->sentences, sentence);
    }
}

/* Libraries ask for doubles only when they first need them. Any other answer that comes so late is
 * too weak a clue. */
void judge_late_refusal(audit *self, const struct usage *usage)
{
    const struct usage_device *use = usage->asked_last;
    const GPtrArray *builds = usage->catalog->builds;
    if (!use || !use->identity || !use->answers.count || !builds->len || usage->lacks_calls ||
        usage->stuck_in || usage_only_probed(usage) || (usage->ran && usage->process->complete))
        return;
    const struct answer *newest = &use->answers.at[use->answers.count - 1];
    const struct build *last = builds->pdata[builds->len - 1];
    if (last->start_ns > usage->asked_last_ns || !claim_of_doubles(newest))
        return;
    g_autoptr(GPtrArray) answers = g_ptr_array_new();
    g_ptr_array_add(answers, (void *)newest);
    words_add(self->sentences, list_answers(answers, hardware_phrase(use->identity)));
    offer_doubles(&(struct trial){self, usage, use, 0});
}
