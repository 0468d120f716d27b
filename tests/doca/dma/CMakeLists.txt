softdpu_test(dma LIBRARIES softdpu CONFINED "*BetweenProcesses.*")
