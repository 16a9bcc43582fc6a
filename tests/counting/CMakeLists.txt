# Known work to count, and a library that makes system calls fail. Neither takes the sanitizers,
# which would add page faults to the one and take the other's place.

if(CMAKE_CROSSCOMPILING)
    return()
endif()

set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "")
add_executable(counting.work work.c)
set_target_properties(counting.work PROPERTIES OUTPUT_NAME work)
add_library(counting.faults MODULE faults.c)
set_target_properties(counting.faults PROPERTIES PREFIX "" OUTPUT_NAME faults
                      C_VISIBILITY_PRESET default)
add_dependencies(pmukit counting.work counting.faults)
