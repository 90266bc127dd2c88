foreach(subject windows boxes backward images selection)
  vkp_add_test(reference_${subject} SOURCES test_${subject}.c LIBRARIES vkpool_fixture)
endforeach()
