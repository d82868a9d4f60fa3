#pragma once

/// Marks a function that is compiled for both the host and the GPU.
#ifdef __CUDACC__
#define HILSENSE_HD __host__ __device__ __forceinline__
#else
#define HILSENSE_HD inline
#endif

/// Unrolls a short loop, so that the arrays it indexes stay in registers.
#ifdef __CUDA_ARCH__
#define HILSENSE_UNROLL _Pragma("unroll")
#else
#define HILSENSE_UNROLL
#endif
