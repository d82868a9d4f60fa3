#pragma once

/// Compiles a function, with all that it calls, also for AVX2, and picks at load time. Products are
/// never fused, so both versions give the same bits. ThreadSanitizer starts too late for that pick.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__CUDACC__) && \
    !defined(__SANITIZE_THREAD__)
#define HILSENSE_CLONED __attribute__((target_clones("avx2", "default"), flatten))
#else
#define HILSENSE_CLONED
#endif
