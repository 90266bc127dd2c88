# RenderDoc's module is built for the system's Python, which need not be the first on the path.
find_program(VKP_RENDERDOC_PYTHON python3 HINTS /usr/bin)

# One driver captures and replays, so each test names its own.
find_file(VKP_SWIFTSHADER_MANIFEST vk_swiftshader_icd.json PATHS /usr/lib/chromium /usr/share/vulkan/icd.d)
find_file(VKP_LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATHS /usr/share/vulkan/icd.d)

foreach(device swiftshader lavapipe)
  string(TOUPPER ${device} name)
  vkp_add_command_test(
    renderdoc.${device}
    COMMAND "${VKP_RENDERDOC_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_capture.py"
    LABELS device ${device} renderdoc unsanitized
    ENVIRONMENT VKP_TEST_DEVICE=${device} "VK_DRIVER_FILES=${VKP_${name}_MANIFEST}"
                "VKP_DETECTOR=$<TARGET_FILE:vkpool-detector>" "VKP_COMMAND=$<TARGET_FILE:vkpool_command>"
                "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/detector" "VKP_DEBUG_SHADERS=$<BOOL:${VKP_DEBUG_SHADERS}>")
  # RenderDoc has one shader cache for each account, whatever HOME says, and rewrites it in place. A process that reads
  # it meanwhile saves a shader of zeros, which crashes every later replay.
  set_tests_properties(renderdoc.${device} PROPERTIES RESOURCE_LOCK renderdoc_shader_cache)
endforeach()
