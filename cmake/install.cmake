# What `cmake --install` and CPack ship. The program finds the rest relative to itself, so the folders
# under the prefix are fixed, and the prefix can move.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)  # packing need not build the tests

install(TARGETS cldyno RUNTIME DESTINATION bin)
install(DIRECTORY kernels DESTINATION share/cldyno)
install(DIRECTORY docs DESTINATION share/doc/cldyno)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/cldyno)
install(FILES LICENSE DESTINATION share/doc/cldyno RENAME copyright)
install(FILES ${PROJECT_BINARY_DIR}/generated/cldyno.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/generated/cldyno DESTINATION share/bash-completion/completions)
install(TARGETS cldyno_recorder LIBRARY DESTINATION lib/cldyno)
if(TARGET cldyno_mpi)
  install(TARGETS cldyno_mpi LIBRARY DESTINATION lib/cldyno COMPONENT mpi)
endif()

if(TARGET cldyno_counters)
  install(TARGETS cldyno_counters LIBRARY DESTINATION lib/cldyno COMPONENT counters)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME cldyno-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cldyno project")
set(CPACK_PACKAGE_DESCRIPTION "Builds, verifies, times, tunes and explains them, with no host code.")
set(CPACK_STRIP_FILES ON)

# Each module is a package of its own, so that the program pulls in neither MPI nor CUDA.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME cldyno)
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, binutils, clang")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "cldyno-mpi, cldyno-counters")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME cldyno-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "cldyno (= ${PROJECT_VERSION}), openmpi-bin")
set(CPACK_DEBIAN_MPI_DESCRIPTION "Lets `cldyno tune` share a search among MPI ranks.")
set(CPACK_DEBIAN_COUNTERS_PACKAGE_NAME cldyno-counters)
set(CPACK_DEBIAN_COUNTERS_PACKAGE_SHLIBDEPS OFF)  # the CUDA toolkit often belongs to no package
set(CPACK_DEBIAN_COUNTERS_PACKAGE_DEPENDS "cldyno (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_COUNTERS_DESCRIPTION "Lets `cldyno analyze` read NVIDIA's hardware counters through CUPTI.")
include(CPack)
