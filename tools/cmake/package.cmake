# Installs the library with its CMake and pkg-config descriptions, and sets up CPack.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/vkpool")
install(TARGETS vkpool_static vkpool_shared EXPORT vkpool)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/vkpool" TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)
if(VKP_BUILD_TOOLS)
  install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md" TYPE DOC)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/tests/vectors/" DESTINATION "${CMAKE_INSTALL_DATADIR}/vkpool/cases"
          PATTERN README.md EXCLUDE)
endif()
install(EXPORT vkpool NAMESPACE vkpool:: FILE vkpool-targets.cmake DESTINATION "${package_folder}")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/vkpool-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_LIST_DIR}/vkpool-config.cmake" "${PROJECT_BINARY_DIR}/vkpool-config-version.cmake"
        DESTINATION "${package_folder}")

# Its paths are relative to the file itself, so it holds under any prefix.
set(pc_folder "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${pc_folder}" OUTPUT_VARIABLE pc_includes)
list(JOIN vkp_system_libraries " " pc_private_libraries)
configure_file("${CMAKE_CURRENT_LIST_DIR}/vkpool.pc.in" "${PROJECT_BINARY_DIR}/vkpool.pc" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/vkpool.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "vkpool")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_PACKAGE_DESCRIPTION "The C library with its headers, the vkpool command, an example detector, the manual and the conformance cases.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libs)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    # The reference runs without any of them.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan-dev, chromium-common, vulkan-validationlayers")
  endif()
  include(CPack)
endif()
