# Include this file. It sets variables and has no rules.
#
#   KFORGE_CPPFLAGS    finds kforge_kernels.h
#   KFORGE_LIB         the library that `kforge --lib` compiles
#   KFORGE_LDLIBS      what must be linked after it
#   KFORGE_EMITTED     for compiling it yourself instead, each with the flags in
#   KFORGE_FLAGS_NAME  where NAME is the source's name without its folder

# Make's word functions split paths at spaces, so the shell takes this file's path off the end of
# MAKEFILE_LIST. In brackets, a special character means the same in a prerequisite and in a recipe.
kforge_hash := \#
kforge_quote = '$(subst ','\'',$1)'
kforge_escape = $(shell printf '%s\n' $(call kforge_quote,$1) | \
    sed 's/[][!"$(kforge_hash)$$&'\''()*;<>?\\`{|}~]/$2/g; s/ /\\ /g')
kforge_folder := $(shell list=$(call kforge_quote,$(value MAKEFILE_LIST)); \
    while [ ! -f "$$list" ] && [ "$$list" != "$${list$(kforge_hash)* }" ]; do \
        list=$${list$(kforge_hash)* }; \
    done; dirname -- "$$list")
kforge_out := $(call kforge_escape,$(kforge_folder),\\&)
kforge_files := $(call kforge_escape,$(kforge_folder),[\\&])

# The processor that $(CC) compiles for, such as x86_64.
kforge_machine := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
# -lgomp, unlike -fopenmp, is also right where nvcc links.
KFORGE_OPENMP_LDLIBS ?= $(if $(findstring clang,$(CC)),-fopenmp,-lgomp)

KFORGE_CPPFLAGS := -I$(kforge_out)
KFORGE_LIB := $(kforge_files)/libkforge_kernels.a
KFORGE_EMITTED :=
KFORGE_LDLIBS :=
