# One .deb with both components. Its Depends are read from the program itself.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hilsense project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Simulates sensors on a GPU or the CPU, and publishes their frames as Protobuf\nover ZeroMQ at exact rates.")

# Only those who link the library need these.
file(READ scripts/install-packages build_packages)
string(REGEX MATCHALL "[a-z0-9-]+-dev" build_packages "${build_packages}")
list(JOIN build_packages ", " build_packages)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, g++, pkg-config, ${build_packages}")

include(CPack)
