#include "vulkan/spy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const uint32_t vkp_empty_shader[];
extern const size_t vkp_empty_shader_bytes;

vkp_spy_state vkp_spy;

static PFN_vkGetInstanceProcAddr real_instance_lookup;
static PFN_vkGetDeviceProcAddr real_device_lookup;

static void *allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope) {
    (void)user;
    (void)scope;
    if (++vkp_spy.host_allocations == vkp_spy.failing_allocation) {
        vkp_spy.failed = "a host allocation";
        return NULL;
    }
    vkp_spy.host_blocks++;
    vkp_spy.largest_allocation = size > vkp_spy.largest_allocation ? size : vkp_spy.largest_allocation;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void *reallocate(void *user, void *memory, size_t size, size_t alignment, VkSystemAllocationScope scope) {
    assert_null(memory);
    return allocate(user, size, alignment, scope);
}

static void release(void *user, void *memory) {
    (void)user;
    vkp_spy.host_blocks -= memory != NULL;
    free(memory);
}

const VkAllocationCallbacks vkp_spy_callbacks = {
    .pfnAllocation = allocate, .pfnReallocation = reallocate, .pfnFree = release};

static bool fails(const char *name) {
    const bool lost = vkp_spy.failed != NULL && vkp_spy.failure == VK_ERROR_DEVICE_LOST;
    const bool uses_queue = strcmp(name, "vkQueueSubmit") == 0 || strcmp(name, "vkWaitForFences") == 0;
    if (++vkp_spy.calls == vkp_spy.failing_call ||
        (vkp_spy.answering != NULL && strcmp(name, vkp_spy.answering) == 0)) {
        vkp_spy.failed = name;
        return true;
    }
    vkp_spy.submissions += strcmp(name, "vkQueueSubmit") == 0;
    vkp_spy.sets += strcmp(name, "vkAllocateDescriptorSets") == 0;
    return lost && uses_queue;
}

static void note_callbacks(const VkAllocationCallbacks *callbacks) {
    vkp_spy.missing_callbacks += callbacks == NULL || callbacks->pfnAllocation != allocate;
}

static VkResult note_creation(VkResult result, const VkAllocationCallbacks *callbacks) {
    note_callbacks(callbacks);
    vkp_spy.objects += result == VK_SUCCESS;
    return result;
}

static void note_destruction(bool exists, const VkAllocationCallbacks *callbacks) {
    note_callbacks(callbacks);
    vkp_spy.objects -= exists;
}

/* Each object: its owner's type, its own, its description's, and the functions that create and destroy it. */
#define OBJECTS(X)                                                                                                     \
    X(VkDevice, VkBuffer, VkBufferCreateInfo, vkCreateBuffer, vkDestroyBuffer)                                         \
    X(VkDevice, VkCommandPool, VkCommandPoolCreateInfo, vkCreateCommandPool, vkDestroyCommandPool)                     \
    X(VkDevice, VkDescriptorPool, VkDescriptorPoolCreateInfo, vkCreateDescriptorPool, vkDestroyDescriptorPool)         \
    X(VkDevice, VkDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, vkCreateDescriptorSetLayout,                   \
      vkDestroyDescriptorSetLayout)                                                                                    \
    X(VkDevice, VkDeviceMemory, VkMemoryAllocateInfo, vkAllocateMemory, vkFreeMemory)                                  \
    X(VkDevice, VkFence, VkFenceCreateInfo, vkCreateFence, vkDestroyFence)                                             \
    X(VkDevice, VkPipelineCache, VkPipelineCacheCreateInfo, vkCreatePipelineCache, vkDestroyPipelineCache)             \
    X(VkDevice, VkPipelineLayout, VkPipelineLayoutCreateInfo, vkCreatePipelineLayout, vkDestroyPipelineLayout)         \
    X(VkDevice, VkQueryPool, VkQueryPoolCreateInfo, vkCreateQueryPool, vkDestroyQueryPool)                             \
    X(VkInstance, VkDebugUtilsMessengerEXT, VkDebugUtilsMessengerCreateInfoEXT, vkCreateDebugUtilsMessengerEXT,        \
      vkDestroyDebugUtilsMessengerEXT)

/* The other functions that can fail: their parameters and arguments. */
#define CALLS(X)                                                                                                       \
    X(vkAllocateCommandBuffers, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c))     \
    X(vkAllocateDescriptorSets, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c))     \
    X(vkBeginCommandBuffer, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b))                            \
    X(vkBindBufferMemory, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))                    \
    X(vkEndCommandBuffer, (VkCommandBuffer a), (a))                                                                    \
    X(vkEnumerateDeviceExtensionProperties,                                                                            \
      (VkPhysicalDevice a, const char *b, uint32_t *c, VkExtensionProperties *d), (a, b, c, d))                        \
    X(vkEnumerateInstanceExtensionProperties, (const char *a, uint32_t *b, VkExtensionProperties *c), (a, b, c))       \
    X(vkEnumeratePhysicalDevices, (VkInstance a, uint32_t * b, VkPhysicalDevice * c), (a, b, c))                       \
    X(vkGetPipelineCacheData, (VkDevice a, VkPipelineCache b, size_t * c, void *d), (a, b, c, d))                      \
    X(vkGetQueryPoolResults,                                                                                           \
      (VkDevice a, VkQueryPool b, uint32_t c, uint32_t d, size_t e, void *f, VkDeviceSize g, VkQueryResultFlags h),    \
      (a, b, c, d, e, f, g, h))                                                                                        \
    X(vkMapMemory, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e, void **f),       \
      (a, b, c, d, e, f))                                                                                              \
    X(vkQueueSubmit, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d))                          \
    X(vkWaitForFences, (VkDevice a, uint32_t b, const VkFence *c, VkBool32 d, uint64_t e), (a, b, c, d, e))

#define COMMANDS(X)                                                                                                    \
    X(vkCmdBindPipeline, (VkCommandBuffer a, VkPipelineBindPoint b, VkPipeline c), (a, b, c))                          \
    X(vkCmdDispatch, (VkCommandBuffer a, uint32_t b, uint32_t c, uint32_t d), (a, b, c, d))                            \
    X(vkCmdWriteTimestamp, (VkCommandBuffer a, VkPipelineStageFlagBits b, VkQueryPool c, uint32_t d), (a, b, c, d))    \
    X(vkCmdPipelineBarrier,                                                                                            \
      (VkCommandBuffer a, VkPipelineStageFlags b, VkPipelineStageFlags c, VkDependencyFlags d, uint32_t e,             \
       const VkMemoryBarrier *f, uint32_t g, const VkBufferMemoryBarrier *h, uint32_t i,                               \
       const VkImageMemoryBarrier *j),                                                                                 \
      (a, b, c, d, e, f, g, h, i, j))

#define WRITTEN_OUT(X)                                                                                                 \
    X(vkCreateInstance, , )                                                                                            \
    X(vkDestroyInstance, , )                                                                                           \
    X(vkCreateDevice, , )                                                                                              \
    X(vkDestroyDevice, , )                                                                                             \
    X(vkCreateShaderModule, , )                                                                                        \
    X(vkDestroyShaderModule, , )                                                                                       \
    X(vkFreeDescriptorSets, , )                                                                                        \
    X(vkSetDebugUtilsObjectNameEXT, , )                                                                                \
    X(vkCmdBeginDebugUtilsLabelEXT, , )                                                                                \
    X(vkCmdEndDebugUtilsLabelEXT, , )                                                                                  \
    X(vkCreateComputePipelines, , )                                                                                    \
    X(vkDestroyPipeline, , )

#define DECLARE(name, parameters, arguments) static PFN_##name real_##name;
#define DECLARE_PAIR(Owner, Type, Info, create, destroy) DECLARE(create, , ) DECLARE(destroy, , )
OBJECTS(DECLARE_PAIR)
CALLS(DECLARE)
COMMANDS(DECLARE)
WRITTEN_OUT(DECLARE)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */
#define WRAP_PAIR(Owner, Type, Info, create, destroy)                                                                  \
    static VkResult spy_##create(Owner owner, const Info *info, const VkAllocationCallbacks *callbacks, Type *made) {  \
        vkp_spy.memories += strcmp(#create, "vkAllocateMemory") == 0;                                                  \
        return fails(#create) ? vkp_spy.failure : note_creation(real_##create(owner, info, NULL, made), callbacks);    \
    }                                                                                                                  \
    static void spy_##destroy(Owner owner, Type object, const VkAllocationCallbacks *callbacks) {                      \
        vkp_spy.freed_memories += strcmp(#destroy, "vkFreeMemory") == 0;                                               \
        note_destruction(object != VK_NULL_HANDLE, callbacks);                                                         \
        real_##destroy(owner, object, NULL);                                                                           \
    }
#define WRAP_CALL(name, parameters, arguments)                                                                         \
    static VkResult spy_##name parameters {                                                                            \
        return fails(#name) ? vkp_spy.failure : real_##name arguments;                                                 \
    }
#define WRAP_COMMAND(name, parameters, arguments)                                                                      \
    static void spy_##name parameters {                                                                                \
        vkp_spy.commands++;                                                                                            \
        if (!vkp_spy.drops_barriers || strcmp(#name, "vkCmdPipelineBarrier") != 0) {                                   \
            real_##name arguments;                                                                                     \
        }                                                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
OBJECTS(WRAP_PAIR)
CALLS(WRAP_CALL)
COMMANDS(WRAP_COMMAND)

static VkResult spy_vkCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *callbacks,
                                     VkInstance *made) {
    return fails("vkCreateInstance") ? vkp_spy.failure
                                     : note_creation(real_vkCreateInstance(info, NULL, made), callbacks);
}

static void spy_vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks *callbacks) {
    note_destruction(instance != NULL, callbacks);
    real_vkDestroyInstance(instance, NULL);
}

static VkResult spy_vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *callbacks, VkDevice *made) {
    return fails("vkCreateDevice") ? vkp_spy.failure
                                   : note_creation(real_vkCreateDevice(physical, info, NULL, made), callbacks);
}

static void spy_vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *callbacks) {
    note_destruction(device != NULL, callbacks);
    real_vkDestroyDevice(device, NULL);
}

static VkResult spy_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                         const VkAllocationCallbacks *callbacks, VkShaderModule *made) {
    const VkShaderModuleCreateInfo empty = {
        .sType = info->sType, .codeSize = vkp_empty_shader_bytes, .pCode = vkp_empty_shader};
    if (fails("vkCreateShaderModule")) {
        return vkp_spy.failure;
    }
    return note_creation(real_vkCreateShaderModule(device, vkp_spy.empties_shaders ? &empty : info, NULL, made),
                         callbacks);
}

static void spy_vkDestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *callbacks) {
    note_destruction(module != VK_NULL_HANDLE, callbacks);
    real_vkDestroyShaderModule(device, module, NULL);
}

static VkResult spy_vkFreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                                         const VkDescriptorSet *sets) {
    vkp_spy.sets -= sets[0] != VK_NULL_HANDLE;
    return real_vkFreeDescriptorSets(device, pool, count, sets);
}

static VkResult spy_vkSetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info) {
    if (info->objectType == VK_OBJECT_TYPE_BUFFER) {
        (void)snprintf(vkp_spy.last_buffer_name, sizeof vkp_spy.last_buffer_name, "%s", info->pObjectName);
    }
    return fails("vkSetDebugUtilsObjectNameEXT") ? vkp_spy.failure : real_vkSetDebugUtilsObjectNameEXT(device, info);
}

static void note_label(char mark, const char *text) {
    const size_t length = strlen(vkp_spy.labels);
    (void)snprintf(vkp_spy.labels + length, sizeof vkp_spy.labels - length, "%c%s", mark, text);
    vkp_spy.commands++;
}

static void spy_vkCmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label) {
    note_label('{', label->pLabelName);
    real_vkCmdBeginDebugUtilsLabelEXT(commands, label);
}

static void spy_vkCmdEndDebugUtilsLabelEXT(VkCommandBuffer commands) {
    note_label('}', "");
    real_vkCmdEndDebugUtilsLabelEXT(commands);
}

/* As a driver may, it makes some of the pipelines even when it fails for another. */
static VkResult spy_vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                             const VkComputePipelineCreateInfo *infos,
                                             const VkAllocationCallbacks *callbacks, VkPipeline *made) {
    VkResult result = VK_SUCCESS;
    vkp_spy.last_cache = cache;
    for (uint32_t i = 0; i < count; i++) {
        made[i] = VK_NULL_HANDLE;
        vkp_spy.pipelines++;
        if (fails("vkCreateComputePipelines")) {
            result = vkp_spy.failure;
        } else {
            assert_int_equal(
                note_creation(real_vkCreateComputePipelines(device, cache, 1, &infos[i], NULL, &made[i]), callbacks),
                VK_SUCCESS);
        }
    }
    return result;
}

static void spy_vkDestroyPipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *callbacks) {
    note_destruction(pipeline != VK_NULL_HANDLE, callbacks);
    real_vkDestroyPipeline(device, pipeline, NULL);
}

typedef struct stand_in {
    const char *name;
    void *real; /* The variable that holds the real function. */
    PFN_vkVoidFunction spy;
} stand_in;

#define ENTRY(name, parameters, arguments) {#name, &real_##name, (PFN_vkVoidFunction)spy_##name},
#define ENTRY_PAIR(Owner, Type, Info, create, destroy) ENTRY(create, , ) ENTRY(destroy, , )
static const stand_in stand_ins[] = {OBJECTS(ENTRY_PAIR) CALLS(ENTRY) COMMANDS(ENTRY) WRITTEN_OUT(ENTRY)};

static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction real) {
    if (vkp_spy.hidden != NULL && strcmp(name, vkp_spy.hidden) == 0) {
        return NULL;
    }
    for (int i = 0; i < COUNT(stand_ins) && real != NULL; i++) {
        if (strcmp(name, stand_ins[i].name) == 0) {
            memcpy(stand_ins[i].real, &real, sizeof real);
            return stand_ins[i].spy;
        }
    }
    return real;
}

static PFN_vkVoidFunction device_lookup(VkDevice device, const char *name) {
    return intercept(name, real_device_lookup(device, name));
}

static PFN_vkVoidFunction instance_lookup(VkInstance instance, const char *name) {
    const PFN_vkVoidFunction real = real_instance_lookup(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") == 0 && real != NULL) {
        real_device_lookup = (PFN_vkGetDeviceProcAddr)real;
        return (PFN_vkVoidFunction)device_lookup;
    }
    return intercept(name, real);
}

PFN_vkGetInstanceProcAddr vkp_spy_on(PFN_vkGetInstanceProcAddr loader) {
    vkp_spy = (vkp_spy_state){0};
    real_instance_lookup = loader;
    return instance_lookup;
}
