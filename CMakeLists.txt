cmake_minimum_required(VERSION 3.21)

file(STRINGS include/larder/base.h version_lines REGEX "#define LARDER_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(larder VERSION ${version} DESCRIPTION "An asset system for games" LANGUAGES C)

include(CMakeDependentOption)
option(LARDER_TOOLS "Build larder-dev and the larder command" ON)
option(LARDER_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
# The shared libraries hide their internals with flags that only ELF linkers have.
cmake_dependent_option(LARDER_SHARED "Build shared libraries beside the static ones"
                       ${PROJECT_IS_TOP_LEVEL} "CMAKE_EXECUTABLE_FORMAT STREQUAL ELF" OFF)
cmake_dependent_option(LARDER_EXAMPLES "Build the examples" OFF LARDER_TOOLS OFF)
cmake_dependent_option(LARDER_TESTS "Build the tests" OFF LARDER_TOOLS OFF)
cmake_dependent_option(LARDER_GPU_TESTS "Also test each real GPU backend" OFF LARDER_TESTS OFF)
cmake_dependent_option(LARDER_BENCH "Build the benchmarks" OFF LARDER_TOOLS OFF)
option(LARDER_WERROR "Treat warnings as errors" OFF)
set(LARDER_SANITIZE "" CACHE STRING "Sanitizers for everything, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Options.cmake)
include(cmake/AddLibrary.cmake)
include(cmake/Install.cmake)
include(cmake/Libraries.cmake)

if(LARDER_EXAMPLES)
    add_subdirectory(examples)
endif()
if(LARDER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(LARDER_BENCH)
    add_subdirectory(bench)
endif()
