# The layers, from the bottom up. docs/architecture.md says what each holds.

# All that hilsense::client links. Its users need no library here but ZeroMQ, Protobuf and fmt.
hilsense_layer(sim/base      USES kernels/host
                             PUBLIC fmt::fmt PRIVATE $<BUILD_INTERFACE:Boost::headers>)
hilsense_layer(sim/wire      USES sim/base proto)
hilsense_layer(sim/transport USES sim/wire PUBLIC PkgConfig::ZeroMQ PRIVATE ${CMAKE_DL_LIBS})
hilsense_layer(sim/client    USES sim/transport)

hilsense_layer(sim/formats   USES sim/base
                             PRIVATE Eigen3::Eigen pugixml::pugixml yaml-cpp::yaml-cpp
                                     PkgConfig::Lz4 PkgConfig::Zip PkgConfig::Zstd ZLIB::ZLIB
                                     Boost::headers nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
hilsense_layer(sim/publish   USES sim/transport
                             PUBLIC $<BUILD_INTERFACE:Boost::headers> PRIVATE PkgConfig::Hwloc)
hilsense_layer(sim/plan      USES sim/formats kernels sim/transport
                             PRIVATE PkgConfig::Assimp PkgConfig::GeographicLib PkgConfig::SndFile
                                     PkgConfig::Stb Boost::headers)
hilsense_layer(sim/engine    USES sim/plan sim/publish)
hilsense_layer(sim/run       USES sim/engine)
hilsense_layer(sim/bridges   USES sim/client sim/formats
                             PRIVATE Boost::headers PkgConfig::Crypto PkgConfig::CycloneDds)
hilsense_layer(sim/tools     USES sim/run sim/client sim/bridges
                             PUBLIC nlohmann_json::nlohmann_json
                             PRIVATE Boost::headers Eigen3::Eigen PkgConfig::SndFile PNG::PNG)
hilsense_layer(sim/cli       USES sim/tools bench PRIVATE Boost::program_options)

add_executable(hilsense cli/main.cpp)
target_link_libraries(hilsense PRIVATE hilsense_cli)

target_include_directories(hilsense_base PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(hilsense_transport SYSTEM PUBLIC $<BUILD_INTERFACE:${CPPZMQ_INCLUDE_DIR}>)
target_compile_definitions(hilsense_cli PRIVATE HILSENSE_VERSION="${PROJECT_VERSION}")

file(GLOB presets CONFIGURE_DEPENDS plan/presets/*.yaml)
hilsense_embed(hilsense_plan embedded_presets ${presets})
hilsense_embed(hilsense_plan embedded_starter ${CMAKE_CURRENT_SOURCE_DIR}/plan/starter.yaml)
hilsense_embed(hilsense_plan embedded_magnetic_model ${CMAKE_CURRENT_SOURCE_DIR}/plan/world/wmm2025.cof)

# It calls the templates that its neighbours specialise, which must not follow it in one unit.
set_source_files_properties(plan/sensors/catalog.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
