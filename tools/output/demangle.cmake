# libiberty's demangler is plain C. libstdc++'s would keep out drivers that bring a newer one.
find_library(IBERTY_LIBRARY iberty REQUIRED)
target_link_libraries(ocltrace_tool PUBLIC ${IBERTY_LIBRARY})
