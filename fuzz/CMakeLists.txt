# The fuzz targets, which a test replays. With LARDER_FUZZ, libFuzzer's program runs them too.

pkg_check_modules(LARDER_FUZZ_NEEDS REQUIRED IMPORTED_TARGET jansson libdeflate libwebp)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fuzz-targets STATIC ${sources})
target_include_directories(fuzz-targets PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz-targets PUBLIC larder-decode larder-dev PkgConfig::LARDER_FUZZ_NEEDS)

if(LARDER_FUZZ)
    # Only the product's branches should steer the fuzzer.
    target_compile_options(fuzz-targets PRIVATE -fno-sanitize=fuzzer-no-link)
    add_executable(fuzzer main.c)
    target_link_libraries(fuzzer PRIVATE fuzz-targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
