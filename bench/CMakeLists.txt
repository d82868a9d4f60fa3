hilsense_layer(bench USES sim/tools kernels/probes)

file(GLOB workloads CONFIGURE_DEPENDS workloads/*.yaml)
hilsense_embed(hilsense_bench embedded_workloads ${workloads} ${CMAKE_CURRENT_SOURCE_DIR}/make_town.py
               ${CMAKE_CURRENT_SOURCE_DIR}/neighbour.py
               ${PROJECT_SOURCE_DIR}/examples/street.yaml)
file(GLOB street CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/street/*.glb)
hilsense_embed(hilsense_bench embedded_street ${street})
