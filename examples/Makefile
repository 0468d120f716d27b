# SPDX-License-Identifier: Apache-2.0
# Builds the examples against an installed softdpu, into build/:
#
#   softdpu run -- make

ifneq ($(shell pkg-config --exists doca-common && echo found),found)
  $(error pkg-config finds no doca-common. Run: softdpu run -- make)
endif

CFLAGS ?= -O2 -g
override CPPFLAGS += -DDOCA_ALLOW_EXPERIMENTAL_API

programs := dpa_initiator_target comch_dpa_echo comch_stream
ifeq ($(shell pkg-config --exists doca-urom mpi-c && echo found),found)
  programs += urom_allreduce allreduce.so
else
  $(info urom_allreduce is left out: it needs UROM and MPI (Debian: libopenmpi-dev))
endif
ifeq ($(shell pkg-config --exists librdmacm uuid && \
              $(CC) -E -include nvme/types.h -x c /dev/null >/dev/null 2>&1 && echo found),found)
  programs += sta_target
else
  $(info sta_target is left out: it needs rdma-core, libnvme and libuuid \
         (Debian: librdmacm-dev libnvme-dev uuid-dev))
endif

.PHONY: all
all: $(addprefix build/,$(programs))

# $(call link,MODULES) compiles and links a rule's sources and archives.
link = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c %.a,$^) -o $@ \
       $(shell pkg-config --cflags --libs $1 doca-common)

# dpacc compiles kernels into an archive, which defines the app that --app-name names.
dpacc = dpacc $(filter %.c,$^) -o $@ --app-name=$(basename $(@F)) --hostcc='$(CC)' \
        --devicecc-options='$(CPPFLAGS) $(CFLAGS)'

build:
	mkdir -p $@

build/attributes.blob: dpa_initiator_target/attributes.yaml | build
	dpa-app-attributes2blob $< $@

build/initiator_target_app.a: $(addprefix dpa_initiator_target/,kernels.c shared.h) build/attributes.blob
	$(dpacc) --dpa-proc-attr=build/attributes.blob

build/dpa_initiator_target: dpa_initiator_target/host.c build/initiator_target_app.a
	$(call link,doca-dpa doca-rdma)

build/echo_app.a: $(addprefix comch_dpa_echo/,kernels.c shared.h) | build
	$(dpacc)

build/comch_dpa_echo: comch_dpa_echo/host.c build/echo_app.a
	$(call link,doca-comch doca-dpa)

build/comch_stream: $(wildcard comch_stream/*.[ch]) | build
	$(call link,doca-comch)

build/sta_target: $(wildcard sta_target/*.[ch]) | build
	$(call link,doca-sta librdmacm libibverbs uuid)

urom_shared := urom_allreduce/transport.c $(wildcard urom_allreduce/*.h)

build/allreduce.so: $(addprefix urom_allreduce/,plugin.c reduction.c) $(urom_shared) | build
	$(call link,doca-urom ucx) -shared -fPIC

build/urom_allreduce: $(addprefix urom_allreduce/,main.c offload.c) $(urom_shared) | build
	$(call link,doca-urom ucx mpi-c)
