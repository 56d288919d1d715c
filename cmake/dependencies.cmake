# Finds the compiler and the libraries. If any are missing, one message names the package of each.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

cmake_host_system_information(RESULT distribution QUERY DISTRIB_ID DISTRIB_ID_LIKE)
# Adds this distribution's package to `missing`, unless the variable `found` is true.
macro(need found debian fedora arch)
  if(${found})
  elseif(distribution MATCHES "fedora")
    list(APPEND missing ${fedora})
  elseif(distribution MATCHES "arch")
    list(APPEND missing ${arch})
  else()
    list(APPEND missing ${debian})
  endif()
endmacro()
macro(stop_if_missing)
  if(missing)
    list(REMOVE_DUPLICATES missing)
    list(JOIN missing " " missing)
    message(FATAL_ERROR "Install these packages, and run cmake again:\n  ${missing}")
  endif()
endmacro()

include(CheckLanguage)
check_language(CXX)
need(CMAKE_CXX_COMPILER g++ gcc-c++ gcc)
if(missing)
  unset(CMAKE_CXX_COMPILER CACHE)  # so that the next run looks again
endif()
stop_if_missing()
enable_language(CXX)

find_package(OpenCL QUIET)
# Fedora ships OpenCL's headers without their CMake packages.
find_path(OpenCLCpp_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIR})
find_package(CLI11 CONFIG QUIET)
find_package(fmt CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
find_package(tomlplusplus CONFIG QUIET)
find_package(xxHash QUIET)
find_package(hwloc QUIET)
find_package(PNG QUIET)
find_package(OpenMP QUIET)
find_package(Iconv REQUIRED)
find_package(Threads REQUIRED)
# The compiler prints the bare name of a library that it does not find.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a OUTPUT_VARIABLE archive)
string(REGEX MATCH "/" has_static_libstdcxx "${archive}")
string(REGEX MATCH "^[0-9]+" major ${CMAKE_CXX_COMPILER_VERSION})

#    what                  Debian and Ubuntu    Fedora and RHEL    Arch
need(OpenCL_LIBRARY        ocl-icd-opencl-dev   ocl-icd-devel      ocl-icd)
need(OpenCL_INCLUDE_DIR    opencl-c-headers     opencl-headers     opencl-headers)
need(OpenCLCpp_INCLUDE_DIR opencl-clhpp-headers opencl-headers     opencl-clhpp)
need(CLI11_FOUND           libcli11-dev         cli11-devel        cli11)
need(fmt_FOUND             libfmt-dev           fmt-devel          fmt)
need(nlohmann_json_FOUND   nlohmann-json3-dev   json-devel         nlohmann-json)
need(tomlplusplus_FOUND    libtomlplusplus-dev  tomlplusplus-devel tomlplusplus)
need(xxHash_FOUND          libxxhash-dev        xxhash-devel       xxhash)
need(hwloc_FOUND           libhwloc-dev         hwloc-devel        hwloc)
need(PNG_FOUND             libpng-dev           libpng-devel       libpng)
need(has_static_libstdcxx  g++                  libstdc++-static   gcc)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  need(OpenMP_FOUND        libomp-${major}-dev  libomp-devel       openmp)
else()
  need(OpenMP_FOUND        g++                  libgomp            gcc)
endif()
if(BUILD_TESTING)
  find_package(doctest CONFIG QUIET)
  need(doctest_FOUND       doctest-dev          doctest-devel      doctest)
endif()
stop_if_missing()

add_library(OpenCL::Headers INTERFACE IMPORTED)
target_include_directories(OpenCL::Headers INTERFACE ${OpenCL_INCLUDE_DIR})
add_library(OpenCL::HeadersCpp INTERFACE IMPORTED)
target_include_directories(OpenCL::HeadersCpp INTERFACE ${OpenCLCpp_INCLUDE_DIR} ${OpenCL_INCLUDE_DIR})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
need(MPI_FOUND libopenmpi-dev openmpi-devel openmpi)
if(missing)
  message(STATUS "Without the package ${missing}, tune cannot share a search among ranks.")
endif()

find_package(CUDAToolkit 12.6 QUIET)
if(NOT TARGET CUDA::cupti)
  message(STATUS "Without the CUDA toolkit 12.6 or later, analyze reads no hardware counters.")
endif()

# A driver may bring a newer libstdc++ than the system's, and then fails to load into a program
# that has loaded the system's. So the program links its own, and no shared C++ library. Of fmt and
# toml++ it takes only the headers, and compiles each library once.
add_library(cldyno_library_headers INTERFACE)
target_include_directories(
  cldyno_library_headers SYSTEM
  INTERFACE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>
            $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
