# The ET-SoC-1's library as RISC-V code under QEMU, and its buffers in the command.

if(CMAKE_CROSSCOMPILING)
    return()
endif()

# The sanitizers see only the host's side, which test_buffers.py covers without QEMU.
if(PMUKIT_SANITIZE)
    set(scripts test_buffers.py)
else()
    file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
    add_test(NAME etsoc1.build
             COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target pmukit_etsoc1)
    set_tests_properties(etsoc1.build PROPERTIES LABELS etsoc1 FIXTURES_SETUP etsoc1 RUN_SERIAL ON)
endif()

foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^test_(.+)\\.py$" "etsoc1.\\1" name ${script})
    pmukit_add_pytest(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${script} etsoc1)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED etsoc1)
endforeach()
