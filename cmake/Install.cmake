# What is installed besides the library, and the Debian package of all of it.

set(pmukit_data ${CMAKE_INSTALL_DATADIR}/pmukit)
set(pmukit_licences ${CMAKE_INSTALL_DOCDIR}/licences)

if(pmukit_catalog_file)
    install(FILES ${pmukit_catalog_file} DESTINATION ${pmukit_data} COMPONENT catalog)
    file(GLOB terms ${pmukit_kernel}/COPYING ${pmukit_kernel}/LICENSES/preferred/GPL-2.0
                    ${pmukit_kernel}/LICENSE)
    install(FILES ${terms} DESTINATION ${pmukit_licences}/catalog COMPONENT catalog)
endif()

if(NOT PMUKIT_COMMAND)
    return()
endif()

install(TARGETS pmukit COMPONENT command)
install(FILES packaging/completion/pmukit.bash RENAME pmukit
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
install(FILES packaging/completion/pmukit.zsh RENAME _pmukit
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT command)
install(FILES packaging/pmukit-serve.service DESTINATION lib/systemd/system COMPONENT command)
install(FILES packaging/grafana-dashboard.json DESTINATION ${pmukit_data} COMPONENT command)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs COMPONENT documentation)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT documentation
        PATTERN __pycache__ EXCLUDE)
install(FILES README.md TYPE DOC COMPONENT documentation OPTIONAL)

# The terms of the libraries that are inside the command.
foreach(package libjansson-dev libzstd-dev libjs-dygraphs)
    install(FILES ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright RENAME ${package}
            DESTINATION ${pmukit_licences} COMPONENT command OPTIONAL)
endforeach()

block()
    find_program(PMUKIT_SCDOC scdoc REQUIRED)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/man/*.scd)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
    set(pages "")
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM LAST_ONLY name)
        string(REGEX MATCH "[0-9]$" section ${name})
        set(page ${PROJECT_BINARY_DIR}/man/${name}.gz)
        add_custom_command(OUTPUT ${page} DEPENDS ${source} COMMENT "Making the page ${name}" VERBATIM
            COMMAND sh -c [["$0" <"$1" >"$2" && gzip -9nf "$2"]]
                    ${PMUKIT_SCDOC} ${source} ${PROJECT_BINARY_DIR}/man/${name})
        install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
                COMPONENT documentation)
        list(APPEND pages ${page})
    endforeach()
    add_custom_target(pmukit_man ALL DEPENDS ${pages})
endblock()

if(PROJECT_IS_TOP_LEVEL)
    set(PMUKIT_PACKAGER "Built locally <root@localhost>" CACHE STRING
        "The Maintainer field of the Debian package")
    set(CPACK_GENERATOR DEB)
    set(CPACK_SOURCE_GENERATOR "")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT ${PMUKIT_PACKAGER})
    set(CPACK_PACKAGE_DESCRIPTION
        "Counts the events of every PMU in a machine, computes metrics from them, and\n"
        "gives each value its quality. This package has the command, libpmukit with its\n"
        "headers, and the catalog of vendors' events.")
    string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    # Each is loaded only by the one command that needs it.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libarchive13, libmicrohttpd12, libncursesw6")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, git")
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/triggers)
    set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian/arrange.cmake)
    include(CPack)
endif()
