/* Marks what the library exports. */
#ifndef PMUKIT_EXPORT_H
#define PMUKIT_EXPORT_H

#ifdef __cplusplus
#define PMUKIT_API extern "C" __attribute__((visibility("default")))
#else
#define PMUKIT_API extern __attribute__((visibility("default")))
#endif

#endif
