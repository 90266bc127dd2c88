# Each of these builds a project of its own, which a sanitized library could not be linked into.
if(VKP_SANITIZE OR NOT VKP_INSTALL)
  return()
endif()

foreach(way install loader volk cpp pkg_config add_subdirectory fetch_content tarball debian)
  vkp_add_validated_test(consumers.${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consume.sh" ${way}
                                                  "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
endforeach()

set_tests_properties(consumers.install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(consumers.loader consumers.volk consumers.cpp consumers.pkg_config
                     PROPERTIES FIXTURES_REQUIRED installed)
# They all write the build folder's install manifest.
set_tests_properties(consumers.install consumers.tarball consumers.debian PROPERTIES RESOURCE_LOCK manifest)
