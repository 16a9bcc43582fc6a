# The ET-SoC-1's device library: its event constants, its RISC-V archive and its installed form.

set(etsoc1_source ${PROJECT_SOURCE_DIR}/device/etsoc1)
set(etsoc1_binary ${PROJECT_BINARY_DIR}/device/etsoc1)
file(GLOB etsoc1_sources CONFIGURE_DEPENDS ${etsoc1_source}/*.c)
file(GLOB etsoc1_headers CONFIGURE_DEPENDS ${etsoc1_source}/pmukit/*.h)
set(etsoc1_events ${etsoc1_binary}/pmukit/etsoc1_events.h)

# Sets KIND_constants to an enumerator for each event in data/etsoc1/KIND.json, and KIND_codes to a
# mask of their codes.
function(pmukit_etsoc1_constants kind prefix)
    set(path ${PROJECT_SOURCE_DIR}/data/etsoc1/${kind}.json)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} events)
    string(JSON count LENGTH "${events}")
    math(EXPR last "${count} - 1")
    set(constants "")
    set(codes 0)
    foreach(index RANGE ${last})
        string(JSON event GET "${events}" ${index})
        string(JSON name GET "${event}" EventName)
        string(JSON code GET "${event}" EventCode)
        string(JSON description GET "${event}" BriefDescription)
        string(MAKE_C_IDENTIFIER "PMUKIT_ETSOC1_${name}" name)
        string(TOUPPER ${name} name)
        set(value ${prefix}${code})
        if(code EQUAL 0)
            set(value 0) # so that a selection can leave any counter out
        endif()
        string(APPEND constants "\n    /* ${description} */\n    ${name} = ${value},")
        math(EXPR codes "${codes} | (1 << ${code})" OUTPUT_FORMAT HEXADECIMAL)
    endforeach()
    set(${kind}_constants "${constants}" PARENT_SCOPE)
    set(${kind}_codes ${codes} PARENT_SCOPE)
endfunction()

block()
    pmukit_etsoc1_constants(minion "")
    pmukit_etsoc1_constants(neighbourhood "PMUKIT_ETSOC1_NEIGH_TAG + ")
    configure_file(${etsoc1_source}/pmukit/etsoc1_events.h.in ${etsoc1_events} @ONLY)
endblock()

# The host reads buffers by the header that the device writes them with.
target_include_directories(pmukit_internal INTERFACE $<BUILD_INTERFACE:${etsoc1_source}>)

# Built only on request, as it needs clang-22 and llvm-22.
block()
    set(objects "")
    foreach(source IN LISTS etsoc1_sources)
        cmake_path(GET source STEM name)
        set(object ${etsoc1_binary}/${name}.o)
        add_custom_command(OUTPUT ${object}
            COMMAND clang-22 @${etsoc1_source}/target.flags -Wall -Wextra -Wpedantic -Werror
                    -ffunction-sections -fstack-usage -I${etsoc1_binary} -c ${source} -o ${object}
            DEPENDS ${source} ${etsoc1_headers} ${etsoc1_events} ${etsoc1_source}/target.flags
            VERBATIM)
        list(APPEND objects ${object})
    endforeach()
    set(archive ${etsoc1_binary}/libpmukit-etsoc1.a)
    add_custom_command(OUTPUT ${archive}
        COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
        COMMAND llvm-ar-22 rcs ${archive} ${objects}
        DEPENDS ${objects} VERBATIM)
    add_custom_target(pmukit_etsoc1 DEPENDS ${archive})
endblock()

# Installed as source, for whichever RISC-V compiler builds the user's kernels.
if(PMUKIT_COMMAND)
    install(FILES ${etsoc1_sources}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/pmukit/etsoc1 COMPONENT etsoc1)
    install(FILES ${etsoc1_headers} ${etsoc1_events}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/pmukit/etsoc1/pmukit COMPONENT etsoc1)
endif()
