file(GLOB sources CONFIGURE_DEPENDS *.cpp)

add_executable(hilsense ${sources})
target_link_libraries(hilsense PRIVATE hilsense_bench hilsense_sim Boost::program_options)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS HILSENSE_VERSION="${PROJECT_VERSION}")
