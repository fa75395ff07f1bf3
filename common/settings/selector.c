#include "common/settings/selector.h"

#include "common/api/opencl.h"
#include "common/settings/values.h"

#include <string.h>

static const struct {
    const char *word;
    uint64_t bit;
} types[] = {
    {"gpu", CL_DEVICE_TYPE_GPU},
    {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
    {"cpu", CL_DEVICE_TYPE_CPU},
    {"custom", CL_DEVICE_TYPE_CUSTOM},
};

/* Not tolower(): the locale belongs to the traced program. */
static int fold(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Returns what follows `part` at the start of `text`, or NULL. */
static const char *after_part(const char *text, const char *part)
{
    while (*value_skip_blanks(part)) {
        if (value_skip_blanks(part) != part && value_skip_blanks(text) != text) {
            part = value_skip_blanks(part);
            text = value_skip_blanks(text);
        } else if (fold(*part++) != fold(*text++)) {
            return NULL;
        }
    }
    return text;
}

static bool has_part(const char *name, const char *part)
{
    for (; name && *name; name++)
        if (after_part(name, part))
            return true;
    return false;
}

static const char *after_index(const char *text, uint64_t *index)
{
    const char *rest = value_read_integer(text, index);
    return rest == text ? NULL : rest;
}

/* Returns what follows a type or an id, or NULL. Sets `matched` if it names the device. */
static const char *after_term(const char *text, const struct selector_device *device, bool *matched)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        const char *rest = after_part(text, types[i].word);
        if (rest) {
            *matched |= selector_type_word(device->type) == types[i].word;
            return rest;
        }
    }
    uint64_t platform, index;
    text = after_index(text, &platform);
    text = text && *text == '.' ? after_index(text + 1, &index) : NULL;
    if (text)
        *matched |= platform == device->platform_index && index == device->device_index;
    return text;
}

bool selector_matches(const char *selector, const struct selector_device *device)
{
    selector = value_skip_blanks(selector);
    if (!*selector)
        return false;
    bool matched = false;
    for (const char *rest = selector; (rest = after_term(rest, device, &matched));) {
        rest = value_skip_blanks(rest);
        if (*rest && *rest != ',')
            break;
        rest += strspn(rest, "," VALUE_BLANKS);
        if (!*rest)
            return matched;
    }
    return has_part(device->name, selector) || has_part(device->platform_name, selector);
}

bool selector_offers(const char *only, const char *hide, const struct selector_device *device)
{
    return (!only || selector_matches(only, device)) && !(hide && selector_matches(hide, device));
}

const char *selector_type_word(uint64_t type)
{
    size_t i = 0;
    while (i + 1 < sizeof types / sizeof *types && !(type & types[i].bit))
        i++;
    return types[i].word;
}
