# The parts that need no device, which the tests link too.
add_library(detector_scene STATIC boxes_csv.c destinations.c faces/room.c options.c photo.c picture.c scene.c score.c)
target_include_directories(detector_scene PUBLIC .)
target_link_libraries(detector_scene PUBLIC vkpool_tools ${vkp_system_libraries})

# The example has a volk of its own, as many renderers do.
add_library(detector_volk STATIC "${VKP_VOLK_DIR}/volk.c")
target_include_directories(detector_volk SYSTEM PUBLIC "${vkp_volk_includes}" "${vkp_vulkan_includes}")
target_compile_definitions(detector_volk PUBLIC VK_NO_PROTOTYPES)
target_compile_options(detector_volk PRIVATE -w)
set_target_properties(detector_volk PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(
  vkpool-detector
  check.c commands.c compute.c frames.c gpu.c main.c operation.c quad.c recording.c renderer.c resources.c show.c
  sprites.c stages.c upload.c shapes/shapes.c
  faces/faces.c faces/layers.c faces/network.c faces/pyramid.c faces/refiner.c faces/suppression.c faces/weights.c)
target_link_libraries(vkpool-detector PRIVATE detector_scene detector_volk vkpool_capture vkpool_formats vkpool::static)

file(GLOB shaders CONFIGURE_DEPENDS */*.vert */*.frag */*.comp)
foreach(shader IN LISTS shaders)
  cmake_path(GET shader FILENAME name)
  string(REPLACE . _ symbol ${name})
  vkp_embed_shader(vkpool-detector ${symbol} "${shader}")
endforeach()

if(VKP_INSTALL)
  install(TARGETS vkpool-detector)
endif()
