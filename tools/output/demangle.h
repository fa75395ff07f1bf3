/* C++ names as people read them. Kernels of SYCL and HIP have mangled ones, which stay as they are
 * in the models, in data formats and in what users type. */
#pragma once

#include <stdbool.h>

const char *demangle_mangled(const char *name);

/* A kernel's name with its parameters, interned; or `name` itself if it is not mangled. */
static inline const char *demangle(const char *name)
{
    return name[0] == '_' && name[1] == 'Z' ? demangle_mangled(name) : name;
}

/* A function's name without its parameters, interned. */
const char *demangle_function(const char *name);

/* Takes over a string, and returns it or a new one with its mangled words replaced. Those in a
 * path, or in a selector such as NAME=8 or NAME:3, stay. The result is as safe as the text was. */
char *demangle_words(char *text);
