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

pmukit_sources(sources base machine catalog event metric plan count result set region render api)
add_library(pmukit_objects OBJECT ${sources})
target_link_libraries(pmukit_objects PUBLIC pmukit_internal)
# The default model would have the library need the dynamic loader's own. It has two pointers.
target_compile_options(pmukit_objects PRIVATE -ftls-model=initial-exec)

foreach(kind shared static)
    string(TOUPPER ${kind} type)
    add_library(pmukit_${kind} ${type})
    target_link_libraries(pmukit_${kind} PRIVATE $<BUILD_LOCAL_INTERFACE:pmukit_objects> m)
    target_include_directories(pmukit_${kind} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(pmukit_${kind} PROPERTIES OUTPUT_NAME pmukit)
endforeach()
add_library(pmukit::pmukit ALIAS pmukit_shared)
add_library(pmukit::static ALIAS pmukit_static)
set_target_properties(pmukit_static PROPERTIES EXPORT_NAME static)

# nodelete: threads that have marked regions run the library's code when they end, even after dlclose.
set(version_script ${PROJECT_SOURCE_DIR}/src/api/libpmukit.map)
target_link_options(pmukit_shared PRIVATE LINKER:--version-script=${version_script},-z,nodelete)
set_target_properties(pmukit_shared PROPERTIES EXPORT_NAME pmukit LINK_DEPENDS ${version_script}
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

block()
    include(CMakePackageConfigHelpers)
    set(package ${CMAKE_INSTALL_LIBDIR}/cmake/pmukit)
    write_basic_package_version_file(generated/pmukit-config-version.cmake
                                     COMPATIBILITY SameMajorVersion)
    # Paths are relative to the file, so that an installation can be moved.
    file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
    string(REGEX REPLACE "/$" "" pkgconfig_to_prefix ${pkgconfig_to_prefix})
    file(RELATIVE_PATH prefix_to_libraries ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
    file(RELATIVE_PATH prefix_to_headers ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/pmukit.pc.in generated/pmukit.pc @ONLY)

    install(TARGETS pmukit_shared pmukit_static EXPORT pmukit
            LIBRARY COMPONENT library NAMELINK_COMPONENT development ARCHIVE COMPONENT development)
    install(DIRECTORY include/pmukit TYPE INCLUDE COMPONENT development)
    install(EXPORT pmukit NAMESPACE pmukit:: FILE pmukit-config.cmake DESTINATION ${package}
            COMPONENT development)
    install(FILES ${PROJECT_BINARY_DIR}/generated/pmukit-config-version.cmake
            DESTINATION ${package} COMPONENT development)
    install(FILES ${PROJECT_BINARY_DIR}/generated/pmukit.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endblock()

# So that `man` finds each function on the page that it shares.
if(PMUKIT_COMMAND)
    block()
        file(STRINGS ${version_script} names REGEX "^ +pmukit_")
        list(TRANSFORM names REPLACE "[^a-z_]" "")
        list(REMOVE_ITEM names "" pmukit_region_begin pmukit_regions_off pmukit_set_new)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
        foreach(name IN LISTS names)
            set(page pmukit_set_new)
            if(name MATCHES "_region_")
                set(page pmukit_region_begin)
            elseif(name STREQUAL "pmukit_version")
                set(page libpmukit)
            endif()
            file(CREATE_LINK ${page}.3.gz ${PROJECT_BINARY_DIR}/man/${name}.3.gz SYMBOLIC)
            install(FILES ${PROJECT_BINARY_DIR}/man/${name}.3.gz
                    DESTINATION ${CMAKE_INSTALL_MANDIR}/man3 COMPONENT documentation)
        endforeach()
    endblock()
endif()
