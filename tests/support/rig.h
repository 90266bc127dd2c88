/* The device under test, and running trials on it. */
#ifndef VKP_SUPPORT_RIG_H
#define VKP_SUPPORT_RIG_H

#include <stdatomic.h>
#include <volk.h>

#include <vkpool/vulkan.h>

#include "support/expectation.h"
#include "support/fill.h"

typedef struct vkp_rig {
    vkp_context *context;
    /* Each tensor gets a buffer of just its size, without guards: GPU-assisted validation sees only that edge. */
    bool exact_buffers;
    atomic_int messages; /* From the validation layer. Closing the rig fails the test unless there were none. */
    const char *planted; /* Messages whose identifier holds this are wanted, and counted apart. */
    atomic_int planted_messages;
} vkp_rig;

/* Opens the device that the environment names, under synchronisation validation and any that `desc` adds, and loads
 * volk's functions from it. `desc` may be null. The test fails if there is no such device. */
vkp_rig *vkp_rig_open(const vkp_context_desc *desc);
void vkp_rig_close(vkp_rig *rig);

/* cmocka fixtures, whose state is a rig. The first has one core, so that small problems are planned as large ones are.
 */
int vkp_rig_setup(void **state);
int vkp_rig_setup_all_cores(void **state);
int vkp_rig_teardown(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, vkp_rig_setup, vkp_rig_teardown)
/* As RIG_TEST on SwiftShader, where guard bytes see the most. Any other device makes its own choices. */
int vkp_rig_setup_by_driver(void **state);
#define RIG_TEST_BY_DRIVER(test) cmocka_unit_test_setup_teardown(test, vkp_rig_setup_by_driver, vkp_rig_teardown)
#define RIG_TEST_ALL_CORES(test) cmocka_unit_test_setup_teardown(test, vkp_rig_setup_all_cores, vkp_rig_teardown)

/* The two software drivers, which compile slowly, each take half of a list of trials. A GPU takes them all, and so does
 * any device at a greater scale. */
bool vkp_is_own_share(uint64_t index);

/* The plan that a trial asks for, with the host's scratch. `kernel` may be null. */
vkp_plan_desc vkp_trial_plan_desc(const vkp_trial *trial, const char *kernel);

/* Null if a named kernel does not serve the trial, or if a capped buffer range is too small for it. */
vkp_plan *vkp_rig_plan(const vkp_rig *rig, const vkp_trial *trial, const char *kernel);

/* A trial's blocks on the device, and poisoned scratch between guards. */
typedef struct vkp_upload {
    vkp_buffer *buffers[VKP_ROLE_COUNT];
    size_t first_byte[VKP_ROLE_COUNT], byte_count[VKP_ROLE_COUNT]; /* The part of each block that is there. */
    vkp_buffer *scratch;
    vkp_binding_desc views;
} vkp_upload;

vkp_upload vkp_upload_make(const vkp_rig *rig, const vkp_plan *plan, const vkp_trial *trial);

/* Copies the buffers back to the trial's blocks and destroys them. The test fails if a guard of the scratch changed. */
void vkp_upload_finish(vkp_upload *upload, const vkp_trial *trial);

/* A binding of the plan, updated with `views`. */
vkp_binding *vkp_rig_bind(const vkp_plan *plan, const vkp_binding_desc *views);

/* Records a run, submits it and waits. `region` may be null. */
void vkp_rig_submit(const vkp_rig *rig, const vkp_binding *binding, const vkp_region *region);

/* Run a trial in place, with a plan or with the kernel that the library chooses. */
void vkp_rig_run(const vkp_rig *rig, const vkp_plan *plan, const vkp_trial *trial);
void vkp_rig_run_default(const vkp_rig *rig, const vkp_trial *trial);

/* Runs a copy of the expectation's trial. Prints the trial and returns false if the result is wrong or the layer spoke.
 */
bool vkp_rig_check(const vkp_rig *rig, const vkp_plan *plan, const vkp_expectation *expectation);

/* The same with each kernel that serves the trial and passes the environment's filter. Without a filter, one must. */
bool vkp_rig_check_kernels(const vkp_rig *rig, const vkp_trial *trial);

/* The same with the kernel that the library chooses. Compiling is slow on the software drivers, so the others are added
 * only when the environment names kernels or a trial, or raises the scale. */
bool vkp_rig_check_chosen(const vkp_rig *rig, const vkp_trial *trial);

/* Fails the test unless the kernel serves a trial without memory, and is right on that many fills of it, times the
 * environment's scale. Returns the plan's number of passes. */
uint32_t vkp_rig_assert_fills(const vkp_rig *rig, vkp_trial trial, const char *kernel, vkp_fill fill, int count);

/* Fails the test unless `after` meets the expectation. */
void vkp_assert_met(const vkp_expectation *expectation, const vkp_trial *after);

#endif
