# What the Vulkan tests, example and benchmark need beyond larder-vulkan: the target vulkan-loader,
# if there is a loader, and GLSL compiled as they are built.

find_library(LARDER_VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK PATH_SUFFIXES lib)
if(LARDER_VULKAN_LOADER)
    add_library(vulkan-loader INTERFACE IMPORTED)
    target_include_directories(vulkan-loader INTERFACE ${LARDER_VULKAN_FOLDER})
    target_link_libraries(vulkan-loader INTERFACE ${LARDER_VULKAN_LOADER})
endif()

find_program(LARDER_GLSLC glslc DOC "The GLSL compiler")

# Lets the target include NAME, which holds the source's SPIR-V as a C initialiser. Any further
# arguments go to glslc.
function(larder_add_shader target name source)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-shaders)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(OUTPUT ${folder}/${name}
        COMMAND ${LARDER_GLSLC} -Werror -mfmt=c ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                -o ${folder}/${name}
        DEPENDS ${source}
        VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name})
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
