/* Everything that needs no Vulkan header. To run an operator on a device, include vkpool/vulkan.h as well. */
#ifndef VKPOOL_VKPOOL_H
#define VKPOOL_VKPOOL_H

#include "acl.h"
#include "cldnn.h"
#include "convert.h"
#include "darknet.h"
#include "detectron2.h"
#include "error.h"
#include "facenet.h"
#include "image.h"
#include "list.h"
#include "nnapi.h"
#include "onnx.h"
#include "op.h"
#include "optional.h"
#include "problem.h"
#include "reference.h"
#include "selection.h"
#include "tensor.h"
#include "torch.h"
#include "torchvision.h"

#endif
