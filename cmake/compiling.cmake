# How every target is compiled: warnings, sanitizers, ccache, and unity builds.

add_library(cldyno_options INTERFACE)
target_include_directories(cldyno_options INTERFACE host)
target_link_libraries(cldyno_options INTERFACE cldyno_library_headers)
target_compile_definitions(cldyno_options INTERFACE CLDYNO_VERSION="${PROJECT_VERSION}")
# g++ 12's -Wrestrict misfires on std::string's operator+. From 13 on, -Wdangling-reference misfires
# on any function that takes a temporary key and returns a reference into a list.
# clang's -Wshadow objects to the captures that clang 15 needs for structured bindings. Its
# -Wpass-failed reports the traced OpenMP loops, which are meant to stay scalar.
target_compile_options(cldyno_options INTERFACE -Wall -Wextra -Wpedantic -Wconversion
                       $<$<CXX_COMPILER_ID:GNU>:-Wshadow -Wno-restrict -Wno-dangling-reference>
                       $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
                       $<$<BOOL:${CLDYNO_WERROR}>:-Werror>)
# g++ otherwise spends a tenth of its time on collecting garbage. This lets it use 1 GiB first.
target_compile_options(cldyno_options INTERFACE
                       $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
if(CLDYNO_SANITIZE)  # ASan intercepts calls into the shared libstdc++
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(cldyno_options INTERFACE ${sanitizers} -g1)
  target_link_options(cldyno_options INTERFACE ${sanitizers})
else()
  target_link_options(cldyno_options INTERFACE -static-libstdc++ -static-libgcc)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CLDYNO_CCACHE AND CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these settings, ccache passes over every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1
                                  ${CCACHE_PROGRAM})
endif()

set(CMAKE_UNITY_BUILD ${CLDYNO_UNITY})

# Adds the files that match the patterns to the target, as one translation unit. A file that an
# earlier unit has taken stays there.
function(add_unit target unit)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    get_source_file_property(taken ${source} UNITY_GROUP)
    if(NOT taken)
      target_sources(${target} PRIVATE ${source})
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endif()
  endforeach()
endfunction()

# Without these, g++ marks where each temporary's life ends, and then spends a sixth of its time on
# the cleanup code for those marks. They only cost stack space.
set(cheap_temporaries "")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(cheap_temporaries -fstack-reuse=none -fno-lifetime-dse)
endif()
set(quick_to_compile $<$<CONFIG:Release>:-Og> ${cheap_temporaries})

# Nearly every unit includes these.
set(common_headers
    <algorithm> <array> <charconv> <cmath> <cstring> <deque> <filesystem> <functional>
    <map> <memory> <mutex> <numeric> <optional> <set> <span> <sstream> <string> <variant> <vector>)
