# Each bench/NAME.c is one program, bench_NAME, which takes the folder of a real game's data.

pkg_check_modules(LARDER_BENCH_NEEDS REQUIRED IMPORTED_TARGET libpng stb)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(bench-support STATIC ${support_sources})
target_include_directories(bench-support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench-support PUBLIC larder-dev PkgConfig::LARDER_BENCH_NEEDS m)

file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET vulkan-loader)
    message(STATUS "Skipping bench_vulkan: it needs Vulkan's headers and loader")
    list(FILTER bench_sources EXCLUDE REGEX "/vulkan\\.c$")
endif()
foreach(source IN LISTS bench_sources)
    cmake_path(GET source STEM name)
    add_executable(bench_${name} ${source})
    target_link_libraries(bench_${name} PRIVATE bench-support)
endforeach()

if(TARGET bench_vulkan)
    target_sources(bench_vulkan PRIVATE ${PROJECT_SOURCE_DIR}/examples/gpu/vulkan_device.c)
    target_include_directories(bench_vulkan PRIVATE ${PROJECT_SOURCE_DIR}/examples/gpu)
    target_link_libraries(bench_vulkan PRIVATE larder-vulkan vulkan-loader)
endif()
