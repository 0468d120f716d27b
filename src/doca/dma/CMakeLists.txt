softdpu_doca_library(dma HEADERS doca_dma.h)
