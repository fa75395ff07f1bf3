tool_embeds(html_style ${CMAKE_CURRENT_LIST_DIR}/assets/page.css)
foreach(script page view draw timeline)
  tool_embeds(html_${script}_script ${CMAKE_CURRENT_LIST_DIR}/assets/${script}.js)
endforeach()
