# What the library and the tool share. It needs only libc.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(ocltrace_common STATIC ${sources})
target_compile_definitions(ocltrace_common PUBLIC OCLTRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(ocltrace_common PRIVATE $<BUILD_INTERFACE:strict_warnings>)
set_target_properties(ocltrace_common PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                 C_VISIBILITY_PRESET hidden)
