# Builds each shader once for every way of reaching its input and its output. For NAME.comp this defines
#
#     const vkp_shader vkp_shader_NAME[SOURCE_KINDS][SINK_KINDS];
#
# whose entries are null where no variant is built. The order of both lists is that of src/kernels/shaders.h.
set(vkp_sources buffer image layers)
set(vkp_defines_buffer)
set(vkp_defines_image SAMPLED_VIEW=texture2D SAMPLED_AXES=xy)
set(vkp_defines_layers SAMPLED_VIEW=texture2DArray SAMPLED_AXES=xyz)

set(vkp_sinks words narrow)
set(vkp_defines_words)
set(vkp_defines_narrow NARROW_STORAGE)
foreach(format rgba8 rgba16f r32f)
  list(APPEND vkp_sinks ${format} ${format}_layers)
  set(vkp_defines_${format} STORAGE_FORMAT=${format} STORAGE_VIEW=image2D STORAGE_AXES=xy)
  set(vkp_defines_${format}_layers STORAGE_FORMAT=${format} STORAGE_VIEW=image2DArray STORAGE_AXES=xyz)
endforeach()

set(vkp_shader_table "#include \"kernels/shaders.h\"\n")

# vkp_shader(<name> [FILE <name>] [DEFINES ...] [SOURCES ...] [SINKS ...]); a buffer, words and narrow unless stated.
function(vkp_shader name)
  cmake_parse_arguments(PARSE_ARGV 1 shader "" "FILE" "DEFINES;SOURCES;SINKS")
  foreach(default "FILE;${name}" "SOURCES;buffer" "SINKS;words;narrow")
    list(POP_FRONT default key)
    if(NOT shader_${key})
      set(shader_${key} ${default})
    endif()
  endforeach()
  foreach(source IN LISTS shader_SOURCES)
    foreach(sink IN LISTS shader_SINKS)
      set(symbol vkp_spirv_${name}_${source}_${sink})
      vkp_embed_shader(vkpool_shaders ${symbol} shaders/${shader_FILE}.comp INCLUDE_DIRS shaders/include src
                       DEFINES ${shader_DEFINES} ${vkp_defines_${source}} ${vkp_defines_${sink}})
      list(FIND vkp_sources ${source} row)
      list(FIND vkp_sinks ${sink} column)
      string(APPEND declarations "extern const uint32_t ${symbol}[];\nextern const size_t ${symbol}_bytes;\n")
      string(APPEND entries
             "    [${row}][${column}] = {\"${name} (${source} to ${sink})\", ${symbol}, &${symbol}_bytes},\n")
    endforeach()
  endforeach()
  set(vkp_shader_table
      "${vkp_shader_table}\n${declarations}const vkp_shader_variants vkp_shader_${name} = {\n${entries}};\n" PARENT_SCOPE)
endfunction()

vkp_shader(window_generic SOURCES ${vkp_sources} SINKS ${vkp_sinks})
vkp_shader(window_backward_generic)
vkp_shader(boxes SINKS words)
vkp_shader(roi_generic SOURCES ${vkp_sources})
vkp_shader(roi_generic_offsets FILE roi_generic DEFINES LEARNT_OFFSETS SOURCES ${vkp_sources})
vkp_shader(roi_backward_generic)
vkp_shader(unpool_claim SINKS words)
vkp_shader(unpool_gather)
vkp_shader(unpool_backward)

vkp_shader(window_blocks)
vkp_shader(window_backward_blocks)
vkp_shader(window_backward_planes)
vkp_shader(window_backward_spread)
vkp_shader(window_backward_strips)
vkp_shader(window_teams)
vkp_shader(window_planes)
vkp_shader(repack SINKS words)
vkp_shader(roi_bins)
vkp_shader(roi_bins_pyramid FILE roi_bins DEFINES PYRAMID)
vkp_shader(roi_planes)
vkp_shader(roi_backward_planes)
vkp_shader(roi_backward_tiles)
vkp_shader(roi_backward_repack SINKS words)
vkp_shader(roi_old_planes)
vkp_shader(roi_old_tiles)

file(CONFIGURE OUTPUT shader_table.c CONTENT "${vkp_shader_table}" @ONLY)
target_sources(vkpool_shaders PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/shader_table.c")
target_include_directories(vkpool_shaders PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
