hilsense_layer(kernels/host   USES models PUBLIC Threads::Threads)
hilsense_layer(kernels        USES kernels/host PRIVATE embree
                              SOURCES clock_fit.cpp cpu/cpu_executor.cpp cpu/embree_tracer.cpp
                                      cpu/noise_tape.cpp cpu/run_edits.cpp cpu/runners.cpp live_ring.cpp
                                      passes.cpp rays/bvh_builder.cpp)
hilsense_layer(kernels/probes USES kernels PRIVATE embree
                              SOURCES probes/embree_baseline.cpp probes/fans.cpp)

set_target_properties(hilsense_kernels hilsense_probes PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(cpu/runners.cpp cpu/noise_tape.cpp cpu/run_edits.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=off")

if(NOT HILSENSE_HAS_CUDA)
  target_sources(hilsense_kernels PRIVATE without_cuda.cpp)
  target_sources(hilsense_probes PRIVATE probes/without_cuda.cpp)
  return()
endif()

# Through an object library, so that linking a layer does not take the CUDA language.
function(add_cuda_sources target)
  add_library(${target}_cuda OBJECT ${ARGN})
  target_include_directories(${target}_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${target}_cuda PRIVATE hilsense_models)
  target_compile_options(${target}_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Werror=cross-execution-space-call>")
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_cuda>)
endfunction()

file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp cuda/*.cu)
add_cuda_sources(hilsense_kernels ${cuda_sources})
add_cuda_sources(hilsense_probes probes/probes.cpp probes/fan_kernel.cu probes/sleep_kernel.cu)
set_source_files_properties(cuda/scalar_kernels.cu PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-spills)
# Rays need no exact quotients, and their many divisions would take ten times as long.
set_source_files_properties(cuda/ray_kernels.cu PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false")
# Linked statically, so that the same binary starts on a machine without a driver.
target_link_libraries(hilsense_kernels PUBLIC $<BUILD_INTERFACE:$<LINK_ONLY:CUDA::cudart_static>>
                                              $<INSTALL_INTERFACE:hilsense::cuda_runtime>)
