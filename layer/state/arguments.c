#include "state/arguments.h"

#include <stdlib.h>

struct arguments *arguments_new(size_t count)
{
    struct arguments *arguments = calloc(1, sizeof *arguments + count * sizeof *arguments->at);
    if (arguments)
        arguments->count = count;
    return arguments;
}

static void set_large(struct argument *argument, const void *bytes, size_t size)
{
    free(argument->large);
    argument->large = malloc(size);
    if (argument->large)
        memcpy(argument->large, bytes, size);
    argument->kind = argument->large ? ARGUMENT_VALUE : ARGUMENT_UNSET;
    argument->size = size;
    argument->is_plain = false;
}

struct arguments *arguments_copy(struct arguments *arguments)
{
    struct arguments *copy = arguments_new(arguments->count);
    mutex_lock(&arguments->lock);
    for (size_t i = 0; copy && i < copy->count; i++) {
        const struct argument *model = &arguments->at[i];
        if (arguments->stale & arguments_bit(i))
            continue;
        if (model->large)
            set_large(&copy->at[i], model->large, model->size);
        else
            copy->at[i] = *model;
    }
    mutex_unlock(&arguments->lock);
    return copy;
}

void arguments_free(struct arguments *arguments)
{
    for (size_t i = 0; arguments && i < arguments->count; i++)
        free(arguments->at[i].large);
    free(arguments);
}

bool arguments_make_stale(struct arguments *arguments)
{
    if (!arguments || arguments->count >= ARGUMENTS_BITS)
        return false;
    arguments->stale = arguments_bit(arguments->count) - 1;
    return true;
}

static bool may_be_address(uint64_t word)
{
    return word % sizeof(void *) == 0 && word >> 16 && !(word >> 56);
}

/* Nothing tells a handle from a number of its size, except that it names a live object. */
static void classify(struct argument *argument)
{
    const struct object *object =
        objects_find_noting(&argument->lookup, OBJECT_NONE, call_as_pointer(argument->word));
    enum object_kind kind = object ? object->kind : OBJECT_NONE;
    argument->kind = kind == OBJECT_MEMORY                                ? ARGUMENT_MEMORY
                     : kind == OBJECT_SAMPLER                             ? ARGUMENT_SAMPLER
                     : kind == OBJECT_QUEUE || kind == OBJECT_ACCELERATOR ? ARGUMENT_UNSUPPORTED
                                                                          : ARGUMENT_VALUE;
    /* It may be a new object at an old one's address, from an extension that we do not know. */
    argument->is_plain = object || !may_be_address(argument->word);
    argument->serial = object ? object->serial : argument->is_plain ? 0 : clock_ticks();
}

static void set_value(struct arguments *arguments, struct argument *argument, const void *bytes,
                      size_t size)
{
    if (UNLIKELY(size > sizeof argument->small)) {
        mutex_lock(&arguments->lock);
        set_large(argument, bytes, size);
        mutex_unlock(&arguments->lock);
        return;
    }
    argument->size = size;
    argument->kind = ARGUMENT_VALUE;
    argument->is_plain = true;
    if (size == sizeof argument->word) {
        memcpy(argument->small, bytes, sizeof argument->word);
        classify(argument);
    } else if (LIKELY(size == sizeof(uint32_t))) {
        memcpy(argument->small, bytes, sizeof(uint32_t));
    } else {
        memcpy(argument->small, bytes, size);
    }
}

void arguments_change(struct arguments *arguments, size_t index, const void *bytes, size_t size)
{
    struct argument *argument = &arguments->at[index];
    if (LIKELY(bytes))
        set_value(arguments, argument, bytes, size);
    else if (argument->large || (argument->kind == ARGUMENT_EMPTY && argument->size == size))
        return;
    else
        *argument = (struct argument){.kind = ARGUMENT_EMPTY, .size = size};
    arguments->changed |= arguments_bit(index);
}

void arguments_change_pointer(struct arguments *arguments, size_t index, enum call_id id,
                              uint64_t pointer)
{
    struct argument *argument = &arguments->at[index];
    argument->size = 0;
    argument->is_plain = false;
    argument->kind =
        id == CALL_clSetKernelArgDevicePointerEXT ? ARGUMENT_UNSUPPORTED : ARGUMENT_POINTER;
    argument->word = (uintptr_t)pointer;
    arguments->changed |= arguments_bit(index);
}

static bool update_large(struct argument *argument, struct arguments *model, size_t index)
{
    mutex_lock(&model->lock);
    const struct argument *wanted = &model->at[index];
    bool is_same = argument->kind == ARGUMENT_VALUE && argument->large && wanted->large &&
                   argument->size == wanted->size &&
                   memcmp(argument->large, wanted->large, wanted->size) == 0;
    if (!wanted->large)
        argument->kind = ARGUMENT_UNSET;
    else if (!is_same)
        set_large(argument, wanted->large, wanted->size);
    mutex_unlock(&model->lock);
    return !is_same;
}

bool arguments_update(struct arguments *arguments, struct arguments *model, size_t index)
{
    struct argument *own = &arguments->at[index];
    const struct argument *wanted = &model->at[index];
    if (UNLIKELY(wanted->large || own->large))
        return update_large(own, model, index);
    bool is_same = own->kind && own->kind == wanted->kind && own->size == wanted->size &&
                   own->serial == wanted->serial &&
                   memcmp(own->small, wanted->small, sizeof own->small) == 0;
    memcpy(own, wanted, offsetof(struct argument, large));
    return !is_same;
}

bool arguments_is_released(const struct argument *argument)
{
    if (argument->kind != ARGUMENT_MEMORY && argument->kind != ARGUMENT_SAMPLER)
        return false;
    if (objects_still_holds(&argument->lookup))
        return false;
    const struct object *object = objects_find(OBJECT_NONE, call_as_pointer(argument->word));
    return !object || object->serial != argument->serial;
}
