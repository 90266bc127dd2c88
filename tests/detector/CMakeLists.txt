find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

vkp_add_test(detector_scene SOURCES test_scene.c LIBRARIES detector_scene)
vkp_add_command_test(detector DEVICES COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/test_detector.py"
                     ENVIRONMENT "VKP_DETECTOR=$<TARGET_FILE:vkpool-detector>")
