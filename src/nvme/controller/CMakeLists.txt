find_package(PkgConfig REQUIRED)
pkg_check_modules(liburing REQUIRED IMPORTED_TARGET GLOBAL liburing)

softdpu_layer(nvme_controller PkgConfig::liburing)
# A fortified siglongjmp is another function, which ThreadSanitizer does not follow.
if(SOFTDPU_SANITIZE)
  target_compile_options(softdpu_nvme_controller PRIVATE -U_FORTIFY_SOURCE)
endif()
