#include "vulkan/kept_plans.h"

#include <string.h>

#include "vulkan/plan.h"

/* An empty one is all zero. */
typedef struct plan_slot {
    vkp_plan *plan;
    uint32_t borrowers;
    uint64_t last_use;
} plan_slot;

/* Plans are created and destroyed outside the lock, so that compiling holds up no other thread. */
typedef struct vkp_kept_plans {
    vkp_mutex lock;
    uint64_t uses;
    plan_slot slots[KEPT_PLANS];
} vkp_kept_plans;

vkp_status vkp_kept_plans_create(vkp_context *context, vkp_error *error) {
    VKP_NEW(context->callbacks, context->kept_plans, 1);
    vkp_mutex_init(&context->kept_plans->lock);
    return VKP_OK;
}

void vkp_kept_plans_destroy(vkp_context *context) {
    vkp_kept_plans *kept = context->kept_plans;
    if (!kept) {
        return;
    }
    for (int i = 0; i < KEPT_PLANS; i++) {
        vkp_plan_destroy(kept->slots[i].plan);
    }
    vkp_mutex_destroy(&kept->lock);
    vkp_release(context->callbacks, kept);
}

static vkp_plan *find(vkp_kept_plans *kept, const vkp_op *op) {
    for (plan_slot *slot = kept->slots; slot < kept->slots + KEPT_PLANS; slot++) {
        if (slot->plan && memcmp(&slot->plan->op, op, sizeof *op) == 0) {
            *slot = (plan_slot){slot->plan, slot->borrowers + 1, ++kept->uses};
            return slot->plan;
        }
    }
    return NULL;
}

/* Takes the idle slot that was used longest ago, and returns any plan that it held. If none is idle, `plan` is not
 * kept. */
static vkp_plan *keep(vkp_kept_plans *kept, vkp_plan *plan) {
    plan_slot *oldest = NULL;
    for (plan_slot *slot = kept->slots; slot < kept->slots + KEPT_PLANS; slot++) {
        if (slot->borrowers == 0 && (!oldest || slot->last_use < oldest->last_use)) {
            oldest = slot;
        }
    }
    if (!oldest) {
        return NULL;
    }
    vkp_plan *evicted = oldest->plan;
    *oldest = (plan_slot){plan, 1, ++kept->uses};
    return evicted;
}

vkp_status vkp_kept_plans_borrow(vkp_context *context, const vkp_op *op, vkp_plan **plan, vkp_error *error) {
    vkp_kept_plans *kept = context->kept_plans;
    vkp_mutex_lock(&kept->lock);
    *plan = find(kept, op);
    vkp_mutex_unlock(&kept->lock);
    if (*plan) {
        return VKP_OK;
    }
    VKP_TRY(vkp_plan_create(context, &(vkp_plan_desc){.op = op}, plan, error));
    vkp_mutex_lock(&kept->lock);
    /* Another thread may have planned the same operator meanwhile. */
    vkp_plan *twin = find(kept, op);
    vkp_plan *unwanted = twin ? *plan : keep(kept, *plan);
    vkp_mutex_unlock(&kept->lock);
    *plan = twin ? twin : *plan;
    vkp_plan_destroy(unwanted);
    return VKP_OK;
}

void vkp_kept_plans_give_back(vkp_context *context, vkp_plan *plan) {
    vkp_kept_plans *kept = context->kept_plans;
    bool is_kept = false;
    vkp_mutex_lock(&kept->lock);
    for (plan_slot *slot = kept->slots; slot < kept->slots + KEPT_PLANS; slot++) {
        if (slot->plan == plan) {
            slot->borrowers--;
            is_kept = true;
        }
    }
    vkp_mutex_unlock(&kept->lock);
    if (!is_kept) {
        vkp_plan_destroy(plan);
    }
}
