# libpmukit: everything between a request and its rendered rows. It needs only libc and libm.

# Sets `result` to the C files in the named folders of src/.
function(pmukit_sources result)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE ${result} CONFIGURE_DEPENDS ${patterns})
    return(PROPAGATE ${result})
endfunction()

add_library(pmukit_internal INTERFACE)
target_include_directories(pmukit_internal INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
configure_file(cmake/config.h.in generated/config.h)

pmukit_sources(sources base machine catalog event metric plan count result set region render)
add_library(pmukit_objects OBJECT ${sources})
target_link_libraries(pmukit_objects PUBLIC pmukit_internal)

add_library(pmukit_static STATIC)
target_link_libraries(pmukit_static PRIVATE $<BUILD_LOCAL_INTERFACE:pmukit_objects>)
set_target_properties(pmukit_static PROPERTIES OUTPUT_NAME pmukit)
