// A C++ host whose sub-allocator serves its own buffers and the library's.
#include <cstddef>
#include <memory>

#include "../host/host.h"

namespace {

// Hands out pieces of one mapped block.
class Arena {
  public:
    explicit Arena(const vkp_host_device &host) : device(host.device), block(host_allocate(&host, capacity)) {
    }
    Arena(const Arena &) = delete;
    Arena &operator=(const Arena &) = delete;
    ~Arena() {
        vkFreeMemory(device, block.memory, nullptr);
    }

    vkp_memory take(const VkMemoryRequirements &requirements) {
        vkp_memory piece = block;
        piece.offset = (used + requirements.alignment - 1) / requirements.alignment * requirements.alignment;
        piece.mapped = static_cast<std::byte *>(block.mapped) + piece.offset;
        used = piece.offset + requirements.size;
        problem_require(used <= capacity, "the arena is full");
        return piece;
    }

    vkp_memory_allocator allocator() {
        const auto allocate = [](void *user, const vkp_memory_request *request, vkp_memory *memory) {
            auto *arena = static_cast<Arena *>(user);
            *memory = arena->take(request->requirements);
            arena->lent++;
            return VK_SUCCESS;
        };
        const auto release = [](void *user, const vkp_memory * /*memory*/) { static_cast<Arena *>(user)->lent--; };
        return {allocate, release, this};
    }

    [[nodiscard]] int pieces_lent() const {
        return lent;
    }

  private:
    static constexpr VkDeviceSize capacity = VkDeviceSize{4} << 20;
    VkDevice device;
    vkp_memory block;
    VkDeviceSize used = 0;
    int lent = 0;
};

host_tensor make_tensor(const vkp_host_device &host, Arena &arena, VkDeviceSize values) {
    VkBuffer buffer = host_create_buffer(&host, values * sizeof(float));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(host.device, buffer, &requirements);
    const vkp_memory piece = arena.take(requirements);
    host_check(vkBindBufferMemory(host.device, buffer, piece.memory, piece.offset));
    return {{buffer, 0, values * sizeof(float)}, static_cast<float *>(piece.mapped)};
}

void pool(const vkp_host_device &host) {
    Arena arena(host);
    const host_tensor input = make_tensor(host, arena, PROBLEM_INPUTS);
    const host_tensor output = make_tensor(host, arena, PROBLEM_OUTPUTS);

    vkp_context_desc desc{};
    desc.host = &host;
    desc.memory_allocator = arena.allocator();
    vkp_error error;
    vkp_context *made = nullptr;
    problem_check(vkp_context_create(&desc, &made, &error), &error);
    std::unique_ptr<vkp_context, decltype(&vkp_context_destroy)> context(made, vkp_context_destroy);

    host_pool(&host, context.get(), input, output);
    problem_require(arena.pieces_lent() > 0, "the library did not use the host's allocator");
    context.reset();
    problem_require(arena.pieces_lent() == 0, "the library kept some of the host's memory");
    vkDestroyBuffer(host.device, input.view.buffer, nullptr);
    vkDestroyBuffer(host.device, output.view.buffer, nullptr);
}

} // namespace

int main(int argc, char **argv) {
    vkp_host_device host;
    host_create_instance(&host);
    host_create_device(&host, argc > 1 ? argv[1] : nullptr);
    pool(host);
    host_destroy(&host);
    return 0;
}
