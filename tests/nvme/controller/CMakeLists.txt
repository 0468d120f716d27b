softdpu_test(nvme_controller LIBRARIES softdpu)
