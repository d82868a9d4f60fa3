file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.yaml)

add_library(hilsense_bench STATIC ${sources})
target_link_libraries(hilsense_bench PUBLIC hilsense_sim)
hilsense_embed(hilsense_bench embedded_workloads ${workloads} ${CMAKE_CURRENT_SOURCE_DIR}/make_town.py)
