# vkp_embed_shader(<target> <symbol> <source> [DEFINES <name>[=<value>]...] [INCLUDE_DIRS <folder>...])
#
# Compiles a GLSL file, whose extension names its stage, checks the SPIR-V, and adds to <target> a file that defines
#
#     const uint32_t <symbol>[];
#     const size_t <symbol>_bytes;
#
# Call it in the directory that made <target>. Relative paths start from that directory.
function(vkp_embed_shader target symbol source)
  cmake_parse_arguments(PARSE_ARGV 3 shader "" "" "DEFINES;INCLUDE_DIRS")
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  list(TRANSFORM shader_DEFINES PREPEND -D OUTPUT_VARIABLE flags)
  foreach(folder IN LISTS shader_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags "-I${folder}")
  endforeach()
  if(VKP_DEBUG_SHADERS)
    list(APPEND flags -g -DDEBUG_SHADER)
  else()
    list(APPEND flags -g0) # Names would be a sixth of the library.
  endif()

  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/spirv")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/spirv/${symbol}")
  set(converter "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/spirv_to_c.cmake")
  add_custom_command(
    OUTPUT "${stem}.spv" "${stem}.c"
    COMMAND "${VKP_GLSLANG}" --quiet --target-env vulkan1.1 ${flags} --depfile "${stem}.d" -o "${stem}.spv" "${source}"
    COMMAND "${VKP_SPIRV_VAL}" --target-env vulkan1.1 "${stem}.spv"
    COMMAND "${CMAKE_COMMAND}" "-DSYMBOL=${symbol}" "-DSTEM=${stem}" -P "${converter}"
    DEPENDS "${source}" "${converter}"
    DEPFILE "${stem}.d"
    COMMENT "Compiling shader ${symbol}"
    VERBATIM)
  target_sources(${target} PRIVATE "${stem}.c")
endfunction()
