include(capture.cmake)

set(unless "for its tools, unless VKP_BUILD_TOOLS is OFF")
find_package(JPEG QUIET)
find_package(PNG QUIET)
find_path(VKP_EXIF_INCLUDE_DIR libexif/exif-data.h)
find_library(VKP_EXIF_LIBRARY exif)
vkp_require(JPEG_INCLUDE_DIR "libjpeg-turbo ${unless}" libjpeg-dev)
vkp_require(PNG_PNG_INCLUDE_DIR "libpng ${unless}" libpng-dev)
vkp_require(VKP_EXIF_INCLUDE_DIR "libexif ${unless}" libexif-dev)
vkp_require(VKP_EXIF_LIBRARY "libexif ${unless}" libexif-dev)

add_library(vkpool_tools STATIC arguments.c failure.c files.c font.c image.c image_decoding.c jpeg.c outputs.c png.c
                                system.c)
target_include_directories(vkpool_tools PUBLIC .. "${PROJECT_SOURCE_DIR}/include")
target_include_directories(vkpool_tools SYSTEM PRIVATE "${VKP_EXIF_INCLUDE_DIR}")
target_compile_definitions(vkpool_tools PUBLIC _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_link_libraries(vkpool_tools PUBLIC vkpool::static ${vkp_system_libraries}
                      PRIVATE JPEG::JPEG PNG::PNG "${VKP_EXIF_LIBRARY}")
