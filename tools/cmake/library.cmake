# The library: vkpool::static, vkpool::shared, and vkpool::vkpool, which is the one that BUILD_SHARED_LIBS asks for.

# volk.c defines a global under the name of every Vulkan function, and those clash with a host's loader or volk. Only
# the lines that fill a device's table are compiled, so the library has none of them.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${VKP_VOLK_DIR}/volk.c")
file(READ "${VKP_VOLK_DIR}/volk.c" volk_source)
set(volk_marker "/\\* VOLK_GENERATE_LOAD_DEVICE_TABLE \\*/")
if(NOT volk_source MATCHES "${volk_marker}(.*)${volk_marker}")
  message(FATAL_ERROR "${VKP_VOLK_DIR}/volk.c has no device table loader.")
endif()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/volk_device_table.inc" CONTENT "@CMAKE_MATCH_1@\n" @ONLY)

# The names of formats and layouts, for messages.
file(STRINGS "${VKP_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h" enumerants REGEX "^    VK_(FORMAT|IMAGE_LAYOUT)_.* = [0-9]+,")
list(TRANSFORM enumerants REPLACE "^ *(VK_[A-Za-z0-9_]+) = ([0-9]+),.*" "{\\2, \"\\1\"},")
list(JOIN enumerants "\n" enumerants)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/image_enumerants.inc" CONTENT "@enumerants@\n" @ONLY)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")

set(vkp_private_includes "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")

# The SPIR-V, which both kinds of library share.
add_library(vkpool_shaders OBJECT)

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(vkpool_${kind} ${type} ${library_sources} $<TARGET_OBJECTS:vkpool_shaders>)
  add_library(vkpool::${kind} ALIAS vkpool_${kind})
  set_target_properties(vkpool_${kind} PROPERTIES OUTPUT_NAME vkpool EXPORT_NAME ${kind})
  target_include_directories(
    vkpool_${kind}
    PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
    PRIVATE ${vkp_private_includes})
  target_include_directories(vkpool_${kind} SYSTEM PUBLIC "$<BUILD_INTERFACE:${vkp_vulkan_includes}>"
                             PRIVATE "${vkp_volk_includes}")
  target_compile_definitions(vkpool_${kind} PRIVATE VK_NO_PROTOTYPES $<$<BOOL:${VKP_DEBUG_SHADERS}>:DEBUG_SHADER>)
  target_link_libraries(vkpool_${kind} PRIVATE ${vkp_system_libraries})
endforeach()

set_target_properties(vkpool_shared PROPERTIES DEFINE_SYMBOL VKP_EXPORTING VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR})
# Linters and editors want one command for each file.
set_target_properties(vkpool_shared PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
if(MSVC)
  # The import library takes the plain name.
  set_target_properties(vkpool_static PROPERTIES OUTPUT_NAME vkpool-static)
endif()

if(BUILD_SHARED_LIBS)
  add_library(vkpool::vkpool ALIAS vkpool_shared)
else()
  add_library(vkpool::vkpool ALIAS vkpool_static)
endif()

if(NOT VKP_INSTALL)
  # Only the kind that something links is built.
  set_target_properties(vkpool_static vkpool_shared vkpool_shaders PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
