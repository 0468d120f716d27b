#include "doca/urom/programs.hpp"

int main(int argc, char** argv) { return softdpu_urom_daemon_main(argc, argv); }
