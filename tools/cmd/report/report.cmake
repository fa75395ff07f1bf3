set(assets ${CMAKE_CURRENT_LIST_DIR}/assets)
tool_embeds(html_style ${assets}/page.css ${assets}/timeline.css)

# Each script uses only those before it.
set(scripts page tables data view words relations state labels draw moves panel pointer keys
            listings links search)
list(TRANSFORM scripts REPLACE ".+" "${assets}/\\0.js")
tool_embeds(html_script ${scripts})
