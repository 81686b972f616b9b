// Linked into the programs of the ThreadSanitizer build. QProcess starts a child that shares its parent's memory, which
// ThreadSanitizer does not survive; this gives the child a copy.

#include <linux/sched.h>

int __interceptor_clone(int (*start)(void*), void* stack, int flags, void* argument, int* parentId, void* tls,
                        int* childId);

int clone(int (*start)(void*), void* stack, int flags, void* argument, int* parentId, void* tls, int* childId) {
    return __interceptor_clone(start, stack, flags & ~(CLONE_VM | CLONE_VFORK), argument, parentId, tls, childId);
}
