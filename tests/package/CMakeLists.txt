# Checks of the library as it ships. Sanitizers add symbols of their own.
if(VKP_SANITIZE OR NOT VKP_INSTALL)
  return()
endif()

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(compilers "CC=${CMAKE_C_COMPILER}" "VULKAN_INCLUDE=${VKP_VULKAN_INCLUDE_DIR}" PYTHONDONTWRITEBYTECODE=1)
set(libraries $<TARGET_FILE:vkpool_static> $<TARGET_FILE:vkpool_shared>)

vkp_add_command_test(package.headers COMMAND python3 "${here}/headers.py" ENVIRONMENT ${compilers})
vkp_add_command_test(package.layers COMMAND python3 "${here}/layers.py" ENVIRONMENT ${compilers})
vkp_add_command_test(package.includes COMMAND python3 "${here}/includes.py" "${VKP_GLSLANG}"
                     "${PROJECT_BINARY_DIR}/generated" ENVIRONMENT ${compilers})
vkp_add_command_test(package.symbols COMMAND python3 "${here}/symbols.py" ${libraries} ENVIRONMENT ${compilers})
vkp_add_command_test(package.api COMMAND python3 "${here}/api.py" $<TARGET_FILE:vkpool_static> ENVIRONMENT ${compilers})

add_custom_target(record_api COMMAND "${CMAKE_COMMAND}" -E env ${compilers} python3 "${here}/api.py" --record
                                     $<TARGET_FILE:vkpool_static> VERBATIM)
