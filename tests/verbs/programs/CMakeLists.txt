# Debian's programs cannot load a library that was built with a sanitizer.
if(NOT SOFTDPU_SANITIZE)
  softdpu_test(verbs_programs)
  add_dependencies(verbs_programs_test softdpu_verbs_preload softdpu_command)
endif()
