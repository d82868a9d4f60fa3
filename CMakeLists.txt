cmake_minimum_required(VERSION 3.25)
project(hilsense VERSION 0.1.0 DESCRIPTION "Hardware-in-the-loop sensor simulator" LANGUAGES CXX)

option(HILSENSE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(HILSENSE_TESTS "Build the tests" ON)
option(HILSENSE_WERROR "Treat warnings as errors" OFF)

include(cmake/Compilers.cmake)
include(cmake/ClientDependencies.cmake)
# CMake 3.25 reads its -isystem in one way at first and in another from the cache, which would have
# the second build compile everything again. zmq.h includes none of those headers.
set_target_properties(PkgConfig::ZeroMQ PROPERTIES INTERFACE_COMPILE_OPTIONS ""
                                                   INTERFACE_INCLUDE_DIRECTORIES ${ZeroMQ_INCLUDEDIR})
include(cmake/Dependencies.cmake)
if(missing)
  message(FATAL_ERROR "These were not found: ${missing}. scripts/install-packages installs them.")
endif()
find_path(CPPZMQ_INCLUDE_DIR zmq.hpp REQUIRED)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)

add_subdirectory(models)
add_subdirectory(kernels)
add_subdirectory(proto)
add_subdirectory(sim)
add_subdirectory(bench)

include(cmake/Install.cmake)
include(cmake/Debian.cmake)

if(HILSENSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
