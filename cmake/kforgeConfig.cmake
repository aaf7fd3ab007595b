# find_package(kforge) gives KFORGE_EXECUTABLE and
#
#   kforge_add_kernels(TARGET [ROOT dir] [ARCH arch...] [OPTIONS option...])
#
# which makes TARGET, a library to link. docs/build-systems.md is the manual.

if(CMAKE_VERSION VERSION_LESS 3.18)
  set(kforge_NOT_FOUND_MESSAGE "kforge needs CMake 3.18 or later")
  set(kforge_FOUND FALSE)
  return()
endif()

# This file stands in PREFIX/share/cmake/kforge, wherever PREFIX has been moved.
get_filename_component(_kforge_bin "${CMAKE_CURRENT_LIST_DIR}/../../../bin" ABSOLUTE)
find_program(KFORGE_EXECUTABLE kforge PATHS "${_kforge_bin}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
unset(_kforge_bin)
if(NOT KFORGE_EXECUTABLE)
  set(kforge_NOT_FOUND_MESSAGE "the program kforge is not beside its package; set KFORGE_EXECUTABLE")
  set(kforge_FOUND FALSE)
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)

# Architectures as CMake writes them (80, 90a-real, all-major) in kforge's words. Others stay.
function(_kforge_name_archs result)
  set(names "")
  foreach(arch IN LISTS ARGN)
    if(arch MATCHES "^all(-major)?$")
      string(TOUPPER "${arch}" list)
      string(REPLACE "-" "_" list "CMAKE_CUDA_ARCHITECTURES_${list}")
      _kforge_name_archs(arch ${${list}})
    elseif(arch MATCHES "^([0-9]+)[af]?(-real|-virtual)?$")
      set(arch "sm_${CMAKE_MATCH_1}")
    endif()
    list(APPEND names ${arch})
  endforeach()
  list(JOIN names "," names)
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

# The variables that give kforge this build's compilers.
function(_kforge_name_tools result)
  set(variables CC CXX NVCC NVCC_CCBIN)
  set(languages C CXX CUDA CUDA_HOST)
  set(assignments "")
  foreach(variable language IN ZIP_LISTS variables languages)
    set(compiler "${CMAKE_${language}_COMPILER}")
    get_filename_component(real "${compiler}" REALPATH)
    # A confined compiler cannot reach ccache's folder, and winners are judged under nvcc.
    if(compiler AND NOT real MATCHES "/s?ccache$"
       AND NOT (language STREQUAL "CUDA" AND CMAKE_CUDA_COMPILER_ID STREQUAL "Clang"))
      list(APPEND assignments "${variable}=${compiler}")
    endif()
  endforeach()
  # Make hands its jobserver only to a command that mentions this variable.
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    list(APPEND assignments "MAKE=$(MAKE)")
  endif()
  set(${result} "${assignments}" PARENT_SCOPE)
endfunction()

function(_kforge_name_root result root)
  get_filename_component(folder "${root}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT IS_DIRECTORY "${folder}")
    message(FATAL_ERROR "kforge_add_kernels: ROOT is '${root}', and ${folder} is no folder")
  endif()
  set(options -C "${folder}")
  # Otherwise a kforge.conf further up would bring in all the kernels under it.
  if(NOT root STREQUAL "" AND NOT EXISTS "${folder}/kforge.conf")
    list(APPEND options --sources=.)
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

function(kforge_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROOT" "ARCH;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "kforge_add_kernels: cannot use "
      "'${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}'; write "
      "kforge_add_kernels(TARGET [ROOT dir] [ARCH arch...] [OPTIONS option...])")
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    message(FATAL_ERROR "kforge_add_kernels: the library is for this machine's kind of processor; "
      "to cross-compile, run kforge first and compile the sources that kforge.cmake lists")
  endif()

  _kforge_name_tools(tools)
  _kforge_name_root(options "${arg_ROOT}")
  if(DEFINED arg_ARCH)
    _kforge_name_archs(archs ${arg_ARCH})
    list(APPEND options "--arch=${archs}" --gpu-arch=)
  elseif(CMAKE_CUDA_COMPILER_LOADED AND CMAKE_CUDA_ARCHITECTURES)
    _kforge_name_archs(archs ${CMAKE_CUDA_ARCHITECTURES})
    list(APPEND options "--gpu-arch=${archs}")
  endif()

  set(out "${CMAKE_CURRENT_BINARY_DIR}/kforge/${target}")
  set(library "${out}/libkforge_kernels.a")
  set(needs "${out}/kforge_libs.ld")
  # Only kforge can tell whether a file has gained an annotation, so it runs on every build.
  add_custom_target(${target}_kforge
    COMMAND "${CMAKE_COMMAND}" -E env ${tools}
      "${KFORGE_EXECUTABLE}" ${options} ${arg_OPTIONS} "--out=${out}" --link --brief
    BYPRODUCTS "${library}" "${needs}" "${out}/kforge_kernels.h"
    COMMENT "Running kforge for ${target}"
    USES_TERMINAL VERBATIM)

  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_kforge)
  # The second is for a file that includes the headers of two targets: "TARGET/kforge_kernels.h".
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${out}>" "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/kforge>")
  target_link_libraries(${target} INTERFACE "${library}")
  string(TOLOWER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime)
  if(CMAKE_CUDA_COMPILER_LOADED AND runtime STREQUAL "shared")
    find_package(CUDAToolkit REQUIRED)
    target_link_libraries(${target} INTERFACE "${CUDA_cudart_LIBRARY}")
  endif()
  target_link_libraries(${target} INTERFACE "${needs}")
endfunction()

cmake_policy(POP)
