/* The language of the API table's rows, and the macros that take a row apart.
 *
 *   CALL(name, class, action, result, (type, name, meaning), ...)
 *
 * To expand the table, define CALL and include all.def, or one of its two parts. */
#pragma once

#include "common/api/opencl.h"

#include <stdbool.h>

/* clang-format off */

/* A meaning is: shape, style, group, role, element type, the argument that counts the elements,
 * a fixed count or a factor on that argument, and whether the driver writes it. */
#define VALUE_(style, group, role) SHAPE_VALUE, STYLE_##style, group, ROLE_##role, char, none, 0, false
#define IN_(shape, style, group, role, type, count, n) \
    SHAPE_##shape, STYLE_##style, group, ROLE_##role, type, count, n, false
#define OUT_(shape, style, group, role, type, count, n) \
    SHAPE_##shape, STYLE_##style, group, ROLE_##role, type, count, n, true

#define UINT                    VALUE_(UINT, none, NONE)
#define INT                     VALUE_(INT, none, NONE)
#define BOOL                    VALUE_(BOOL, none, NONE)
#define ENUM(group)             VALUE_(ENUM, group, NONE)
#define FLAGS(group)            VALUE_(FLAGS, group, NONE)
#define OBJECT(type)            VALUE_(OBJECT, type, NONE)
#define IMAGE                   VALUE_(OBJECT, image, IMAGE)
#define HOST                    VALUE_(HOST, none, NONE)
#define ADDRESS                 VALUE_(ADDRESS, none, NONE)
#define ALLOCATION(type)        VALUE_(ADDRESS, type, NONE)
#define FUNCTION                VALUE_(FUNCTION, none, NONE)

#define OBJECTS(type, count)    IN_(ARRAY, OBJECT, type, NONE, void *, count, 1)
#define ADDRESSES(count)        IN_(ARRAY, ADDRESS, none, NONE, void *, count, 1)
#define NUMBERS(type, count)    IN_(ARRAY, UINT, none, NONE, type, count, 1)
#define DATA(size)              IN_(ARRAY, DATA, none, NONE, char, size, 1)
#define KERNEL_ARG(size)        IN_(ARRAY, KERNEL_ARG, none, NONE, char, size, 1)
#define WORK_SIZES(role)        SHAPE_DIMENSIONS, STYLE_UINT, none, role, size_t, work_dim, 1, false
#define BUFFER_REGION           IN_(FIXED, UINT, none, NONE, size_t, none, 2)
#define TEXT                    IN_(TEXT, TEXT, none, NONE, char, none, 0)
#define TEXTS(count)            IN_(TEXTS, TEXT, none, NONE, void *, count, 1)
#define PROPERTIES(group, type) IN_(PROPERTIES, PROPERTIES, group, NONE, type, none, 0)
#define PARTITION(type)         IN_(PARTITION, PARTITION, device_partition_property, NONE, type, none, 0)

#define OUT_UINT(type)          OUT_(FIXED, UINT, none, NONE, type, none, 1)
#define OUT_ENUM(group)         OUT_(FIXED, ENUM, group, NONE, cl_uint, none, 1)
#define OUT_FLAGS(group)        OUT_(FIXED, FLAGS, group, NONE, cl_bitfield, none, 1)
#define OUT_OBJECT(type)        OUT_(FIXED, OBJECT, type, NONE, void *, none, 1)
#define OUT_ALL(type, count)    OUT_(ARRAY, OBJECT, type, NONE, void *, count, 1)
#define OUT_STATUSES(count)     OUT_(ARRAY, STATUS, none, NONE, cl_int, count, 1)
#define OUT_WORK_SIZES          OUT_(DIMENSIONS, UINT, none, NONE, size_t, work_dim, 1)

/* Count, then fill: an OUT_FILLED follows each of the others. */
#define OUT_OBJECTS(type, room) OUT_(FILLED, OBJECT, type, NONE, void *, room, 1)
#define OUT_UINTS(room)         OUT_(FILLED, UINT, none, NONE, cl_uint, room, 1)
#define OUT_FORMATS(room)       OUT_(FILLED, IMAGE_FORMAT, none, NONE, cl_uint, room, 2)
#define OUT_DATA(room)          OUT_(FILLED, DATA, none, NONE, char, room, 1)
#define OUT_ANSWER(room)        OUT_(FILLED, ANSWER, none, ANSWER, char, room, 1)
#define OUT_FILLED(type)        OUT_(FILLED_COUNT, UINT, none, NONE, type, none, 1)

/* A result is: whether there is a value, its type, and its meaning. */
#define RETURNS_STATUS  (VALUED, cl_int, OUT_(STATUS, STATUS, none, NONE, cl_int, none, 0))
#define RETURNS_NOTHING (VOID, void, OUT_(NOTHING, UINT, none, NONE, char, none, 0))
#define RETURNS(type, ...) (VALUED, type, __VA_ARGS__)

/* API_EACH(f, separator, call, arguments...) gives f(call, type, name, meaning...) for each. */
#define API_EACH(f, separator, call, ...) \
    API_PASTE(API_EACH_, API_COUNT(__VA_ARGS__))(f, separator, call, __VA_ARGS__)
#define API_COMMA() ,
#define API_NOTHING()
#define API_COUNT(...) API_COUNT_(__VA_OPT__(__VA_ARGS__,) 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define API_COUNT_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define API_PASTE(a, b) API_PASTE_(a, b)
#define API_PASTE_(a, b) a##b
#define API_OPEN(...) __VA_ARGS__
#define API_APPLY(f, ...) f(__VA_ARGS__)
#define API_EACH_0(f, s, c, ...)
#define API_EACH_1(f, s, c, a) API_APPLY(f, c, API_OPEN a)
#define API_EACH_2(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_1(f, s, c, __VA_ARGS__)
#define API_EACH_3(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_2(f, s, c, __VA_ARGS__)
#define API_EACH_4(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_3(f, s, c, __VA_ARGS__)
#define API_EACH_5(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_4(f, s, c, __VA_ARGS__)
#define API_EACH_6(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_5(f, s, c, __VA_ARGS__)
#define API_EACH_7(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_6(f, s, c, __VA_ARGS__)
#define API_EACH_8(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_7(f, s, c, __VA_ARGS__)
#define API_EACH_9(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_8(f, s, c, __VA_ARGS__)
#define API_EACH_10(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_9(f, s, c, __VA_ARGS__)
#define API_EACH_11(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_10(f, s, c, __VA_ARGS__)
#define API_EACH_12(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_11(f, s, c, __VA_ARGS__)
#define API_EACH_13(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_12(f, s, c, __VA_ARGS__)
#define API_EACH_14(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_13(f, s, c, __VA_ARGS__)
#define API_EACH_15(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_14(f, s, c, __VA_ARGS__)
#define API_EACH_16(f, s, c, a, ...) API_EACH_1(f, s, c, a) s() API_EACH_15(f, s, c, __VA_ARGS__)

/* A row's C signature. */
#define API_RESULT_TYPE(result) API_APPLY(API_RESULT_TYPE_, API_OPEN result)
#define API_RESULT_TYPE_(valued, type, ...) type
#define API_PARAMETER(call, type, name, ...) type name
#define API_ARGUMENT(call, type, name, ...) name
#define API_PARAMETERS(...) API_FIRST(__VA_OPT__(,) void) API_EACH(API_PARAMETER, API_COMMA, , __VA_ARGS__)
#define API_FIRST(...) API_FIRST_(__VA_ARGS__,)
#define API_FIRST_(first, ...) first
#define API_ARGUMENTS(...) API_EACH(API_ARGUMENT, API_COMMA, , __VA_ARGS__)
/* `return`, unless the result is void. */
#define API_RETURN(result) API_APPLY(API_RETURN_, API_OPEN result)
#define API_RETURN_(valued, ...) API_RETURN_##valued
#define API_RETURN_VALUED return
#define API_RETURN_VOID

/* clang-format on */
