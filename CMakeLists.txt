cmake_minimum_required(VERSION 4.4)
project(pmukit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Counts hardware events and says how far to trust the numbers")

option(PMUKIT_COMMAND "Build the pmukit command as well as the library" ${PROJECT_IS_TOP_LEVEL})
option(PMUKIT_TESTS "Build the tests and benchmarks" OFF)

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Machines.cmake)
include(cmake/Library.cmake)
include(cmake/Catalog.cmake)
if(PMUKIT_COMMAND)
    include(cmake/Command.cmake)
endif()

include(cmake/Etsoc1.cmake)
include(cmake/Install.cmake)

if(PMUKIT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
