# The package as a wheel lays it out. It needs only NumPy; the tests that need ONNX or PyTorch are jobs of .ci/run.
if(VKP_SANITIZE) # Python cannot load a sanitized library.
  return()
endif()

set(package "${CMAKE_CURRENT_BINARY_DIR}/vkpool")
add_custom_target(
  python_package ALL
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${PROJECT_SOURCE_DIR}/tools/python/vkpool" "${package}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:vkpool_shared> "${package}/libvkpool.so"
  VERBATIM)

# Debian installs NumPy for its own interpreter.
find_program(VKP_NUMPY_PYTHON python3 HINTS /usr/bin REQUIRED)
vkp_add_command_test(python COMMAND "${VKP_NUMPY_PYTHON}" -B -m unittest test_run LABELS device
                     ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}:${CMAKE_CURRENT_SOURCE_DIR}")
