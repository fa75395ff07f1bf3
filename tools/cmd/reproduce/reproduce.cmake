tool_embeds(reproduce_makefile ${CMAKE_CURRENT_LIST_DIR}/assets/Makefile.in)
tool_embeds(reproduce_support_header ${CMAKE_CURRENT_LIST_DIR}/assets/support.h.in)
tool_embeds(reproduce_support_source ${CMAKE_CURRENT_LIST_DIR}/assets/support.c.in)
tool_embeds(reproduce_check_source ${CMAKE_CURRENT_LIST_DIR}/assets/check.c.in)
