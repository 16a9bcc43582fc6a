# libpmukit as programs use it. programs/scenes.c is built once for each way of linking and checking.

if(CMAKE_CROSSCOMPILING)
    return()
endif()

add_executable(library.scenes programs/scenes.c)
target_link_libraries(library.scenes PRIVATE pmukit_shared)
target_compile_options(library.scenes PRIVATE -fopenmp)
target_link_options(library.scenes PRIVATE -fopenmp)
add_dependencies(library.scenes pmukit)

# The others are about how the library is built and linked, which the sanitizers change.
set(scripts test_regions.py test_alone.py)
if(NOT PMUKIT_SANITIZE)
    file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)

    # These folders hold all of the library's state that threads share.
    pmukit_sources(sources api base region)
    add_executable(library.scenes_tsan programs/scenes.c ${sources})
    target_link_libraries(library.scenes_tsan PRIVATE pmukit_internal pmukit_static)
    target_compile_options(library.scenes_tsan PRIVATE -fsanitize=thread -O1 -U_FORTIFY_SOURCE
                                                       -Wno-unknown-pragmas)
    target_link_options(library.scenes_tsan PRIVATE -fsanitize=thread)
endif()

foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^test_(.+)\\.py$" "library.\\1" name ${script})
    pmukit_add_pytest(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${script} library)
endforeach()
