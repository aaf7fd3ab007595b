# `make run` tunes what is not cached, links the result into a program, and runs it.

KFORGE ?= kforge
NVCC ?= $(shell command -v nvcc || command -v /usr/local/cuda/bin/nvcc)
CFLAGS ?= -O2
NVCCFLAGS ?= -O2

OBJECTS := build/main.c.o build/measure.c.o build/src/matmul.c.o
ifneq ($(NVCC),)
OBJECTS += build/gpu.cu.o build/src/softmax.cu.o build/src/layer_norm.cu.o
CPPFLAGS += -DWITH_CUDA
else
ARCH_OPTION := --arch cpu
endif

.PHONY: all run clean FORCE

all: build/quickstart

# By default OpenMP's threads spin while they wait, which is slow when other programs want the cores.
run: build/quickstart
	@echo
	@OMP_WAIT_POLICY=passive build/quickstart

# kforge runs every time, and touches only what has changed. Make starts again when it has
# written kforge.mk, which sets KFORGE_CPPFLAGS, KFORGE_LIB and KFORGE_LDLIBS.
ifneq ($(MAKECMDGOALS),clean)
include build/kforge/kforge.mk
endif
ifndef MAKE_RESTARTS
build/kforge/kforge.mk: FORCE
	@'$(KFORGE)' --lib $(ARCH_OPTION)
endif

build/quickstart: $(OBJECTS) $(KFORGE_LIB)
	$(CC) $(LDFLAGS) -o $@ $^ $(KFORGE_LDLIBS)

build/main.c.o build/gpu.cu.o: build/kforge/kforge_kernels.h measure.h
build/measure.c.o: measure.h
build/src/softmax.cu.o build/src/layer_norm.cu.o: src/block.cuh

build/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(KFORGE_CPPFLAGS) $(CFLAGS) -c -o $@ $<

build/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) $(CPPFLAGS) $(KFORGE_CPPFLAGS) $(NVCCFLAGS) -c -o $@ $<

clean:
	rm -rf build
