# An outside project, which test_install.c builds against an installed Larder.
cmake_minimum_required(VERSION 3.21)
project(game C CXX)

find_package(larder 0.1 REQUIRED ${WANTED})

foreach(library IN ITEMS larder larder-shared dev dev-shared)
    if(TARGET larder::${library})
        foreach(extension IN ITEMS c cpp)
            add_executable(${library}-${extension} game.${extension})
            target_link_libraries(${library}-${extension} PRIVATE larder::${library})
            if(library MATCHES "^dev")
                target_compile_definitions(${library}-${extension} PRIVATE PROJECT)
            endif()
        endforeach()
    endif()
endforeach()

add_custom_target(pack ALL COMMAND larder::command build ../assets -o made-by-cmake.pack)
