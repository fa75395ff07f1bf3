tool_requires(libdw)
tool_requires(libelf)
