# Builds <project>_static and <project>_shared from the given files and the shared host, against the installed package.
find_package(vkpool 2.0 REQUIRED)

function(add_consumers)
  cmake_parse_arguments(PARSE_ARGV 0 consumer "" "" "SOURCES;LIBRARIES")
  set(host "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  foreach(kind static shared)
    add_executable(${PROJECT_NAME}_${kind} ${consumer_SOURCES} "${host}/host.c" "${host}/problem.c")
    target_link_libraries(${PROJECT_NAME}_${kind} PRIVATE vkpool::${kind} ${consumer_LIBRARIES})
  endforeach()
endfunction()
