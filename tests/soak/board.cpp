// SPDX-License-Identifier: Apache-2.0
#include "soak/board.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "support/command.hpp"

namespace softdpu::test::soak {

Board& Board::get() {
  static Board* const board = [] {
    const int file = open((scratch() / "board").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void* memory = ftruncate(file, sizeof(Board)) == 0
                       ? mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "the board");
    close(file);
    return static_cast<Board*>(memory);
  }();
  return *board;
}

}  // namespace softdpu::test::soak
