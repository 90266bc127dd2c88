# RenderDoc captures for the tools. Nothing of RenderDoc is linked; without its header, --capture says what to install.
find_path(VKPOOL_RENDERDOC_INCLUDE_DIR renderdoc_app.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include renderdoc)

add_library(vkpool_capture STATIC "${CMAKE_CURRENT_LIST_DIR}/capture.c")
target_include_directories(vkpool_capture PUBLIC "${CMAKE_CURRENT_LIST_DIR}/..")
if(VKPOOL_RENDERDOC_INCLUDE_DIR AND UNIX)
    target_compile_definitions(vkpool_capture PRIVATE VKP_HAVE_RENDERDOC _POSIX_C_SOURCE=200809L)
    target_include_directories(vkpool_capture SYSTEM PRIVATE "${VKPOOL_RENDERDOC_INCLUDE_DIR}")
    target_link_libraries(vkpool_capture PRIVATE ${CMAKE_DL_LIBS})
else()
    message(STATUS "renderdoc_app.h was not found: the tools will refuse --capture")
endif()
