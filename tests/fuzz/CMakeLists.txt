# A libFuzzer program for each fuzz_NAME.c. Only the `libfuzzer` preset links them.

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
if(NOT PMUKIT_SANITIZE MATCHES fuzzer)
    add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${targets} support.c) # for the linters
    target_link_libraries(fuzz_sources PRIVATE pmukit_cli)
    return()
endif()

add_custom_target(fuzzers)
foreach(source IN LISTS targets)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source} support.c)
    target_link_libraries(${name} PRIVATE pmukit_cli)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer LINKER:--wrap=pmk_chunk_checksum)
    add_dependencies(fuzzers ${name})
endforeach()
target_link_options(fuzz_recording PRIVATE LINKER:--wrap=pmk_frames_read)
