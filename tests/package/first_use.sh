#!/usr/bin/env bash
# SPDX-License-Identifier: Apache-2.0
# What must work when nothing is installed but the Debian package and what it depends on.
set -euo pipefail
trap 'echo "first_use.sh: this failed: $BASH_COMMAND" >&2' ERR

sdk=/usr/lib/softdpu
cd "$(mktemp -d)"

grep -q Apache-2.0 /usr/share/doc/softdpu/copyright
[[ -z $(find -L $sdk /usr/share/doc/softdpu /usr/lib/cmake -type l) ]] # no link is broken
# Scripts are left out, some link names among them, and DPDK is only suggested.
libraries=$(find $sdk -type f \( -executable -o -name '*.so*' \) ! -name 'libdoca_*' \
  ! -name '*.sh' ! -name rustc ! -name libsoftdpu_dpdk.so -exec ldd {} +)
[[ $libraries == *libsoftdpu.so.0* && $libraries != *'not found'* ]]

[[ $(zcat /usr/share/man/man1/softdpu-run.1.gz) == *SOFTDPU_STRICT* ]]
[[ $(zcat /usr/share/man/man1/dpacc.1softdpu.gz) == *SOFTDPU_DPACC_CHECK* ]]
grep -q link-sdk /usr/share/bash-completion/completions/softdpu
grep -q link-sdk /usr/share/zsh/vendor-completions/_softdpu
grep -q link-sdk /usr/share/fish/vendor_completions.d/softdpu.fish

[[ $(softdpu devices) == *mlx5_1* ]]
[[ $(softdpu demo) == *'messages arrived intact'* ]]
softdpu doctor >doctor.txt || { cat doctor.txt && false; }

eval "$(softdpu env)"
read -ra flags < <(pkg-config --cflags --libs doca-dpa doca-rdma doca-urom doca-common)
flags+=(-DDOCA_ALLOW_EXPERIMENTAL_API)
for header in "$sdk"/include/*.h; do cc -E "$header" "${flags[@]}" >/dev/null; done

# --check needs the most of the compiler.
example=/usr/share/doc/softdpu/examples/dpa_initiator_target
dpa-app-attributes2blob $example/attributes.yaml attributes.blob
dpacc --check $example/kernels.c -o kernels.a --app-name=initiator_target_app \
  --dpa-proc-attr=attributes.blob -DDOCA_ALLOW_EXPERIMENTAL_API
cc $example/host.c kernels.a "${flags[@]}" -o program
softdpu run --strict -- ./program >/dev/null
