# The vendor-file compiler, the embedded data/ and the catalog file.

set(PMUKIT_HOST_COMPILER "" CACHE FILEPATH
    "For cross builds: a pmukit-compiler that runs on the build machine")
set(PMUKIT_KERNEL_TREE "" CACHE PATH
    "A Linux tree to compile the catalog from, in place of the one from scripts/kernel-tree")

pmukit_sources(sources vendor)
list(FILTER sources EXCLUDE REGEX "/compiler_main\\.c$")
add_library(pmukit_vendor STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(pmukit_vendor PUBLIC pmukit_internal pmukit_static ${PMUKIT_JANSSON} ${PMUKIT_ZSTD})

if(PMUKIT_HOST_COMPILER)
    set(compiler ${PMUKIT_HOST_COMPILER})
elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    include(ExternalProject)
    set(compiler ${PROJECT_BINARY_DIR}/host/pmukit-compiler)
    ExternalProject_Add(pmukit_host_compiler
        SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${PROJECT_BINARY_DIR}/host
        CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DPMUKIT_TESTS=OFF
        BUILD_COMMAND ${CMAKE_COMMAND} --build . --target pmukit-compiler
        BUILD_ALWAYS TRUE BUILD_BYPRODUCTS ${compiler} INSTALL_COMMAND "" EXCLUDE_FROM_ALL TRUE)
else()
    # The library embeds what this program makes, so it has its own copies of the files it needs.
    set(sources
        base/arena base/directory base/error base/file base/list base/map base/regex base/strings
        base/suggest base/text catalog/attribute catalog/format catalog/pattern metric/formula
        vendor/chunks vendor/compile vendor/compiler_main vendor/encoding vendor/folder
        vendor/json_file vendor/keys vendor/mapfile vendor/read vendor/tree vendor/write)
    list(TRANSFORM sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.c")
    set(compiler pmukit-compiler)
    add_executable(${compiler} ${sources})
    target_link_libraries(${compiler} PRIVATE pmukit_internal ${PMUKIT_JANSSON} ${PMUKIT_ZSTD})
endif()

file(GLOB_RECURSE data CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/*.json)
# A list of them, so that removing one counts as a change.
file(CONFIGURE OUTPUT generated/data.list CONTENT "${data}")
set(built_in ${PROJECT_BINARY_DIR}/generated/built_in.catalog)
add_custom_command(OUTPUT ${built_in}
    COMMAND ${compiler} built-in ${PROJECT_SOURCE_DIR}/data ${built_in}
    DEPENDS ${compiler} ${data} ${PROJECT_BINARY_DIR}/generated/data.list
    COMMENT "Compiling data/" VERBATIM)
set_source_files_properties(src/catalog/built_in.c PROPERTIES
    OBJECT_DEPENDS ${built_in} COMPILE_DEFINITIONS "PMK_BUILT_IN_CATALOG=\"${built_in}\"")

set(data_folder ${CMAKE_INSTALL_FULL_DATADIR}/pmukit)
file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${data_folder})
file(RELATIVE_PATH from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${data_folder})
set_property(SOURCE src/catalog/places.c PROPERTY COMPILE_DEFINITIONS
    "PMK_INSTALLED_DATA=\"${data_folder}\""
    "PMK_COMMAND_TO_DATA=\"${from_command}\"" "PMK_LIBRARY_TO_DATA=\"${from_library}\"")

if(PMUKIT_KERNEL_TREE)
    set(pmukit_kernel ${PMUKIT_KERNEL_TREE})
elseif(IS_ABSOLUTE "$ENV{XDG_CACHE_HOME}")
    set(pmukit_kernel $ENV{XDG_CACHE_HOME}/pmukit/linux-newest)
else()
    set(pmukit_kernel $ENV{HOME}/.cache/pmukit/linux-newest)
endif()
# A glob, so that a tree that is fetched later is noticed.
file(GLOB kernel_files CONFIGURE_DEPENDS ${pmukit_kernel}/*)
if(kernel_files)
    set(pmukit_catalog_file ${PROJECT_BINARY_DIR}/pmukit.catalog)
    add_custom_command(OUTPUT ${pmukit_catalog_file}
        COMMAND ${compiler} vendor ${pmukit_kernel} ${pmukit_catalog_file}
        DEPENDS ${compiler} ${kernel_files} COMMENT "Compiling the catalog" VERBATIM)
elseif(PMUKIT_KERNEL_TREE)
    message(FATAL_ERROR "PMUKIT_KERNEL_TREE names ${PMUKIT_KERNEL_TREE}, which is empty or missing")
else()
    message(STATUS "No catalog of vendors' events will be built; scripts/kernel-tree fetches them")
endif()
add_custom_target(pmukit_catalog ALL DEPENDS ${pmukit_catalog_file})
if(PMUKIT_COMMAND)
    cmake_language(DEFER CALL add_dependencies pmukit pmukit_catalog)
endif()
