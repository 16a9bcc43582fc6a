# The library that stands in for the kernel. It is preloaded into other programs too, perf among
# them, so it takes none of the project's sanitizers.

if(CMAKE_CROSSCOMPILING)
    return()
endif()

set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall" LINK_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fakepmu MODULE ${sources})
set_target_properties(fakepmu PROPERTIES PREFIX "" C_EXTENSIONS ON C_VISIBILITY_PRESET default)
add_dependencies(pmukit fakepmu)
