#include "doca/urom/programs.hpp"

int main(int argc, char** argv) { return softdpu_urom_worker_main(argc, argv); }
