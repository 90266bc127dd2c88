find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

vkp_add_test(detector_scene SOURCES test_scene.c LIBRARIES detector_scene)

set(script Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/test_detector.py")
set(program "VKP_DETECTOR=$<TARGET_FILE:vkpool-detector>")
vkp_add_command_test(detector_score DEVICES COMMAND ${script} ScoreTest ENVIRONMENT ${program})
vkp_add_command_test(detector_program COMMAND ${script} ProgramTest LABELS device lavapipe
                     ENVIRONMENT ${program} VKP_TEST_DEVICE=lavapipe)
