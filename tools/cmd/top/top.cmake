tool_requires(ncursesw)
