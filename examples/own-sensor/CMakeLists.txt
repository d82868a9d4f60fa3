cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(own_sensor LANGUAGES CXX)

find_package(hilsense 0.1 REQUIRED)

# Compiled by nvcc, the model runs on both back ends. Otherwise it runs on the CPU.
option(WITH_NVCC "Compile the model for the GPU too, if nvcc is found" ON)
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(WITH_NVCC AND CMAKE_CUDA_COMPILER AND hilsense_CUDA_VERSION)
  set(CMAKE_CUDA_ARCHITECTURES ${hilsense_CUDA_ARCHITECTURES} CACHE STRING "GPU architectures")
  enable_language(CUDA)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
endif()

add_executable(own-sensor main.cpp)
target_link_libraries(own-sensor PRIVATE hilsense::hilsense)
