# include() this file. It sets variables, and adds no target of its own.
#
#   KFORGE_INCLUDE_DIR  holds kforge_kernels.h
#   KFORGE_LIB          the library that `kforge --lib` compiles
#   KFORGE_LDLIBS       what must be linked after it
#   KFORGE_EMITTED      for compiling it yourself instead; each has its COMPILE_OPTIONS set

set(kforge_out "${CMAKE_CURRENT_LIST_DIR}")
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  set(KFORGE_OPENMP_LDLIBS -fopenmp)
else()
  set(KFORGE_OPENMP_LDLIBS -lgomp)
endif()

function(kforge_list_source name)
  cmake_parse_arguments(PARSE_ARGV 1 source "" "" "")
  set_source_files_properties("${kforge_out}/${name}" PROPERTIES
    COMPILE_OPTIONS "${source_UNPARSED_ARGUMENTS}")
  set(KFORGE_EMITTED ${KFORGE_EMITTED} "${kforge_out}/${name}" PARENT_SCOPE)
endfunction()

set(KFORGE_INCLUDE_DIR "${kforge_out}")
set(KFORGE_LIB "${kforge_out}/libkforge_kernels.a")
set(KFORGE_EMITTED "")
set(KFORGE_LDLIBS "")
