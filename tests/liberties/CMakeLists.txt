# The vectors on a lavapipe that computes as loosely as a GPU may. The sanitizers would see nothing new.
if(VKP_SANITIZE)
  return()
endif()
find_package(Vulkan REQUIRED)
find_file(VKP_LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d)

add_library(vkpool_liberties MODULE loader.c rewrite.c)
set_target_properties(vkpool_liberties PROPERTIES OUTPUT_NAME vulkan SUFFIX .so.1)
target_include_directories(vkpool_liberties PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_compile_definitions(vkpool_liberties PRIVATE "REAL_LOADER=\"${Vulkan_LIBRARY}\"")
target_link_libraries(vkpool_liberties PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

add_executable(test_liberties test_liberties.c)
target_link_libraries(test_liberties PRIVATE vkpool_test_support)
vkp_embed_shader(test_liberties vkp_probe_shader probe.comp)

set(labels LABELS device lavapipe liberties)
set(stand_in "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:vkpool_liberties>" "VK_DRIVER_FILES=${VKP_LAVAPIPE_MANIFEST}")
vkp_add_command_test(liberties.effect COMMAND test_liberties ${labels} ENVIRONMENT ${stand_in})
foreach(way high low)
  set(taken ${way}-division,flushed-halves)
  vkp_add_command_test(liberties.${way} COMMAND vkpool_command conform "${PROJECT_SOURCE_DIR}/tests/vectors" --device ${taken}
                       ${labels} ENVIRONMENT ${stand_in} VKP_LIBERTIES=${taken})
endforeach()
# In turn, the second finds the shaders that have no division in lavapipe's cache.
set_tests_properties(liberties.high liberties.low PROPERTIES RESOURCE_LOCK liberties)
