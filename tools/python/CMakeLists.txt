# What a wheel holds beside the Python package: the library, which the package loads by this name, and the command.
if(SKBUILD)
  install(PROGRAMS $<TARGET_FILE:vkpool_shared> DESTINATION vkpool RENAME libvkpool.so)
  install(PROGRAMS $<TARGET_FILE:vkpool_command> DESTINATION "${SKBUILD_SCRIPTS_DIR}")
endif()
