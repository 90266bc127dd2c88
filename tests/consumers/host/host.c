#include "host.h"

#include <string.h>

void host_check(VkResult result) {
    problem_require(result == VK_SUCCESS, "a Vulkan call of the host failed");
}

void host_create_instance(vkp_host_device *host) {
    vkp_expose_swiftshader();
    *host = (vkp_host_device){.api_version = VK_API_VERSION_1_1};
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = host->api_version};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    host_check(vkCreateInstance(&info, NULL, &host->instance));
}

void host_create_device(vkp_host_device *host, const char *device_name) {
    vkp_error error;
    problem_check(vkp_choose_device(host->instance, NULL, device_name, &host->physical_device, &error), &error);
    vkp_recommendation wanted;
    problem_check(vkp_recommend_features(host, &wanted, &error), &error);
    host->features = wanted.features;

    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     wanted.chain,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = wanted.extension_count,
                                     .ppEnabledExtensionNames = wanted.extensions};
    host_check(vkCreateDevice(host->physical_device, &info, NULL, &host->device));
}

void host_destroy(const vkp_host_device *host) {
    vkDestroyDevice(host->device, NULL);
    vkDestroyInstance(host->instance, NULL);
}

vkp_memory host_allocate(const vkp_host_device *host, VkDeviceSize size) {
    const VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(host->physical_device, &properties);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size};
    while ((properties.memoryTypes[info.memoryTypeIndex].propertyFlags & mapped) != mapped) {
        info.memoryTypeIndex++;
    }
    vkp_memory memory = {0};
    host_check(vkAllocateMemory(host->device, &info, NULL, &memory.memory));
    host_check(vkMapMemory(host->device, memory.memory, 0, size, 0, &memory.mapped));
    return memory;
}

VkBuffer host_create_buffer(const vkp_host_device *host, VkDeviceSize size) {
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                     .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    host_check(vkCreateBuffer(host->device, &info, NULL, &buffer));
    return buffer;
}

static void run_frame(const vkp_host_device *host, const vkp_binding *binding) {
    VkCommandPool pool = VK_NULL_HANDLE;
    host_check(vkCreateCommandPool(host->device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
                                   NULL, &pool));
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                             .commandBufferCount = 1};
    VkCommandBuffer commands = NULL;
    host_check(vkAllocateCommandBuffers(host->device, &one, &commands));

    host_check(
        vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    vkp_error error;
    problem_check(vkp_cmd_run(commands, binding, NULL, &error), &error);
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         NULL, 0, NULL);
    host_check(vkEndCommandBuffer(commands));

    VkQueue queue = NULL;
    vkGetDeviceQueue(host->device, 0, 0, &queue);
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    host_check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    host_check(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(host->device, pool, NULL);
}

void host_pool(const vkp_host_device *host, vkp_context *context, host_tensor input, host_tensor output) {
    vkp_op op;
    problem_make(&op, input.values);
    memset(output.values, 0, PROBLEM_OUTPUTS * sizeof(float));

    vkp_error error;
    vkp_plan *plan = NULL;
    vkp_binding *binding = NULL;
    problem_check(vkp_plan_create(context, &(vkp_plan_desc){.op = &op, .name = "pool1"}, &plan, &error), &error);
    problem_check(vkp_binding_create(plan, &binding, &error), &error);
    const vkp_binding_desc memory = {.input = input.view, .output = output.view};
    problem_check(vkp_binding_update(binding, &memory, &error), &error);
    run_frame(host, binding);
    problem_verify(output.values);
    vkp_binding_destroy(binding);
    vkp_plan_destroy(plan);
}

void host_pool_in_own_buffer(const vkp_host_device *host) {
    enum { INPUT_AT = 16, OUTPUT_AT = 528, RING_BYTES = 1024 };
    VkBuffer ring = host_create_buffer(host, RING_BYTES);
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(host->device, ring, &requirements);
    const vkp_memory memory = host_allocate(host, requirements.size);
    host_check(vkBindBufferMemory(host->device, ring, memory.memory, 0));

    vkp_error error;
    vkp_context *context = NULL;
    problem_check(vkp_context_create(&(vkp_context_desc){.host = host}, &context, &error), &error);
    float *values = memory.mapped;
    host_pool(host, context, (host_tensor){{ring, INPUT_AT, OUTPUT_AT - INPUT_AT}, values + INPUT_AT / sizeof(float)},
              (host_tensor){{ring, OUTPUT_AT, RING_BYTES - OUTPUT_AT}, values + OUTPUT_AT / sizeof(float)});
    vkp_context_destroy(context);
    vkDestroyBuffer(host->device, ring, NULL);
    vkFreeMemory(host->device, memory.memory, NULL);
}
