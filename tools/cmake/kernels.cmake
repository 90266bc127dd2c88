# Turns src/kernels/list.cmake into SPIR-V, and into these files under generated/:
#
#     kernels/list.h, list.c    vkp_kernel_NAME and vkp_shader_NAME, and the table vkp_kernels
#     constants/NAME.h          the id of each constant that a shader declares, as K_CONSTANT, for C and GLSL alike
#
# The constants of shaders/include/ come first (constants/shared.h), then those of a family's includes
# (constants/FAMILY.h), and then a shader's own, in NAME.comp and in the folder NAME/ beside it.
set(generated "${PROJECT_BINARY_DIR}/generated")
set(shader_root "${PROJECT_SOURCE_DIR}/shaders")

# Numbers the constants in the files that match ARGN, after those of `parent`. The property `name` gets the next id.
function(vkp_number_constants name parent)
  set(id 1) # Id 0 is the group's size.
  set(text "#ifndef CONSTANTS_OF_${name}\n#define CONSTANTS_OF_${name}\n")
  if(parent)
    get_property(id GLOBAL PROPERTY vkp_next_id_${parent})
    string(APPEND text "#include \"constants/${parent}.h\"\n")
  else()
    string(APPEND text "#include \"shaders/include/interface.h\"\n")
  endif()
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(declarations "")
  foreach(file IN LISTS files)
    file(READ "${file}" source)
    string(REGEX MATCHALL "\n(OPTION|SIZE)4?\\([A-Z_0-9]+" found "${source}")
    list(APPEND declarations ${found})
  endforeach()
  # Sorting puts the vectors of sizes first, so that each is one element of the uniform block.
  list(SORT declarations ORDER DESCENDING)
  math(EXPR id "(${id} + 3) / 4 * 4")
  foreach(declaration IN LISTS declarations)
    string(REGEX MATCH "(OPTION|SIZE)(4?)\\((.*)" declaration "${declaration}")
    string(APPEND text "#define K_${CMAKE_MATCH_3} (${id} | CONSTANT_IS_${CMAKE_MATCH_1})\n")
    if(CMAKE_MATCH_2)
      math(EXPR id "${id} + 4")
    else()
      math(EXPR id "${id} + 1")
    endif()
  endforeach()
  string(APPEND text "#if ${id} > PASS_CONSTANTS\n#error Raise PASS_CONSTANTS.\n#endif\n#endif\n")
  file(CONFIGURE OUTPUT "${generated}/constants/${name}.h" CONTENT "${text}" @ONLY)
  set_property(GLOBAL PROPERTY vkp_next_id_${name} ${id})
endfunction()

# vkp_shader(<family>/<name> [WITH <macro>] [SOURCES buffer|image...] [SINKS buffer|image...])
#
# Builds shaders/<family>/<name>.comp once for each way of reaching its input and its output: from a buffer to a
# buffer, unless stated. WITH defines a macro, and adds its name to the shader's.
function(vkp_shader path)
  cmake_parse_arguments(PARSE_ARGV 1 shader "" "WITH" "SOURCES;SINKS")
  cmake_path(GET path PARENT_PATH family)
  cmake_path(GET path FILENAME name)
  vkp_number_constants(${name} ${family} "${shader_root}/${path}.comp" "${shader_root}/${path}/*.glsl")
  if(shader_WITH)
    string(TOLOWER ${name}_${shader_WITH} name)
  endif()
  if(NOT shader_SOURCES)
    set(shader_SOURCES buffer)
  endif()
  if(NOT shader_SINKS)
    set(shader_SINKS buffer)
  endif()
  foreach(source IN LISTS shader_SOURCES)
    foreach(sink IN LISTS shader_SINKS)
      set(symbol vkp_spirv_${name}_${source}_${sink})
      string(TOUPPER "FROM_${source};TO_${sink}" macros)
      if(VKP_SHADERS_FROM)
        target_sources(vkpool_shaders PRIVATE "${VKP_SHADERS_FROM}/spirv/${symbol}.c")
      else()
        vkp_embed_shader(vkpool_shaders ${symbol} "${shader_root}/${path}.comp" DEFINES ${shader_WITH} ${macros}
                         INCLUDE_DIRS "${shader_root}/include" "${shader_root}" ${vkp_private_includes})
      endif()
      string(TOUPPER "[SOURCE_${source}][SINK_${sink}]" place)
      string(APPEND definitions "extern const uint32_t ${symbol}[];\nextern const size_t ${symbol}_bytes;\n")
      string(APPEND entries "    ${place} = {\"${name} (${source} to ${sink})\", ${symbol}, &${symbol}_bytes},\n")
    endforeach()
  endforeach()
  set_property(GLOBAL APPEND_STRING PROPERTY vkp_declarations "extern const vkp_shader_variants vkp_shader_${name};\n")
  set_property(GLOBAL APPEND_STRING PROPERTY vkp_definitions
               "${definitions}const vkp_shader_variants vkp_shader_${name} = {\n${entries}};\n")
endfunction()

# vkp_kernel(<family>/<name> [<options of vkp_shader>...])
#
# Lists the kernel that src/kernels/<family>/<name>.c defines, and builds the shader of that name.
function(vkp_kernel path)
  cmake_path(GET path FILENAME name)
  set_property(GLOBAL APPEND_STRING PROPERTY vkp_declarations "extern const vkp_kernel vkp_kernel_${name};\n")
  set_property(GLOBAL APPEND_STRING PROPERTY vkp_kernel_table "&vkp_kernel_${name}, ")
  vkp_shader(${path} ${ARGN})
endfunction()

# vkp_choosers(<name>...) declares vkp_<name>_chooser.
function(vkp_choosers)
  foreach(name IN LISTS ARGN)
    set_property(GLOBAL APPEND_STRING PROPERTY vkp_declarations "extern const vkp_chooser vkp_${name}_chooser;\n")
  endforeach()
endfunction()

vkp_number_constants(shared "" "${shader_root}/include/*.glsl")
file(GLOB families RELATIVE "${shader_root}" "${shader_root}/*")
list(REMOVE_ITEM families include)
foreach(family IN LISTS families)
  vkp_number_constants(${family} shared "${shader_root}/${family}/*.glsl")
endforeach()
include("${PROJECT_SOURCE_DIR}/src/kernels/list.cmake")

get_property(declarations GLOBAL PROPERTY vkp_declarations)
get_property(definitions GLOBAL PROPERTY vkp_definitions)
get_property(table GLOBAL PROPERTY vkp_kernel_table)
file(CONFIGURE OUTPUT "${generated}/kernels/list.h" @ONLY CONTENT [[
#pragma once
#include "passes/job.h"
@declarations@extern const vkp_kernel *const vkp_kernels[]; /* It ends in null. */
]])
file(CONFIGURE OUTPUT "${generated}/kernels/list.c" @ONLY CONTENT [[
#include "kernels/list.h"
@definitions@const vkp_kernel *const vkp_kernels[] = {@table@NULL};
]])
target_sources(vkpool_shaders PRIVATE "${generated}/kernels/list.c")
target_include_directories(vkpool_shaders PRIVATE "${PROJECT_SOURCE_DIR}/include" ${vkp_private_includes})
