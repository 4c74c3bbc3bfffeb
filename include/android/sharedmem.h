/* Android's shared memory, on memfd. It is in libneuralnetworks.so. Failures set errno. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A descriptor for `size` bytes of zeros, or -1. `name` may be NULL. */
int ASharedMemory_create(const char* name, size_t size);
/* 0 if the descriptor is not one of shared memory. */
size_t ASharedMemory_getSize(int fd);
/* Without PROT_WRITE, no later mapping can write; that cannot be undone. Gives 0 or -1. */
int ASharedMemory_setProt(int fd, int prot);

#ifdef __cplusplus
}
#endif
