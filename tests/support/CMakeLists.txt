add_library(vkpool_test_runner OBJECT testing.c)
target_link_libraries(vkpool_test_runner PUBLIC vkpool_testing)

add_library(vkpool_test_support STATIC
  block.c copier.c sketch.c sketch_rois.c sketch_selections.c sketch_windows.c draw.c expectation.c fill.c fill_boxes.c
  fill_candidates.c trial.c rig.c rng.c $<TARGET_OBJECTS:vkpool_test_runner> "${VKP_VOLK_DIR}/volk.c")
set_source_files_properties("${VKP_VOLK_DIR}/volk.c" PROPERTIES COMPILE_OPTIONS -w)
target_link_libraries(vkpool_test_support PUBLIC vkpool_testing)
vkp_embed_shader(vkpool_test_support vkp_copier_shader copier.comp)

# With cmocka beside them and $ORIGIN in their search path, the programs in bin/ can be carried to a
# machine that has only a Vulkan driver.
file(GLOB cmocka_runtime "${VKP_CMOCKA_LIBRARY}.*")
if(cmocka_runtime AND CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  file(COPY ${cmocka_runtime} DESTINATION "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endif()
