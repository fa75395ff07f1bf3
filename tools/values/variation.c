#include "values/variation.h"

#include "trace/containers.h"
#include "values/compare.h"

static size_t count_shared(GArray *left, GArray *right)
{
    g_array_sort(left, order_numbers);
    g_array_sort(right, order_numbers);
    const uint64_t *a = (void *)left->data, *b = (void *)right->data;
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < left->len && j < right->len;) {
        uint64_t least = MIN(a[i], b[j]);
        shared += a[i] == b[j];
        i += a[i] == least;
        j += b[j] == least;
    }
    return shared;
}

static uint64_t last_of(const GArray *numbers)
{
    return g_array_index(numbers, uint64_t, numbers->len - 1);
}

static enum variation order_of(const struct element_type *type, const char *a, const char *b,
                               size_t size, uint64_t places)
{
    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) right = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t at = 0; at + type->size <= size && left->len < G_MAXINT / 8; at += type->size) {
        uint64_t one = elements_bits(type, a + at), other = elements_bits(type, b + at);
        if (one != other) {
            g_array_append_val(left, one);
            g_array_append_val(right, other);
        }
    }
    if (left->len < 2)
        return VARIATION_VALUES;
    size_t shared = count_shared(left, right);
    if (shared == left->len)
        return VARIATION_ORDER;
    bool are_places = !elements_are_real(type) && MAX(last_of(left), last_of(right)) < places;
    return are_places || shared >= (left->len + 3) / 4 ? VARIATION_PARTLY_ORDER : VARIATION_VALUES;
}

enum variation variation_of(const struct element_type *type, const void *a, const void *b,
                            size_t size, uint64_t places)
{
    if (memcmp(a, b, size) == 0)
        return VARIATION_NONE;
    if (elements_are_real(type)) {
        struct tolerance rounding = comparison_rounding(type, 0, a, size);
        struct comparison comparison = {type, .tolerance = &rounding};
        comparison_add(&comparison, a, b, 0, size);
        if (!comparison.wrong)
            return VARIATION_ROUNDING;
    }
    return order_of(type, a, b, size, places);
}
