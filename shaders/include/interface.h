/* What every shader and the host agree on. C and GLSL both include this file, so it holds only macros. */
#ifndef VKP_SHADERS_INTERFACE_H
#define VKP_SHADERS_INTERFACE_H

/* A constant's K_NAME is its id and one of these. An option is fixed when the pipeline is built. So is a size, unless
 * the plan is resizable and the size is given as SIZE_VARIES: then the shader reads it from its uniforms. */
#define CONSTANT_IS_OPTION 0
#define CONSTANT_IS_SIZE 0x1000
#define SIZE_VARIES (-0x7fffffff - 1)
#define PASS_CONSTANTS 304

/* Buffer slots. Forward passes read SLOT_IN and write SLOT_OUT; backward passes do the reverse, with the gradients. */
#define SLOT_IN 0
#define SLOT_OUT 1
#define SLOT_INDEX 2
#define SLOT_EXTRA 3

/* The other bindings of set 0. */
#define PASS_BINDING_UNIFORMS 8
#define PASS_BINDING_SAMPLED_IMAGE 9
#define PASS_BINDING_STORAGE_IMAGE 10

/* The values of vkp_type. */
#define TYPE_F32 1
#define TYPE_F16 2
#define TYPE_BF16 3
#define TYPE_U8 4
#define TYPE_I8 5
#define TYPE_I16 6
#define TYPE_U16 7
#define TYPE_I32 8
#define TYPE_I64 9

/* How an image is reached. A storage image has one of the last four formats. */
#define TEXELS_NONE 0
#define TEXELS_SAMPLED 1
#define TEXELS_RGBA8 2
#define TEXELS_RGBA16F 3
#define TEXELS_R16F 4
#define TEXELS_R32F 5

/* The channels that have a scale, a bias and a border of their own. */
#define CONVERTED_CHANNELS 11

/* Bits of the push constants' flags. */
#define FLAG_FIRST 1u       /* This pass, of those that share an output, writes what belongs to none of them. */
#define FLAG_ACCUMULATES 2u /* The gradient is added to. */

/* A plain f32 sum keeps within the error bound if no term passes through more additions than this. */
#define PLAIN_TERMS 100
#define PLAIN_WEIGHTED_TERMS (PLAIN_TERMS - 4) /* With room for the roundings of a term's weight. */

/* The least that a GPU moves to or from its memory. */
#define TRANSACTION_BYTES 32

/* The box pass fills the scratch with a header (indirect arguments, then the live count), and a record for each box. */
#define BOX_HEADER_BYTES 64
#define BOX_LIVE_COUNT_OFFSET 12
#define BOX_RECORD_BYTES 64
#define BOX_OUTLINE_BYTES 8

#endif
