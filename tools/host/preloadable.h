/* Paths that LD_PRELOAD and OPENCL_LAYERS can hold. */
#pragma once

/* A copy of this absolute path, or else one that leads through a lasting link to its directory.
 * NULL if no such link can be made. */
char *preloadable_path(const char *path);
