# Operators and values written as text, for the tests that need no device.
add_library(vkpool_fixture STATIC fixture.c)
target_link_libraries(vkpool_fixture PUBLIC vkpool_testing)

foreach(subject tensor op memory numbers)
  vkp_add_test(core_${subject} SOURCES test_${subject}.c LIBRARIES vkpool_fixture)
endforeach()
