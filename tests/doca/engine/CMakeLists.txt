softdpu_test(engine LIBRARIES softdpu CONFINED "SharedSyncEvent.*")
