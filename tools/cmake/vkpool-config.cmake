# Defines vkpool::static, vkpool::shared, and vkpool::vkpool, which is the one that BUILD_SHARED_LIBS asks for.
if(TARGET vkpool::vkpool)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/vkpool-targets.cmake")

# Only vkpool/vulkan.h needs these, and a host may bring its own.
find_path(VKP_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS "${VULKAN_SDK}" ENV VULKAN_SDK
          PATH_SUFFIXES include Include)
if(VKP_VULKAN_INCLUDE_DIR)
  set_property(TARGET vkpool::static vkpool::shared APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES
               "${VKP_VULKAN_INCLUDE_DIR}")
endif()

add_library(vkpool::vkpool INTERFACE IMPORTED)
if(BUILD_SHARED_LIBS)
  set_property(TARGET vkpool::vkpool PROPERTY INTERFACE_LINK_LIBRARIES vkpool::shared)
else()
  set_property(TARGET vkpool::vkpool PROPERTY INTERFACE_LINK_LIBRARIES vkpool::static)
endif()
