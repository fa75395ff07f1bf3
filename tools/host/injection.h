/* The variables that bring the library into a program. */
#pragma once

/* Adds `library` to LD_PRELOAD and OPENCL_LAYERS, keeping what else they hold. Like
 * g_environ_setenv(), it takes over the environment and returns the new one. */
char **injection_add(char **environment, const char *library);
