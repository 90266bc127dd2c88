#include "vulkan/pipelines.h"

#include <string.h>

#include "spirv/image_types.h"
#include "spirv/specialize.h"

_Static_assert(sizeof(vkp_pass_push) <= 128, "Vulkan promises only 128 bytes of push constants");

static void add_binding(vkp_pipelines *pipelines, uint32_t binding, VkDescriptorType type) {
    pipelines->bindings[pipelines->binding_count++] = (VkDescriptorSetLayoutBinding){
        .binding = binding, .descriptorType = type, .descriptorCount = 1, .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
}

static void choose_bindings(const vkp_pass *passes, uint32_t pass_count, vkp_pipelines *pipelines) {
    bool reads_image = false, writes_image = false;
    for (uint32_t i = 0; i < pass_count; i++) {
        while (pipelines->binding_count < passes[i].buffer_count) {
            add_binding(pipelines, pipelines->binding_count, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
        }
        reads_image = reads_image || passes[i].input_image.format != TEXELS_NONE;
        writes_image = writes_image || passes[i].output_image.format != TEXELS_NONE;
    }
    add_binding(pipelines, PASS_BINDING_UNIFORMS, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    if (reads_image) {
        add_binding(pipelines, PASS_BINDING_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
    }
    if (writes_image) {
        add_binding(pipelines, PASS_BINDING_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    }
}

static vkp_status create_layouts(const vkp_context *context, const char *name, vkp_pipelines *pipelines,
                                 vkp_error *error) {
    const VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = pipelines->binding_count,
                                                 .pBindings = pipelines->bindings};
    VKP_CREATE(context, vkCreateDescriptorSetLayout, &set, &pipelines->set_layout);
    const VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = sizeof(vkp_pass_push)};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &pipelines->set_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &push};
    VKP_CREATE(context, vkCreatePipelineLayout, &layout, &pipelines->layout);
    VKP_TRY(vkp_name_object(context, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, (uint64_t)pipelines->set_layout, error,
                            "%s: set layout", name));
    return vkp_name_object(context, VK_OBJECT_TYPE_PIPELINE_LAYOUT, (uint64_t)pipelines->layout, error, "%s: layout",
                           name);
}

/* Nothing can be taken out of a pipeline cache, so it gets only the pipelines of the kept modules, which are bounded.
 * SwiftShader's gets none: it saves nothing, and holds on to the code of every pipeline, even of one that it has. */
static VkPipelineCache cache_for(const vkp_context *context, const vkp_module_key *key) {
    const bool wanted = !vkp_is_swiftshader(&context->physical) && vkp_modules_find(context->modules, key).words;
    return wanted ? context->cache : VK_NULL_HANDLE;
}

static vkp_status compile(const vkp_context *context, VkPipelineCache cache, VkPipelineLayout layout,
                          const vkp_pass *pass, VkShaderModule module, const char *name, VkPipeline *pipeline,
                          vkp_error *error) {
    VKP_TRY(vkp_name_object(context, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module, error, "vkpool %s",
                            pass->shader->name));
    VkSpecializationMapEntry entries[PASS_CONSTANTS];
    for (uint32_t i = 0; i < PASS_CONSTANTS; i++) {
        entries[i] = (VkSpecializationMapEntry){i, i * (uint32_t)sizeof(uint32_t), sizeof(uint32_t)};
    }
    const VkSpecializationInfo constants = {PASS_CONSTANTS, entries, sizeof pass->constants, pass->constants};
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = layout,
    };
    VkPipeline handle = VK_NULL_HANDLE;
    VKP_CALL(context, vkCreateComputePipelines, context->device, cache, 1, &info, context->callbacks, &handle);
    *pipeline = handle;
    return vkp_name_object(context, VK_OBJECT_TYPE_PIPELINE, (uint64_t)handle, error, "%s: %s", name,
                           pass->shader->name);
}

static vkp_status create_module(const vkp_context *context, vkp_spirv code, VkShaderModule *module, vkp_error *error) {
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.bytes, .pCode = code.words};
    VKP_CREATE(context, vkCreateShaderModule, &info, module);
    return VKP_OK;
}

/* A shader that we cannot specialize, such as one with debug information, is left for the driver to specialize. */
static vkp_status specialize(const vkp_context *context, const vkp_pass *pass, const vkp_module_key *key,
                             VkShaderModule *module, vkp_error *error) {
    vkp_spirv code = {pass->shader->words, *pass->shader->bytes};
    const vkp_specialization wanted = {code, pass->constants, PASS_CONSTANTS,
                                       .avoid_else = vkp_is_swiftshader(&context->physical)};
    void *room = NULL;
    size_t bytes = SPECIALIZE_USUAL_ROOM / 2;
    do {
        vkp_release(context->callbacks, room);
        bytes *= 2;
        room = vkp_allocate_unzeroed(context->callbacks, bytes);
        if (!room) {
            vkp_fail(error, VKP_ERROR_HOST_MEMORY, "out of host memory for specializing %s", pass->shader->name);
            return VKP_OUT_OF_MEMORY;
        }
    } while (vkp_specialize(&wanted, room, bytes, &code) == SPECIALIZE_NEEDS_ROOM && bytes < SPECIALIZE_MOST_ROOM);
    vkp_status status = VKP_OK;
    if (vkp_narrow_storage_needed(code) & ~context->traits.narrow_storage) {
        status = vkp_fail(error, VKP_ERROR_DEVICE_LIMIT, "%s unrolls into too much code", pass->shader->name);
    }
    status = status != VKP_OK ? status : vkp_modules_keep(context->modules, key, code.words, code.bytes, error);
    status = status != VKP_OK ? status : create_module(context, code, module, error);
    vkp_release(context->callbacks, room);
    return status;
}

static vkp_status build_pipeline(const vkp_context *context, const vkp_pass *pass, const char *name,
                                 VkPipelineLayout layout, VkPipeline *pipeline, vkp_error *error) {
    const vkp_module_key key = vkp_module_key_of(pass);
    const vkp_spirv kept = vkp_modules_find(context->modules, &key);
    VkShaderModule module = VK_NULL_HANDLE;
    VKP_TRY(kept.words ? create_module(context, kept, &module, error)
                       : specialize(context, pass, &key, &module, error));
    const vkp_status status = compile(context, cache_for(context, &key), layout, pass, module, name, pipeline, error);
    VKP_DESTROY(context, vkDestroyShaderModule, module);
    return status;
}

static vkp_status add_pipeline(const vkp_context *context, const vkp_pass *pass, const char *name,
                               vkp_pipelines *pipelines, vkp_error *error) {
    static const uint32_t formats[] = {[TEXELS_RGBA8] = SPIRV_RGBA8,
                                       [TEXELS_RGBA16F] = SPIRV_RGBA16F,
                                       [TEXELS_R16F] = SPIRV_R16F,
                                       [TEXELS_R32F] = SPIRV_R32F};
    vkp_pipeline *pipeline = &pipelines->list[pipelines->count++];
    pipeline->pass = pass;
    if (pass->input_image.format == TEXELS_NONE && pass->output_image.format == TEXELS_NONE) {
        return build_pipeline(context, pass, name, pipelines->layout, &pipeline->handle, error);
    }
    const size_t count = *pass->shader->bytes / sizeof(uint32_t);
    uint32_t *words = NULL;
    VKP_NEW(context->callbacks, words, count);
    memcpy(words, pass->shader->words, *pass->shader->bytes);
    vkp_set_image_types(
        words, count,
        (vkp_image_types){pass->input_image.layered, pass->output_image.layered, formats[pass->output_image.format]});
    vkp_pass typed = *pass;
    typed.shader = &(vkp_shader){pass->shader->name, words, pass->shader->bytes};
    const vkp_status status = build_pipeline(context, &typed, name, pipelines->layout, &pipeline->handle, error);
    vkp_release(context->callbacks, words);
    return status;
}

vkp_status vkp_pipelines_create(const vkp_context *context, const vkp_pass *passes, uint32_t pass_count,
                                const char *name, vkp_pipelines *pipelines, vkp_error *error) {
    VKP_NEW(context->callbacks, pipelines->list, pass_count);
    choose_bindings(passes, pass_count, pipelines);
    VKP_TRY(create_layouts(context, name, pipelines, error));
    for (uint32_t i = 0; i < pass_count; i++) {
        if (!vkp_pipelines_find(pipelines, &passes[i])) {
            VKP_TRY(add_pipeline(context, &passes[i], name, pipelines, error));
        }
    }
    return VKP_OK;
}

void vkp_pipelines_destroy(const vkp_context *context, vkp_pipelines *pipelines) {
    for (uint32_t i = 0; i < pipelines->count; i++) {
        VKP_DESTROY(context, vkDestroyPipeline, pipelines->list[i].handle);
    }
    VKP_DESTROY(context, vkDestroyPipelineLayout, pipelines->layout);
    VKP_DESTROY(context, vkDestroyDescriptorSetLayout, pipelines->set_layout);
    vkp_release(context->callbacks, pipelines->list);
}

VkPipeline vkp_pipelines_find(const vkp_pipelines *pipelines, const vkp_pass *pass) {
    for (uint32_t i = 0; i < pipelines->count; i++) {
        const vkp_pass *known = pipelines->list[i].pass;
        if (known->shader == pass->shader && memcmp(known->constants, pass->constants, sizeof pass->constants) == 0) {
            return pipelines->list[i].handle;
        }
    }
    return VK_NULL_HANDLE;
}
