# For tools/vendors/check.py.
add_executable(compile_plans compile_plans.c compiler.c)
target_link_libraries(compile_plans PRIVATE vkpool_commands vkpool_testing)

add_executable(planted_race planted_race.c)
target_link_libraries(planted_race PRIVATE vkpool_test_support)
vkp_embed_shader(planted_race vkp_racing_shader planted_race.comp)

find_path(VKP_DRM_INCLUDE_DIR i915_drm.h PATH_SUFFIXES libdrm)
if(VKP_DRM_INCLUDE_DIR)
  add_library(i915_shim MODULE i915_shim.c)
  target_include_directories(i915_shim SYSTEM PRIVATE "${VKP_DRM_INCLUDE_DIR}")
  set_target_properties(i915_shim PROPERTIES C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
