# A project that uses an installed libpmukit.
cmake_minimum_required(VERSION 4.4)
project(pmukit_examples LANGUAGES C)

find_package(pmukit 0.1 REQUIRED)
find_package(OpenMP REQUIRED)

add_executable(regions regions.c)
target_link_libraries(regions PRIVATE pmukit::pmukit OpenMP::OpenMP_C)

add_executable(harness harness.c)
target_link_libraries(harness PRIVATE pmukit::static)
