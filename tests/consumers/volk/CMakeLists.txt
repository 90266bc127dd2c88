cmake_minimum_required(VERSION 3.21)
project(volk C)

find_path(VOLK_DIR volk.c HINTS ENV VULKAN_SDK PATH_SUFFIXES include/volk REQUIRED)
include_directories("${VOLK_DIR}")
add_compile_definitions(HOST_USES_VOLK)
include(../host/host.cmake)
add_consumers(SOURCES main.c "${VOLK_DIR}/volk.c" LIBRARIES ${CMAKE_DL_LIBS})
