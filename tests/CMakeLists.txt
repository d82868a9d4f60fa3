find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB samples CONFIGURE_DEPENDS contract/samples/*.yaml)

add_executable(hilsense_tests support/main.cpp)
file(GLOB layers CONFIGURE_DEPENDS sim/*)
hilsense_sources(hilsense_tests contract kernels models support ${layers})
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(hilsense_tests PRIVATE hilsense_tools hilsense_probes Catch2::Catch2 PkgConfig::GeographicLib)
target_compile_options(hilsense_tests PRIVATE $<$<CONFIG:Release>:-O1>)
# Our watertight triangle test needs each product rounded as it is written.
set_source_files_properties(kernels/traversal_test.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
hilsense_embed(hilsense_tests embedded_contract_samples ${samples})
hilsense_embed(hilsense_tests embedded_fault_rigs ${CMAKE_CURRENT_SOURCE_DIR}/sim/engine/faults/every_fault.yaml)
catch_discover_tests(hilsense_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     PROPERTIES SKIP_REGULAR_EXPRESSION "test skipped:")

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(hilsense_fuzz fuzz/fuzz.cpp)
  target_link_libraries(hilsense_fuzz PRIVATE hilsense_tools)
  target_link_options(hilsense_fuzz PRIVATE -fsanitize=fuzzer)
endif()

if(HILSENSE_HAS_CUDA)
  add_executable(hilsense_faulty gpu/faulty.cu)
  target_link_libraries(hilsense_faulty PRIVATE hilsense_cli)
  target_compile_options(hilsense_faulty PRIVATE --expt-relaxed-constexpr)
endif()
