find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)

softdpu_layer(base PkgConfig::elfutils)
