/* How the drivers that get special treatment are known, to the library and the tool alike. */
#pragma once

/* Their answers to CL_PLATFORM_NAME. */
#define VENDORS_NVIDIA "NVIDIA CUDA"
#define VENDORS_POCL "Portable Computing Language"

/* Their numbers on the PCI bus, which are also their answers to CL_DEVICE_VENDOR_ID. */
enum { VENDORS_NVIDIA_ID = 0x10de, VENDORS_AMD_ID = 0x1002, VENDORS_INTEL_ID = 0x8086 };

/* NVIDIA's status once a kernel has crashed, after which nothing in the context runs. */
enum { VENDORS_NVIDIA_FAULT = -9999 };
