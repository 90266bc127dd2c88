# Finds what the library is built from, in the SDK that VULKAN_SDK names or else on the system.

# Stops with the package to install if the search for `variable` failed.
function(vkp_require variable what package)
  if(NOT ${variable})
    message(FATAL_ERROR "vkpool needs ${what}. Install it (on Debian: ${package}), or set ${variable}.")
  endif()
endfunction()

if(NOT DEFINED VULKAN_SDK)
  file(TO_CMAKE_PATH "$ENV{VULKAN_SDK}" VULKAN_SDK)
endif()
if(VULKAN_SDK)
  set(sdk_includes "${VULKAN_SDK}/include" "${VULKAN_SDK}/Include")
  set(sdk_programs "${VULKAN_SDK}/bin" "${VULKAN_SDK}/Bin")
else()
  set(sdk_includes "")
  set(sdk_programs "")
endif()

# The headers and the shader tools suit every target, so a cross build takes the build machine's.
find_path(VKP_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ${sdk_includes} CMAKE_FIND_ROOT_PATH_BOTH)
find_path(VKP_VOLK_DIR volk.c HINTS ${sdk_includes} PATH_SUFFIXES volk Volk CMAKE_FIND_ROOT_PATH_BOTH)
find_program(VKP_GLSLANG NAMES glslangValidator glslang NAMES_PER_DIR HINTS ${sdk_programs} NO_CMAKE_FIND_ROOT_PATH)
find_program(VKP_SPIRV_VAL spirv-val HINTS ${sdk_programs} NO_CMAKE_FIND_ROOT_PATH)

vkp_require(VKP_VULKAN_INCLUDE_DIR "the Vulkan headers or a VULKAN_SDK" libvulkan-dev)
vkp_require(VKP_VOLK_DIR "volk or a VULKAN_SDK" libvulkan-volk-dev)
vkp_require(VKP_GLSLANG "glslang or a VULKAN_SDK" glslang-tools)
vkp_require(VKP_SPIRV_VAL "spirv-val or a VULKAN_SDK" spirv-tools)

set(vkp_vulkan_includes "${VKP_VULKAN_INCLUDE_DIR}")
set(vkp_volk_includes "${VKP_VOLK_DIR}")
if(CMAKE_CROSSCOMPILING)
  # They may lie beside the build machine's C library, whose headers a cross compiler must not see.
  set(vkp_vulkan_includes "${PROJECT_BINARY_DIR}/vulkan-headers")
  set(vkp_volk_includes "${vkp_vulkan_includes}")
  file(GLOB portable_headers "${VKP_VULKAN_INCLUDE_DIR}/vulkan" "${VKP_VULKAN_INCLUDE_DIR}/vk_video")
  file(COPY ${portable_headers} "${VKP_VOLK_DIR}/volk.h" DESTINATION "${vkp_vulkan_includes}")
endif()

# Plain flags, so that the package, the pkg-config file and a parent project need no imported target.
if(WIN32 OR APPLE)
  set(vkp_system_libraries "")
elseif(ANDROID)
  set(vkp_system_libraries -lm -ldl)
else()
  set(vkp_system_libraries -lm -ldl -pthread)
endif()
