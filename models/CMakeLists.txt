add_library(hilsense_models INTERFACE)
target_include_directories(hilsense_models INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(hilsense_models SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})
