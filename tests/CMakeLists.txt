add_library(test_helpers OBJECT)
add_unit(test_helpers helpers helpers/*.cpp)
target_link_libraries(test_helpers PUBLIC cldyno_options doctest::doctest nlohmann_json::nlohmann_json)
target_include_directories(test_helpers PUBLIC .)
target_compile_definitions(test_helpers PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           BUILD_FOLDER="${PROJECT_BINARY_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(test_helpers PUBLIC ${quick_to_compile})
target_precompile_headers(test_helpers REUSE_FROM cldyno_core)

# unit/ calls the code. cli/ runs the program, on a real OpenCL device. Each file is one test.
foreach(kind unit cli)
  add_executable(${kind}_tests)
  add_unit(${kind}_tests ${kind} ${kind}/*.cpp)
  target_link_libraries(${kind}_tests PRIVATE test_helpers cldyno_core)
  target_precompile_headers(${kind}_tests REUSE_FROM cldyno_core)
  get_target_property(sources ${kind}_tests SOURCES)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${kind}/${name} COMMAND ${kind}_tests --source-file=*/${name}.cpp)
    set_tests_properties(${kind}/${name} PROPERTIES TIMEOUT 900 LABELS ${kind}
                         FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
  add_dependencies(${kind}_tests cldyno)
endforeach()

# python/ tests the package, in the environment that tools/test makes.
add_test(NAME python/package COMMAND ${PROJECT_SOURCE_DIR}/build/python/bin/pytest -q -p no:cacheprovider
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python/package PROPERTIES TIMEOUT 900 LABELS python
                     ENVIRONMENT CLDYNO_PROGRAM=$<TARGET_FILE:cldyno>)

# These libraries are preloaded. If they exported operator delete, it would displace ASan's.
set(private_runtime -static-libstdc++ -Wl,--exclude-libs,ALL)

add_library(faulty_driver MODULE driver/faulty_driver.cpp)
target_link_libraries(faulty_driver PRIVATE ${CMAKE_DL_LIBS} ${private_runtime})
add_dependencies(cli_tests faulty_driver)

add_library(fake_card MODULE driver/fake_card.cpp)
set_target_properties(fake_card PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY fake_card)
target_link_libraries(fake_card PRIVATE ${private_runtime})
add_custom_command(TARGET fake_card POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 fake_card/libnvidia-ml.so.1)
add_dependencies(cli_tests fake_card)
if(TARGET cldyno_counters)
  add_library(fake_sampler MODULE driver/fake_sampler.cpp)
  target_link_libraries(fake_sampler PRIVATE CUDA::cupti ${CMAKE_DL_LIBS} ${private_runtime})
  target_compile_definitions(fake_sampler PRIVATE $<$<BOOL:${CLDYNO_SANITIZE}>:UNDER_ASAN>)
  add_dependencies(cli_tests fake_sampler)
endif()

# The results of these depend on the driver, so they are repeated on each runtime.
foreach(name binding cache capture faults fixtures fold images kernels modes pointers precompiled record replace sources structs verdicts verification)
  set_tests_properties(cli/${name}_test PROPERTIES LABELS "cli;device")
endforeach()

# The preset `fuzz` links this with libFuzzer. Any other build only compiles it, for the linters.
add_library(fuzz_entry OBJECT fuzz/main.cpp)
target_link_libraries(fuzz_entry PRIVATE test_helpers)
target_precompile_headers(fuzz_entry REUSE_FROM cldyno_core)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz helpers/parsers.cpp)
  target_include_directories(fuzz PRIVATE .)
  target_link_libraries(fuzz PRIVATE fuzz_entry cldyno_core -fsanitize=fuzzer)
  target_compile_definitions(fuzz PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
endif()

# These are applications for `record`. Like real ones, they have no sanitizer.
function(add_application name)
  add_executable(${name})
  add_unit(${name} ${name} ${ARGN})
  target_compile_options(${name} PRIVATE $<TARGET_PROPERTY:cldyno_options,INTERFACE_COMPILE_OPTIONS>
                         -fno-sanitize=all -O0 -Wno-deprecated-declarations)
  target_link_libraries(${name} PRIVATE OpenCL::OpenCL OpenCL::HeadersCpp Threads::Threads
                        -static-libstdc++ -static-libgcc)
  add_dependencies(cli_tests ${name})
endfunction()
add_application(scenarios application/*.cpp)
add_application(denoise ${PROJECT_SOURCE_DIR}/docs/examples/denoise.cpp)
