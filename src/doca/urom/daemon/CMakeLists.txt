# SPDX-License-Identifier: Apache-2.0
softdpu_layer(doca_urom_daemon PkgConfig::elfutils)
