# The toolkit is found as kforge finds it. Some keep their libraries where the linker looks anyway.
kforge_nvcc := $(shell command -v $(call kforge_quote,$(or $(NVCC),nvcc)) || \
    command -v $(call kforge_quote,$(or $(CUDA_HOME),$(CUDA_PATH),/usr/local/cuda)/bin/nvcc))
kforge_cuda := $(shell nvcc=$$(readlink -f $(call kforge_quote,$(kforge_nvcc))) && \
    for folder in lib64 lib targets/x86_64-linux/lib targets/sbsa-linux/lib; do \
        folder=$${nvcc%/*/*}/$$folder; \
        [ -f "$$folder/libcudart_static.a" ] && printf '%s\n' "$$folder" && break; \
    done)
KFORGE_CUDA_LDLIBS ?= $(if $(kforge_cuda),-L$(call kforge_escape,$(kforge_cuda),\\&)) \
    -lcudart_static -lstdc++ -ldl -lrt -lpthread
