# Sets VKP_VERSION from the public header, which is its one source.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../include/vkpool/export.h" VKP_VERSION REGEX "^#define VKP_VERSION_")
list(TRANSFORM VKP_VERSION REPLACE "^.* " "")
list(JOIN VKP_VERSION "." VKP_VERSION)
