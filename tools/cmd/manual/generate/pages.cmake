# cmake -DTOOL=ocltrace -DDIRECTORY=manual -P pages.cmake
function(generate what file)
  execute_process(COMMAND ${TOOL} manual ${what} OUTPUT_FILE ${DIRECTORY}/${file}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${DIRECTORY})
file(MAKE_DIRECTORY ${DIRECTORY}/man1)
generate(bash ocltrace)
generate(zsh _ocltrace)
generate(man man1/ocltrace.1)
file(STRINGS ${DIRECTORY}/man1/ocltrace.1 references REGEX "^\\.BR ocltrace")
foreach(reference ${references})
  string(REGEX REPLACE ".*-([a-z]+) .*" "\\1" command "${reference}")
  generate(${command} man1/ocltrace-${command}.1)
endforeach()
