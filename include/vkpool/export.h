/* Linkage of the public functions, and the version of these headers. */
#ifndef VKPOOL_EXPORT_H
#define VKPOOL_EXPORT_H

#define VKP_VERSION_MAJOR 2
#define VKP_VERSION_MINOR 0
#define VKP_VERSION_PATCH 0

/* Only the build of the shared library defines VKP_EXPORTING. Callers define nothing, however they link. */
#if defined(VKP_EXPORTING) && defined(_WIN32)
#define VKP_API __declspec(dllexport)
#elif defined(VKP_EXPORTING)
#define VKP_API __attribute__((visibility("default")))
#else
#define VKP_API
#endif

#ifdef __cplusplus
#define VKP_BEGIN_DECLARATIONS extern "C" {
#define VKP_END_DECLARATIONS }
#else
#define VKP_BEGIN_DECLARATIONS
#define VKP_END_DECLARATIONS
#endif

#endif
