# The parts that need no device, which the tests link too.
add_library(detector_scene STATIC options.c picture.c scene.c score.c)
target_link_libraries(detector_scene PUBLIC vkpool_tools ${vkp_system_libraries})

# The example has a volk of its own, as many renderers do.
add_library(detector_volk STATIC "${VKP_VOLK_DIR}/volk.c")
target_include_directories(detector_volk SYSTEM PUBLIC "${vkp_volk_includes}" "${vkp_vulkan_includes}")
target_compile_definitions(detector_volk PUBLIC VK_NO_PROTOTYPES)
target_compile_options(detector_volk PRIVATE -w)
set_target_properties(detector_volk PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(vkpool-detector check.c detector.c frames.c glue.c gpu.c main.c renderer.c resources.c stages.c)
target_link_libraries(vkpool-detector PRIVATE detector_scene detector_volk vkpool_capture vkpool::static)

foreach(shader sprite.vert backdrop.frag object.frag score_cells.comp grow_boxes.comp classify.comp)
  string(REPLACE . _ symbol ${shader})
  vkp_embed_shader(vkpool-detector ${symbol} shaders/${shader})
endforeach()

if(VKP_INSTALL)
  install(TARGETS vkpool-detector)
endif()
