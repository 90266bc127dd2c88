/* Checking that an operator can have what a plan asks for: a named kernel, images, regions, resizing. */
#ifndef VKP_PLAN_REQUEST_H
#define VKP_PLAN_REQUEST_H

#include "passes/scheduler.h"

vkp_status vkp_request_check(const vkp_schedule_request *request, vkp_error *error);

#endif
