# One object library a folder. tests/unit/layers_test.cpp holds what each may include.
set(number_crunching base model fills native measure analysis tracer)
add_library(cldyno_core INTERFACE)
foreach(folder ${number_crunching} worker cli spec study render opencl formats toolchain
                json html tuning)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(cldyno_${folder} OBJECT ${sources})
  target_link_libraries(cldyno_${folder} PUBLIC cldyno_common)
  target_compile_options(cldyno_${folder} PRIVATE -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  # The other folders wait for the device or the user, and compile in half the time at -O1.
  if(folder IN_LIST number_crunching)
    target_compile_options(cldyno_${folder} PRIVATE -fno-trapping-math)
  else()
    target_compile_options(cldyno_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(NOT folder STREQUAL cli)
    target_link_libraries(cldyno_core INTERFACE cldyno_${folder} $<TARGET_OBJECTS:cldyno_${folder}>)
  endif()
endforeach()

target_link_libraries(cldyno_native PUBLIC OpenMP::OpenMP_CXX)
# Vectors are passed only between functions that are inlined, so their calling convention is moot.
target_compile_options(cldyno_native PRIVATE -ffp-contract=fast -Wno-psabi)

# Reports quote the OpenMP kernels' source, so the program carries it.
file(GLOB quoted CONFIGURE_DEPENDS native/*.?pp)
set(sources_text "")
foreach(path ${quoted})
  file(READ ${path} text)
  if(text MATCHES "M::|Width::")
    get_filename_component(name ${path} NAME)
    string(APPEND sources_text "{\"${name}\", R\"source(${text})source\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endif()
endforeach()
file(CONFIGURE OUTPUT native_sources.inc CONTENT "@sources_text@" @ONLY)
target_include_directories(cldyno_native PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Instrumented kernels call back into the program.
target_link_options(cldyno_core INTERFACE "LINKER:--export-dynamic-symbol=cldyno_*")

add_executable(cldyno)
target_link_libraries(cldyno PRIVATE cldyno_cli cldyno_core)

# The program writes its man page and its completion from the definition of its commands.
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(TARGET cldyno POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
                   COMMAND cldyno --man-page > ${generated}/cldyno.1
                   COMMAND cldyno --bash-completion > ${generated}/cldyno)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_library(cldyno_mpi MODULE mpi/module.cpp)
  target_include_directories(cldyno_mpi PRIVATE .)
  target_link_libraries(cldyno_mpi PRIVATE MPI::MPI_CXX -static-libstdc++)
  target_compile_options(cldyno_mpi PRIVATE $<TARGET_PROPERTY:cldyno_common,INTERFACE_COMPILE_OPTIONS>)
  set_target_properties(cldyno_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(cldyno cldyno_mpi)
else()
  message(STATUS "Without the package libopenmpi-dev, tune cannot share a search among ranks.")
endif()
