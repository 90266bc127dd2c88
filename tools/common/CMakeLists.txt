include(capture.cmake)

find_path(VKP_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb CMAKE_FIND_ROOT_PATH_BOTH)
vkp_require(VKP_STB_INCLUDE_DIR "stb for its tools, unless VKP_BUILD_TOOLS is OFF" libstb-dev)

# Compiles an stb header's implementation into `target`, so that the tools need no library of stb's at run time. The
# code is not ours, so it gets no warnings and no check for undefined behaviour.
function(vkp_add_stb target name preamble)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.c")
  string(TOUPPER ${name} macro)
  file(CONFIGURE OUTPUT "${source}" CONTENT "${preamble}\n#define ${macro}_IMPLEMENTATION\n#include <${name}.h>\n")
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "-w;-fwrapv;-fno-sanitize=undefined")
  target_sources(${target} PRIVATE "${source}")
  target_include_directories(${target} SYSTEM PRIVATE "${VKP_STB_INCLUDE_DIR}")
endfunction()

add_library(vkpool_tools STATIC failure.c files.c outputs.c png.c system.c)
vkp_add_stb(vkpool_tools stb_image_write "#define STBI_WRITE_NO_STDIO")
target_include_directories(vkpool_tools PUBLIC .. "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(vkpool_tools PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_link_libraries(vkpool_tools PUBLIC ${vkp_system_libraries})
