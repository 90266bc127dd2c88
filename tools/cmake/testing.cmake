# Adds the folders under tests/, and the functions that they use.
find_path(VKP_CMOCKA_INCLUDE_DIR cmocka.h)
find_library(VKP_CMOCKA_LIBRARY cmocka)
if(NOT VKP_CMOCKA_INCLUDE_DIR OR NOT VKP_CMOCKA_LIBRARY)
  message(STATUS "The tests will not be built: they need cmocka (on Debian: libcmocka-dev)")
  return()
endif()
enable_testing()

# The static library, with the headers under src/, tests/ and tools/, and cmocka.
add_library(vkpool_testing INTERFACE)
target_include_directories(vkpool_testing INTERFACE ${vkp_private_includes} "${PROJECT_SOURCE_DIR}/tests"
                                                    "${PROJECT_SOURCE_DIR}/tools")
target_include_directories(vkpool_testing SYSTEM INTERFACE "${VKP_CMOCKA_INCLUDE_DIR}" "${vkp_volk_includes}")
target_compile_definitions(vkpool_testing INTERFACE _POSIX_C_SOURCE=200809L)
target_link_libraries(vkpool_testing INTERFACE vkpool::static "${VKP_CMOCKA_LIBRARY}" ${vkp_system_libraries})

# vkp_add_command_test(<name> COMMAND <command>... [DEVICES] [LABELS <label>...] [ENVIRONMENT <name>=<value>...])
#
# Registers a test. With DEVICES it is registered as <name>.swiftshader and <name>.lavapipe, with the label `device`.
# Each gets its device's name in the variable VKP_TEST_DEVICE, and in place of @DEVICE@ in the command.
function(vkp_add_command_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "DEVICES" "" "COMMAND;LABELS;ENVIRONMENT")
  if(test_DEVICES)
    foreach(device swiftshader lavapipe)
      string(REPLACE "@DEVICE@" ${device} command "${test_COMMAND}")
      # Newer layers see no hazard between dispatches without the second variable.
      vkp_add_command_test(${name}.${device} COMMAND ${command} LABELS device ${device} ${test_LABELS}
                           ENVIRONMENT VKP_TEST_DEVICE=${device}
                                       VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1 ${test_ENVIRONMENT})
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS "${test_LABELS}" ENVIRONMENT "${test_ENVIRONMENT}")
  endif()
endfunction()

# vkp_add_validated_test(<name> COMMAND <command>... [ENVIRONMENT <name>=<value>...])
#
# Registers a test of programs that do not ask for validation. The loader adds the layer, and any message fails it.
function(vkp_add_validated_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
  vkp_add_command_test(${name} COMMAND ${test_COMMAND} LABELS device
                       ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
                                   VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
                                   "CC=${CMAKE_C_COMPILER}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}" ${test_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance)")
endfunction()

# vkp_add_test(<name> SOURCES <file>... [LIBRARIES <library>...] [ARGUMENTS <argument>...] [DEVICES] [LABELS ...])
#
# Builds the cmocka program test_<name>, and registers it as above. The label `threads` marks a test for
# ThreadSanitizer's build.
function(vkp_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "DEVICES" "" "SOURCES;LIBRARIES;ARGUMENTS;LABELS")
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} vkpool_testing)
  if(test_DEVICES)
    set(devices DEVICES)
  endif()
  vkp_add_command_test(${name} ${devices} COMMAND test_${name} ${test_ARGUMENTS} LABELS ${test_LABELS})

  if("threads" IN_LIST test_LABELS)
    add_dependencies(threaded_tests test_${name})
  endif()
endfunction()

add_custom_target(threaded_tests)
vkp_add_folders(tests)
