# Each tests/unit/**/test_*.c is a cmocka program, and each tests/cli/**/test_*.py a pytest file
# that drives the built command. A folder with a CMakeLists.txt of its own adds what it needs.

find_library(PMUKIT_CMOCKA cmocka REQUIRED)

add_library(pmukit_test_support INTERFACE)
target_include_directories(pmukit_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/unit)
target_link_libraries(pmukit_test_support INTERFACE pmukit_cli ${PMUKIT_CMOCKA} m)

set(PMUKIT_TEST_ENVIRONMENT
    PMUKIT_BUILD=${PROJECT_BINARY_DIR} PMUKIT_SOURCE=${PROJECT_SOURCE_DIR}
    PMUKIT_SANITIZE=${PMUKIT_SANITIZE} PYTHONDONTWRITEBYTECODE=1)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/test_*.c)
foreach(source IN LISTS unit_tests)
    string(REGEX REPLACE "/(test_)?" "." name ${source})
    string(REGEX REPLACE "\\.c$" "" name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE pmukit_test_support)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 300
                         ENVIRONMENT "${PMUKIT_TEST_ENVIRONMENT}")
endforeach()

# Adds a pytest file as one test, with any labels given after it.
function(pmukit_add_pytest name file)
    add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES LABELS "${ARGN}" TIMEOUT 1200
                         ENVIRONMENT "${PMUKIT_TEST_ENVIRONMENT}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
    file(GLOB_RECURSE cli_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py)
    foreach(script IN LISTS cli_tests)
        string(REGEX REPLACE "/(test_)?" "." name ${script})
        string(REGEX REPLACE "\\.py$" "" name ${name})
        pmukit_add_pytest(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${script} cli)
    endforeach()
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt ../bench/CMakeLists.txt)
foreach(lists IN LISTS folders)
    cmake_path(GET lists PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    add_subdirectory(${folder} ${PROJECT_BINARY_DIR}/${name})
endforeach()
