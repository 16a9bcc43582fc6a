# Each programs/NAME.c is the target lab.NAME: a program for the guests, linked with libpmukit.

file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
foreach(source IN LISTS programs)
    cmake_path(GET source STEM name)
    add_executable(lab.${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(lab.${name} PRIVATE pmukit_internal pmukit_static m)
    set_target_properties(lab.${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
