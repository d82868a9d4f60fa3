cmake_minimum_required(VERSION 3.25)
project(hilsense VERSION 0.1.0 DESCRIPTION "Hardware-in-the-loop sensor simulator" LANGUAGES CXX)

option(HILSENSE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(HILSENSE_TESTS "Build the tests" ON)
option(HILSENSE_WERROR "Treat warnings as errors" OFF)

include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

# Dependencies run one way: cli -> bench -> sim -> kernels -> models, and sim -> proto.
add_subdirectory(models)
add_subdirectory(kernels)
add_subdirectory(proto)
add_subdirectory(sim)
add_subdirectory(bench)
add_subdirectory(sim/cli)

include(cmake/Install.cmake)
include(cmake/Debian.cmake)

if(HILSENSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
