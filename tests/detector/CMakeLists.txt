# NumPy is installed for the system's Python, which need not be the first on the path.
find_program(VKP_NUMPY_PYTHON python3 HINTS /usr/bin REQUIRED)
set(VKP_FACENET_PYTHON "" CACHE FILEPATH "A Python with facenet-pytorch, to compare the example's faces with")

vkp_add_test(detector_scene SOURCES test_scene.c LIBRARIES detector_scene)

set(python "${VKP_NUMPY_PYTHON}" -B)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(program "VKP_DETECTOR=$<TARGET_FILE:vkpool-detector>")
vkp_add_command_test(detector_score DEVICES COMMAND ${python} "${here}/test_detector.py" ScoreTest ENVIRONMENT ${program})
vkp_add_command_test(detector_program COMMAND ${python} "${here}/test_detector.py" ProgramTest LABELS device lavapipe
                     ENVIRONMENT ${program} VKP_TEST_DEVICE=lavapipe)
vkp_add_command_test(detector_faces COMMAND ${python} "${here}/test_faces.py" LABELS device lavapipe
                     ENVIRONMENT ${program} VKP_TEST_DEVICE=lavapipe)
if(VKP_FACENET_PYTHON)
  vkp_add_command_test(detector_facenet DEVICES COMMAND "${VKP_FACENET_PYTHON}" -B "${here}/test_facenet.py"
                       LABELS facenet ENVIRONMENT ${program})
endif()
