# SPDX-License-Identifier: Apache-2.0
softdpu_test(argp LIBRARIES softdpu)
