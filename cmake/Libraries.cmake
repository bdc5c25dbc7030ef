# The libraries and the command. A source file belongs to the library of its folder.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

function(larder_sources result)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

pkg_check_modules(LARDER_RUNTIME_NEEDS REQUIRED IMPORTED_TARGET libzstd)
larder_sources(runtime_sources base pixels blob pack server)
add_library(larder STATIC ${runtime_sources})
target_include_directories(larder PUBLIC include PRIVATE src)
target_link_libraries(larder PRIVATE PkgConfig::LARDER_RUNTIME_NEEDS Threads::Threads m)
add_library(larder::larder ALIAS larder)

if(NOT LARDER_TOOLS)
    return()
endif()

pkg_check_modules(LARDER_DEV_NEEDS REQUIRED IMPORTED_TARGET libdeflate libjpeg libutf8proc)
larder_sources(dev_sources import cook declare project)
add_library(larder-dev STATIC ${dev_sources})
target_include_directories(larder-dev PRIVATE src)
target_link_libraries(larder-dev PUBLIC larder PRIVATE PkgConfig::LARDER_DEV_NEEDS)
add_library(larder::dev ALIAS larder-dev)

pkg_check_modules(LARDER_COMMAND_NEEDS REQUIRED IMPORTED_TARGET jansson)
larder_sources(command_sources cli)
add_executable(larder-command ${command_sources})
set_target_properties(larder-command PROPERTIES OUTPUT_NAME larder)
target_include_directories(larder-command PRIVATE src)
target_link_libraries(larder-command PRIVATE larder-dev PkgConfig::LARDER_COMMAND_NEEDS)
