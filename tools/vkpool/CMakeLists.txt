# The readers and writers of files, which the fuzzers link too.
find_package(Iconv REQUIRED)
file(GLOB format_sources CONFIGURE_DEPENDS formats/*.c)
add_library(vkpool_formats STATIC ${format_sources})
target_include_directories(vkpool_formats PUBLIC .)
target_compile_definitions(vkpool_formats PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(vkpool_formats PUBLIC vkpool_tools vkpool::static PRIVATE Iconv::Iconv)

# All but main, which the tests link too.
file(GLOB command_sources CONFIGURE_DEPENDS *.c bench/*.c picture/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(vkpool_commands STATIC ${command_sources})
target_link_libraries(vkpool_commands PUBLIC vkpool_formats vkpool_capture)
vkp_embed_shader(vkpool_commands floor_spirv bench/floor.comp)

add_executable(vkpool_command main.c)
set_target_properties(vkpool_command PROPERTIES OUTPUT_NAME vkpool)
target_link_libraries(vkpool_command PRIVATE vkpool_commands)

if(VKP_INSTALL)
  install(TARGETS vkpool_command)
endif()
