# The pmukit command. Each file in src/cli/commands/ is one command.

pmukit_sources(commands cli/commands)
list(TRANSFORM commands REPLACE ".*/(.+)\\.c$" "PMK_COMMAND(\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT generated/commands.inc CONTENT "${commands}")

pmukit_sources(sources cli record accelerator traffic topdown page)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.c$")
add_library(pmukit_cli STATIC ${sources})
target_link_libraries(pmukit_cli PUBLIC pmukit_vendor pmukit_static)

find_path(PMUKIT_DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set_property(SOURCE src/page/page.c PROPERTY COMPILE_DEFINITIONS
    "PMK_CHART_SCRIPT=\"${PMUKIT_DYGRAPHS}/dygraph.min.js\""
    "PMK_CHART_STYLE=\"${PMUKIT_DYGRAPHS}/dygraph.min.css\"")

add_executable(pmukit src/cli/main.c)
target_link_libraries(pmukit PRIVATE pmukit_cli)

# The kernel maps a program's code 64 KiB at a time, so what every run needs is kept together.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/start-up.order)
file(STRINGS cmake/start-up.order functions)
list(TRANSFORM functions REPLACE ".+" ".text.\\0 .text.\\0.*")
list(JOIN functions " " sections)
set(script ${PROJECT_BINARY_DIR}/generated/start-up.ld)
file(CONFIGURE OUTPUT ${script} CONTENT
     "SECTIONS { .text.start_up : { *(${sections}) } } INSERT BEFORE .text;\n")
target_link_options(pmukit PRIVATE LINKER:-T,${script})
set_property(TARGET pmukit APPEND PROPERTY LINK_DEPENDS ${script})
