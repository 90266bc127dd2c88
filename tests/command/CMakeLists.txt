find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Each module drives the built command. Without DEVICES it pools on the reference, whatever the caller has exported.
function(add_command_module name tests)
  set(environment "VKP_COMMAND=$<TARGET_FILE:vkpool_command>" "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT "DEVICES" IN_LIST ARGN)
    list(APPEND environment VKP_TEST_DEVICE=reference)
  endif()
  vkp_add_command_test(command_${name} ${ARGN} COMMAND Python3::Interpreter -B -m unittest test_${tests}
                       ENVIRONMENT ${environment})
endfunction()

foreach(module usage arrays boxes candidates cfg outputs cases bounds keys tables batch_axis)
  add_command_module(${module} ${module})
endforeach()
add_command_module(vectors.reference on_devices)
add_command_module(vectors on_devices DEVICES)
add_command_module(bench bench.Results DEVICES)
add_command_module(bench_rows bench.Rows)

vkp_add_test(command_bench_check SOURCES test_bench_check.c LIBRARIES vkpool_commands)
vkp_add_test(command_floor DEVICES SOURCES test_floor.c LIBRARIES vkpool_commands)
vkp_add_test(command_stopwatch DEVICES SOURCES test_stopwatch.c LIBRARIES vkpool_test_support vkpool_stopwatch)
target_compile_definitions(test_command_stopwatch PRIVATE "LAYER_FOLDER=\"$<TARGET_FILE_DIR:vkpool_stopwatch>\"")
vkp_add_test(command_stored_table SOURCES test_stored_table.c LIBRARIES vkpool_commands)
target_compile_definitions(test_command_stored_table
                           PRIVATE "STORED_TABLE=\"${CMAKE_CURRENT_SOURCE_DIR}/version1/workloads.tsv\"")
