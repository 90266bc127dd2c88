set(CMAKE_BUILD_RPATH "$ORIGIN")
set(support LIBRARIES vkpool_test_support)

vkp_add_test(draws SOURCES test_draws.c ${support})
vkp_add_test(schedule SOURCES test_schedule.c footprint.c ${support})
vkp_add_test(choosers SOURCES test_choosers.c ${support})

foreach(name IN ITEMS bad_values bands blocks checks frames many_boxes operators pitfalls properties roi_gradients
                      selection size window_shapes)
  vkp_add_test(${name} SOURCES test_${name}.c ${support} DEVICES)
endforeach()

vkp_add_test(options SOURCES test_options.c ${support} DEVICES LABELS unsanitized)
vkp_add_test(kernels SOURCES test_kernels.c ${support} ARGUMENTS native DEVICES)
foreach(profile IN ITEMS large_gpu one_core minimum split tiny)
  vkp_add_command_test(kernels_${profile} COMMAND test_kernels ${profile} DEVICES)
endforeach()

# The layer instruments the shaders alike for any driver, and SwiftShader takes minutes to compile the larger ones.
vkp_add_command_test(kernels_assisted.lavapipe COMMAND test_kernels assisted LABELS device lavapipe unsanitized
                     ENVIRONMENT VKP_TEST_DEVICE=lavapipe)
vkp_add_command_test(kernels_assisted.swiftshader COMMAND test_kernels assisted LABELS device swiftshader unsanitized
                     ENVIRONMENT VKP_TEST_DEVICE=swiftshader VKP_TEST_KERNEL=generic)

# Not registered: it needs a GPU with 16 GB.
add_executable(test_huge test_huge.c)
target_link_libraries(test_huge PRIVATE vkpool_test_support)

add_executable(record_passes record_passes.c)
target_link_libraries(record_passes PRIVATE vkpool_commands vkpool_testing)
