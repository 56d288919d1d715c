file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC cldyno_common)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           BUILD_FOLDER="${PROJECT_BINARY_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(test_support PUBLIC -O0)

# unit/ calls the code. cli/ runs the program, on a real OpenCL device. Each file is one test.
foreach(kind unit cli)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  add_executable(${kind}_tests ${sources})
  target_link_libraries(${kind}_tests PRIVATE test_support cldyno_core)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${kind}/${name} COMMAND ${kind}_tests --source-file=*/${name}.cpp)
    set_tests_properties(${kind}/${name} PROPERTIES TIMEOUT 900
                         FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
endforeach()
add_dependencies(cli_tests cldyno)

# tools/fuzz configures a build with the sanitizers. Any other only compiles this, for the linters.
add_library(fuzz_entry OBJECT fuzz/main.cpp)
target_link_libraries(fuzz_entry PRIVATE test_support)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz support/parsers.cpp)
  target_include_directories(fuzz PRIVATE .)
  target_link_libraries(fuzz PRIVATE fuzz_entry cldyno_base cldyno_model cldyno_formats cldyno_fills
                        cldyno_spec cldyno_json cldyno_render cldyno_html -fsanitize=fuzzer)
  target_compile_definitions(fuzz PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
endif()
