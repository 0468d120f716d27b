# SPDX-License-Identifier: Apache-2.0
# The reader's own project, for run_commands.py, which adds the examples' sources to it. Like most
# DOCA projects it knows nothing of softdpu, and names the SDK's usual place.

project('my_project', 'c')
add_project_arguments('-DDOCA_ALLOW_EXPERIMENTAL_API', language: 'c')
doca = [dependency('doca-common'), dependency('doca-comch'), dependency('doca-dpa'),
        dependency('doca-rdma')]
tools = '/opt/mellanox/doca/tools'

attributes = custom_target('attributes',
  input: 'dpa_initiator_target/attributes.yaml', output: 'attributes.blob',
  command: [tools / 'dpa-app-attributes2blob', '@INPUT@', '@OUTPUT@'])
kernels = custom_target('kernels',
  input: ['dpa_initiator_target/kernels.c', attributes], output: 'kernels.a',
  command: [tools / 'dpacc', '@INPUT0@', '-o', '@OUTPUT@', '--app-name=initiator_target_app',
            '--dpa-proc-attr', '@INPUT1@'])
test('my_program',
  executable('my_program', 'dpa_initiator_target/host.c', kernels, dependencies: doca),
  timeout: 0)

executable('server', 'server.c', 'comch_stream/common.c', 'comch_stream/receiver.c',
  dependencies: doca)
executable('client', 'client.c', 'comch_stream/common.c', 'comch_stream/sender.c',
  dependencies: doca)
