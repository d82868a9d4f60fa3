#pragma once

/// They mark a function that is compiled for both the host and the GPU. The second is for a long
/// one, which is not inlined.
#ifdef __CUDACC__
#define HILSENSE_HD __host__ __device__ __forceinline__
#define HILSENSE_CALLED __host__ __device__ __noinline__
#else
#define HILSENSE_HD inline
#define HILSENSE_CALLED __attribute__((noinline))
#endif

/// Unrolls a short loop, so that the arrays it indexes stay in registers; or keeps a long body
/// single.
#ifdef __CUDA_ARCH__
#define HILSENSE_UNROLL _Pragma("unroll")
#define HILSENSE_NO_UNROLL _Pragma("unroll 1")
#else
#define HILSENSE_UNROLL
#define HILSENSE_NO_UNROLL
#endif
