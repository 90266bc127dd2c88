# Links sanitizer_hooks.c into every program of a sanitized build.
if(VKP_SANITIZE)
  add_library(vkpool_sanitizer_hooks INTERFACE)
  target_sources(vkpool_sanitizer_hooks INTERFACE
                 "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${CMAKE_CURRENT_LIST_DIR}/sanitizer_hooks.c>")
  if(CMAKE_C_COMPILER_ID MATCHES Clang)
    # The drivers and the layer are C++.
    target_link_libraries(vkpool_sanitizer_hooks INTERFACE -fsanitize-link-c++-runtime stdc++)
  endif()
  link_libraries(vkpool_sanitizer_hooks)
endif()
