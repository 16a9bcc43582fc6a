# Each bench/NAME.c becomes build/bench/NAME.

if(CMAKE_CROSSCOMPILING OR PMUKIT_SANITIZE)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(bench.${name} ${source})
    target_link_libraries(bench.${name} PRIVATE pmukit_cli m)
    set_target_properties(bench.${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
