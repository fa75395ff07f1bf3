/* Putting the scripted driver in PoCL's place. tests/fake_icd/README.md gives the language. */
#pragma once

/* Every program that the test runs from now on sees only the script's drivers. "" gives one GPU
 * with every extension. Returns the directory that holds, for each `driver NAME` ("icd" if there is
 * none), NAME.icd and libfake_NAME.so.
 *
 * ocl-icd lists platforms with more GPUs first, then those with more CPUs. To get the script's
 * order, give one driver all the platforms and set OCL_ICD_PLATFORM_SORT=none. */
const char *use_fake_driver(const char *script);

/* The same for tests/fake_icd/machines/NAME.txt. */
const char *use_fake_machine(const char *name);

/* The same for machines/nvidia.txt, with more lines for its device. */
void use_fake_nvidia(const char *more);

/* A real driver in PoCL's place: Mesa's, on the processor. */
void use_rusticl(void);

/* For a script with the line `log calls`: how many of the calls and steps in that file match. */
int fake_calls(const char *pattern);
