# What the simulator needs beyond ClientDependencies.cmake. Also installed, so that the package finds
# the same libraries. `missing` lists those that were not found.
find_package(Boost QUIET CONFIG COMPONENTS program_options)
find_package(Eigen3 QUIET CONFIG)
find_package(embree QUIET)
find_package(PNG QUIET)
find_package(pugixml QUIET)
find_package(nlohmann_json QUIET)
find_package(ZLIB QUIET)
find_package(yaml-cpp QUIET)
if(TARGET yaml-cpp AND NOT TARGET yaml-cpp::yaml-cpp) # its name before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

pkg_check_modules(GeographicLib QUIET IMPORTED_TARGET geographiclib)
pkg_check_modules(Assimp QUIET IMPORTED_TARGET assimp)
pkg_check_modules(Stb QUIET IMPORTED_TARGET stb)
pkg_check_modules(SndFile QUIET IMPORTED_TARGET sndfile)
pkg_check_modules(Zstd QUIET IMPORTED_TARGET libzstd)
pkg_check_modules(Hwloc QUIET IMPORTED_TARGET hwloc)
pkg_check_modules(Zip QUIET IMPORTED_TARGET libzip)
pkg_check_modules(Lz4 QUIET IMPORTED_TARGET liblz4)
pkg_check_modules(Crypto QUIET IMPORTED_TARGET libcrypto)
pkg_check_modules(CycloneDds QUIET IMPORTED_TARGET CycloneDDS)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
set(Random123_FOUND ${RANDOM123_INCLUDE_DIR})

set(missing "")
foreach(name Boost Eigen3 embree PNG pugixml nlohmann_json ZLIB yaml-cpp GeographicLib Assimp Stb
             SndFile Zstd Hwloc Zip Lz4 Crypto CycloneDds Random123)
  if(NOT ${name}_FOUND)
    list(APPEND missing ${name})
  endif()
endforeach()
