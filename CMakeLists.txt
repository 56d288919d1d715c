cmake_minimum_required(VERSION 3.22)
project(cldyno VERSION 0.1.0 DESCRIPTION "A dynamometer for OpenCL kernels" LANGUAGES CXX)

option(CLDYNO_WERROR "Treat warnings as errors" OFF)
option(CLDYNO_UNITY "Compile each folder as one unit, which makes a first build much faster" ON)
option(CLDYNO_SANITIZE "Build with ASan and UBSan" OFF)
option(BUILD_TESTING "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ${CLDYNO_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Finds a header, and a library if one is named, or says which package has them.
add_library(cldyno_common INTERFACE)
function(need package header)
  find_path(${package}_INCLUDE ${header})
  set(found ${${package}_INCLUDE})
  if(found AND ARGN)
    find_library(${package}_LIBRARY ${ARGN})
    set(found ${${package}_LIBRARY})
    target_link_libraries(cldyno_common INTERFACE ${found})
  endif()
  if(NOT found)
    message(FATAL_ERROR "Install the package ${package}, or run tools/start, which does.")
  endif()
  target_include_directories(cldyno_common SYSTEM INTERFACE ${${package}_INCLUDE})
endfunction()

need(ocl-icd-opencl-dev CL/cl.h OpenCL)
need(opencl-clhpp-headers CL/opencl.hpp)
need(libcli11-dev CLI/CLI.hpp)
need(libfmt-dev fmt/format.h)
need(nlohmann-json3-dev nlohmann/json.hpp)
need(libtomlplusplus-dev toml++/toml.h)
need(libxxhash-dev xxhash.h)
need(libpng-dev png.h png)
need(libhwloc-dev hwloc.h hwloc)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

target_include_directories(cldyno_common INTERFACE host)
target_link_libraries(cldyno_common INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
# g++ 12's -Wrestrict misfires on std::string's operator+.
target_compile_options(cldyno_common INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                       $<$<BOOL:${CLDYNO_WERROR}>:-Werror>)
# A driver may bring a newer libstdc++ than the system's, and then fails to load into a program
# that has loaded the system's. So the program links its own, and no shared C++ library.
target_compile_definitions(cldyno_common INTERFACE FMT_HEADER_ONLY XXH_INLINE_ALL
                           CLDYNO_VERSION="${PROJECT_VERSION}")
if(CLDYNO_SANITIZE)  # ASan intercepts calls into the shared libstdc++
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(cldyno_common INTERFACE ${sanitizers} -Og -g1)
  target_link_options(cldyno_common INTERFACE ${sanitizers})
else()
  target_link_options(cldyno_common INTERFACE -static-libstdc++ -static-libgcc)
endif()

add_subdirectory(host)
include(cmake/install.cmake)

# The program looks for the built-in workloads beside itself, and reads them on every run.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(RELATIVE_PATH kernels ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/kernels)
  file(CREATE_LINK ${kernels} ${PROJECT_BINARY_DIR}/kernels SYMBOLIC)
endif()

if(BUILD_TESTING)
  need(doctest-dev doctest/doctest.h)
  enable_testing()
  add_subdirectory(tests)
endif()
