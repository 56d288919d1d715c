# tests/unit/layers_test.cpp checks what each folder may include. The targets here only decide how
# the files are compiled.

# The OpenMP kernels and the references are what is measured, and get the full optimiser.
add_library(cldyno_kernels OBJECT)
add_unit(cldyno_kernels kernels builtin/*.cpp backend/openmp/*.cpp)
target_link_libraries(cldyno_kernels PRIVATE cldyno_options OpenMP::OpenMP_CXX hwloc::hwloc)
# Vectors are passed only between functions that are inlined, so their calling convention is moot.
target_compile_options(cldyno_kernels PRIVATE -fno-trapping-math -ffp-contract=fast -Wno-psabi)

# So do the files that loop over every element of a buffer, or every access of a kernel.
add_library(cldyno_loops OBJECT)
add_unit(cldyno_loops loops
         data/field_values.cpp data/file_source.cpp data/fill.cpp data/fill_source.cpp
         data/photograph.cpp
         expr/operations.cpp model/element.cpp model/folding.cpp
         source/lexer.cpp source/program_code.cpp
         support/hash.cpp support/pages.cpp
         worker/device/buffer_reader.cpp worker/server/read_back.cpp verify/compare/*.cpp
         simulator/machine/*.cpp
         features/record/ledger.cpp
         features/tune/enumeration.cpp features/tune/points.cpp features/tune/search.cpp)
add_unit(cldyno_loops checker simulator/runtime/*.cpp simulator/checker/*.cpp)
target_link_libraries(cldyno_loops PRIVATE cldyno_options xxHash::xxhash)
target_compile_options(cldyno_loops PRIVATE -fno-trapping-math ${cheap_temporaries})

# All other code waits for a device or for the user, and is compiled for a short build time. Most
# of that time goes to instantiating the standard containers, so files that use the same types share
# a unit. No unit should take much over 15 s, since an edit recompiles its whole unit.
add_library(cldyno_core STATIC $<TARGET_OBJECTS:cldyno_kernels> $<TARGET_OBJECTS:cldyno_loops>)
add_executable(cldyno)
add_unit(cldyno main cli/main.cpp)
add_unit(cldyno_core cli cli/*.cpp)
add_unit(cldyno_core base support/*.cpp expr/*.cpp model/*.cpp data/*.cpp backend/opencl/*.cpp
         backend/nvidia/*.cpp)
add_unit(cldyno_core planner source/*.cpp workload/*.cpp planner/*.cpp planner/*/*.cpp verify/inputs/*.cpp)
add_unit(cldyno_core engine engine/*.cpp engine/*/*.cpp worker/*.cpp worker/*/*.cpp verify/*.cpp
         verify/runs/*.cpp)
add_unit(cldyno_core features features/tune/*.cpp features/record/*.cpp
         features/record/replace/*.cpp)
add_unit(cldyno_core reports features/*/*.cpp report/text/*.cpp report/html/*.cpp)
add_unit(cldyno_core tools simulator/*.cpp simulator/instrument/*.cpp toolchain/*.cpp toolchain/llvm/*.cpp
         report/json/*.cpp)
target_link_libraries(
  cldyno_core
  PUBLIC cldyno_options
  PRIVATE CLI11::CLI11 OpenCL::OpenCL OpenCL::HeadersCpp nlohmann_json::nlohmann_json PNG::PNG Iconv::Iconv
          Threads::Threads ${CMAKE_DL_LIBS}
  INTERFACE $<LINK_ONLY:hwloc::hwloc> $<LINK_ONLY:OpenMP::OpenMP_CXX>)
target_link_libraries(cldyno PRIVATE cldyno_core)
target_precompile_headers(cldyno_core PRIVATE ${common_headers}
                          engine/session.hpp model/report.hpp model/runner.hpp model/workload.hpp
                          support/format.hpp support/text.hpp)
target_precompile_headers(cldyno REUSE_FROM cldyno_core)
set_source_files_properties(support/fmt_library.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
foreach(target cldyno_core cldyno)
  target_compile_options(${target} PRIVATE ${quick_to_compile})
endforeach()
foreach(target cldyno_kernels cldyno_loops cldyno_core cldyno)
  target_compile_options(${target} PRIVATE -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
endforeach()

# Reports quote the OpenMP kernels' source, so the program carries it.
file(GLOB quoted CONFIGURE_DEPENDS builtin/*.?pp)
set(sources_text "")
foreach(path ${quoted})
  file(READ ${path} text)
  if(text MATCHES "M::|Width::")
    get_filename_component(name ${path} NAME)
    string(APPEND sources_text "{\"${name}\", R\"source(${text})source\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endif()
endforeach()
file(CONFIGURE OUTPUT builtin_sources.inc CONTENT "@sources_text@" @ONLY)
target_include_directories(cldyno_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Instrumented kernels call back into the program.
target_link_options(cldyno_core INTERFACE "LINKER:--export-dynamic-symbol=cldyno_*")

# The program writes its man page and its completion from the definition of its commands.
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(TARGET cldyno POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
                   COMMAND cldyno --man-page > ${generated}/cldyno.1
                   COMMAND cldyno --bash-completion > ${generated}/cldyno)

if(MPI_FOUND)
  add_library(cldyno_mpi MODULE features/tune/mpi/module.cpp)
  target_include_directories(cldyno_mpi PRIVATE .)
  target_link_libraries(cldyno_mpi PRIVATE MPI::MPI_CXX -static-libstdc++)
  target_compile_options(cldyno_mpi PRIVATE $<TARGET_PROPERTY:cldyno_options,INTERFACE_COMPILE_OPTIONS>)
  set_target_properties(cldyno_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(cldyno cldyno_mpi)
endif()

if(TARGET CUDA::cupti)
  add_library(cldyno_counters MODULE)
  add_unit(cldyno_counters counters backend/nvidia/cupti/*.cpp)
  target_include_directories(cldyno_counters PRIVATE .)
  target_link_libraries(cldyno_counters PRIVATE CUDA::cupti -static-libstdc++)
  target_compile_options(cldyno_counters PRIVATE $<TARGET_PROPERTY:cldyno_options,INTERFACE_COMPILE_OPTIONS>
                         -fno-sanitize=all)
  set_target_properties(cldyno_counters PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(cldyno cldyno_counters)
endif()

# The recorder is loaded into other programs. So it exports four functions, is never unloaded, links
# no shared C++ library, and has no sanitizer, whose runtime those programs lack.
add_library(cldyno_recorder MODULE)
add_unit(cldyno_recorder recorder recorder/*.cpp)
# It computes the conditions and the sizes in a replacement's header for each launch.
target_sources(cldyno_recorder PRIVATE expr/expression.cpp expr/expression_parser.cpp expr/number.cpp
               expr/operations.cpp support/fmt_library.cpp support/text.cpp)
target_include_directories(cldyno_recorder PRIVATE .)
target_compile_options(cldyno_recorder PRIVATE
                       $<TARGET_PROPERTY:cldyno_options,INTERFACE_COMPILE_OPTIONS> -fno-sanitize=all -O2
                       -ffunction-sections -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
# Its hooks run on each of an application's calls, so they are inlined across files, and look up their
# thread-local variables together.
target_compile_options(cldyno_recorder PRIVATE -fno-semantic-interposition -fno-plt -ftls-model=local-dynamic)
target_link_libraries(cldyno_recorder PRIVATE cldyno_library_headers OpenCL::Headers ${CMAKE_DL_LIBS})
target_link_options(cldyno_recorder PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete,-z,defs
                    LINKER:--gc-sections,-Bsymbolic
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/recorder/exports.map)
set_target_properties(cldyno_recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(cldyno cldyno_recorder)
