add_library(vkpool_test_host STATIC host.c picture.c scene.c spy.c workload.c)
target_link_libraries(vkpool_test_host PUBLIC vkpool_test_support)
vkp_embed_shader(vkpool_test_host vkp_empty_shader empty.comp)

set(CMAKE_BUILD_RPATH "$ORIGIN")
set(support LIBRARIES vkpool_test_host)

foreach(name IN ITEMS allocations faults host image_kernels images labels long_lived refusals steady_state)
  vkp_add_test(${name} SOURCES test_${name}.c ${support} DEVICES)
endforeach()
foreach(name IN ITEMS chains photograph)
  vkp_add_test(${name} SOURCES test_${name}.c ${support} vkpool_formats DEVICES)
  set_tests_properties(${name}.swiftshader ${name}.lavapipe PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  # The readers of pictures, which it does not call, need not be on a machine that it is carried to.
  target_link_options(test_${name} PRIVATE LINKER:--as-needed)
endforeach()
vkp_add_test(modules SOURCES test_modules.c LIBRARIES vkpool_test_support)
vkp_add_test(pool SOURCES test_pool.c LIBRARIES vkpool_test_support)
vkp_add_test(threads SOURCES test_threads.c ${support} DEVICES LABELS threads)

# It calls the loader's own functions, so it cannot have the support library, whose volk defines the same names.
find_package(Vulkan REQUIRED)
vkp_add_test(loading SOURCES test_loading.c $<TARGET_OBJECTS:vkpool_test_runner> LIBRARIES Vulkan::Vulkan DEVICES)

# The platform's file as macOS compiles it, with a dlopen that finds only what the test allows.
vkp_add_test(macos_loader SOURCES test_macos_loader.c ../../src/vulkan/platform.c)
target_compile_definitions(test_macos_loader PRIVATE __APPLE__ "LOADER=\"${Vulkan_LIBRARY}\"")
target_link_options(test_macos_loader PRIVATE LINKER:--wrap=dlopen)

# Counts the calls of the statically linked library, and not those of the drivers, which allocate while recording.
target_link_options(test_steady_state PRIVATE
  "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=pthread_mutex_lock")

# Shaders with debug information are not specialized.
if(NOT VKP_DEBUG_SHADERS)
  vkp_add_test(specialize SOURCES test_specialize.c LIBRARIES vkpool_test_support)
  vkp_embed_shader(test_specialize vkp_spirv_specialized specialized.comp)
  vkp_add_test(specialize_flow SOURCES test_specialize_flow.c LIBRARIES vkpool_test_support DEVICES)
  vkp_embed_shader(test_specialize_flow vkp_spirv_tangled tangled.comp)
endif()
