# SPDX-License-Identifier: Apache-2.0
# Builds the examples against an installed softdpu:
#
#   softdpu run -- meson setup build
#   ninja -C build

project('softdpu-examples', 'c', meson_version: '>= 0.59')
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')

common = dependency('doca-common')
comch = dependency('doca-comch')
dpa = dependency('doca-dpa')
rdma = dependency('doca-rdma')

# dpacc compiles kernels into an archive, which defines the app that --app-name names.
dpacc = [
  find_program('dpacc'), '@INPUT0@', '-o', '@OUTPUT@',
  '--hostcc', ' '.join(meson.get_compiler('c').cmd_array()),
  '--devicecc-options', '-DDOCA_ALLOW_EXPERIMENTAL_API -O2 -MMD -MF @DEPFILE@',
]

attributes = custom_target('attributes',
  input: 'dpa_initiator_target/attributes.yaml', output: 'attributes.blob',
  command: [find_program('dpa-app-attributes2blob'), '@INPUT@', '@OUTPUT@'])
kernels = custom_target('initiator_target_app',
  input: ['dpa_initiator_target/kernels.c', attributes],
  output: 'initiator_target_app.a', depfile: 'initiator_target_app.d',
  command: [dpacc, '--app-name', 'initiator_target_app', '--dpa-proc-attr', '@INPUT1@'])
executable('dpa_initiator_target', 'dpa_initiator_target/host.c', kernels,
  dependencies: [dpa, rdma, common])

kernels = custom_target('echo_app',
  input: 'comch_dpa_echo/kernels.c', output: 'echo_app.a', depfile: 'echo_app.d',
  command: [dpacc, '--app-name', 'echo_app'])
executable('comch_dpa_echo', 'comch_dpa_echo/host.c', kernels, dependencies: [comch, dpa, common])

executable('comch_stream',
  'comch_stream/main.c', 'comch_stream/common.c', 'comch_stream/receiver.c', 'comch_stream/sender.c',
  dependencies: [comch, common])

rdmacm = dependency('librdmacm', required: false)
uuid = dependency('uuid', required: false)
if rdmacm.found() and uuid.found() and meson.get_compiler('c').has_header('nvme/types.h')
  executable('sta_target',
    'sta_target/main.c', 'sta_target/offload.c', 'sta_target/io_queue.c',
    'sta_target/admin_queue.c', 'sta_target/controller.c',
    dependencies: [dependency('doca-sta'), common, rdmacm, dependency('libibverbs'), uuid])
else
  message('sta_target is left out: it needs rdma-core, libnvme and libuuid',
    '(Debian: librdmacm-dev libnvme-dev uuid-dev)')
endif

urom = dependency('doca-urom', required: false)
mpi = dependency('mpi-c', required: false)
if urom.found() and mpi.found()
  ucx = dependency('ucx')
  shared_module('allreduce',
    'urom_allreduce/plugin.c', 'urom_allreduce/reduction.c', 'urom_allreduce/transport.c',
    name_prefix: '', dependencies: [urom, common, ucx])
  executable('urom_allreduce',
    'urom_allreduce/main.c', 'urom_allreduce/offload.c', 'urom_allreduce/transport.c',
    dependencies: [urom, common, ucx, mpi])
else
  message('urom_allreduce is left out: it needs UROM and MPI (Debian: libopenmpi-dev)')
endif
