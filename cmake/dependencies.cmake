# Finds the libraries. If any are missing, one message names the Debian package of each.
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

find_package(OpenCL QUIET)
find_package(OpenCLHeaders CONFIG QUIET)
find_package(OpenCLHeadersCpp CONFIG QUIET)
find_package(CLI11 CONFIG QUIET)
find_package(fmt CONFIG QUIET)
find_package(nlohmann_json CONFIG QUIET)
find_package(tomlplusplus CONFIG QUIET)
find_package(xxHash QUIET)
find_package(hwloc QUIET)
find_package(PNG QUIET)
find_package(Iconv REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
set(required
    OpenCL ocl-icd-opencl-dev
    OpenCLHeaders opencl-c-headers
    OpenCLHeadersCpp opencl-clhpp-headers
    CLI11 libcli11-dev
    fmt libfmt-dev
    nlohmann_json nlohmann-json3-dev
    tomlplusplus libtomlplusplus-dev
    xxHash libxxhash-dev
    hwloc libhwloc-dev
    PNG libpng-dev)
if(BUILD_TESTING)
  find_package(doctest CONFIG QUIET)
  list(APPEND required doctest doctest-dev)
endif()

set(missing "")
while(required)
  list(POP_FRONT required name debian_package)
  if(NOT ${name}_FOUND)
    string(APPEND missing " ${debian_package}")
  endif()
endwhile()
if(missing)
  message(FATAL_ERROR "Install these packages, or run tools/start, which does:${missing}")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "Without the package libopenmpi-dev, tune cannot share a search among ranks.")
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
