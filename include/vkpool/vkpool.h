/* Everything that needs no Vulkan header. To run an operator on a device, include vkpool/vulkan.h as well. */
#ifndef VKPOOL_VKPOOL_H
#define VKPOOL_VKPOOL_H

#include "error.h"
#include "op.h"
#include "problem.h"
#include "reference.h"
#include "tensor.h"

#endif
