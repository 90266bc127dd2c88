/* All that the library needs of the operating system. */
#ifndef VKP_VULKAN_PLATFORM_H
#define VKP_VULKAN_PLATFORM_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* A Vulkan loader, or a driver that stands in for one. */
typedef struct vkp_loader {
    void *library; /* Null if the entry point is the caller's. */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
} vkp_loader;

/* Each returns false, and leaves `loader` alone, if there is none. */
bool vkp_loader_open_system(vkp_loader *loader);
bool vkp_loader_open_swiftshader(vkp_loader *loader);
void vkp_loader_close(vkp_loader *loader);

/* Whether the environment tells the loader exactly which drivers to use. */
bool vkp_drivers_are_chosen(void);

/* Adds an installed SwiftShader to the drivers that the loader reads, also where the environment chooses them. Returns
 * whether it is among them. Other threads may read the environment meanwhile. */
bool vkp_loader_add_swiftshader(void);

/* Keeps a loaded SwiftShader in the process. Once it has compiled a shader, unloading it would lose a descriptor. */
void vkp_pin_swiftshader(void);

/* Whether the process is at its limit of open files, or too near it for a driver to start. */
bool vkp_files_are_used_up(void);

/* Room for the system's own type. */
typedef struct vkp_mutex {
    uint64_t opaque[8];
} vkp_mutex;

void vkp_mutex_init(vkp_mutex *mutex);
void vkp_mutex_destroy(vkp_mutex *mutex);
void vkp_mutex_lock(vkp_mutex *mutex);
void vkp_mutex_unlock(vkp_mutex *mutex);

#endif
