/* How the drivers that get special treatment are known, to the library and the tool alike. */
#pragma once

/* Their answers to CL_PLATFORM_NAME. */
#define VENDORS_NVIDIA "NVIDIA CUDA"
#define VENDORS_POCL "Portable Computing Language"

/* NVIDIA's status once a kernel has crashed, after which nothing in the context runs. */
enum { VENDORS_NVIDIA_FAULT = -9999 };
