# Cleaning alone is not worth a search.
ifneq ($(filter-out clean distclean mostlyclean,$(or $(MAKECMDGOALS),all)),)

include $(kforge_place)/kforge.mk
KFORGE_LDLIBS += $(kforge_out)/.kforge/claims.o
KFORGE_HEADER := $(kforge_files)/kforge_kernels.h

# No target here may become the default goal.
kforge_goal := $(.DEFAULT_GOAL)

# kforge compiles with the Makefile's compilers. The `+` in a recipe lets it use the jobserver.
kforge_tools = $(foreach tool,CC CXX NVCC AR,$(if $(filter-out default undefined,$(origin $(tool))),\
    $(tool)='$(subst ','\'',$($(tool)))'))
kforge_made := $(foreach file,kforge.mk kforge_kernels.h libkforge_kernels.a,$(kforge_place)/$(file))
$(kforge_made): kforge_command := $(kforge_command)

# The header and the library are missing only after a `clean` in this very run.
$(kforge_made):
	+@$(kforge_tools) $(kforge_command)

# Make brings the files that it includes up to date before it looks at any other, and starts again
# if one has changed. So kforge runs once, and alone.
ifndef MAKE_RESTARTS
$(kforge_place)/kforge.mk: kforge-always
endif

.PHONY: kforge-always
.DEFAULT_GOAL := $(kforge_goal)

endif
