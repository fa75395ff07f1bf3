/* The environment that every test starts from. */
#pragma once

void environment_reset(void);

/* `changes` is NULL or ends with NULL. "NAME=VALUE" sets a variable, and "NAME" removes it. */
char **environment_change(char **environment, const char *const *changes);
