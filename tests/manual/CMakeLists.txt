# The C in the manual is compiled and run, on SwiftShader. Its programs are built outside CMake, without sanitizers.
if(VKP_SANITIZE)
  return()
endif()

find_library(VKP_VULKAN_LOADER vulkan HINTS "${VULKAN_SDK}/lib")
file(GLOB swiftshader /usr/lib*/chromium*/vk_swiftshader_icd.json /opt/google/chrome/vk_swiftshader_icd.json)
list(JOIN swiftshader ":" swiftshader)

vkp_add_validated_test(
  manual
  COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py" "-I${VKP_VULKAN_INCLUDE_DIR}"
          $<TARGET_FILE:vkpool_static> "${VKP_VULKAN_LOADER}" ${vkp_system_libraries}
  ENVIRONMENT "VK_DRIVER_FILES=${swiftshader}:" VKP_TEST_DEVICE=swiftshader)
