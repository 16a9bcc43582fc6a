# The pmukit command. Each file in src/cli/commands/ is one command.

pmukit_sources(commands cli/commands)
list(TRANSFORM commands REPLACE ".*/(.+)\\.c$" "PMK_COMMAND(\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT generated/commands.inc CONTENT "${commands}")

pmukit_sources(sources cli record accelerator traffic topdown)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.c$")
add_library(pmukit_cli STATIC ${sources})
target_link_libraries(pmukit_cli PUBLIC pmukit_vendor pmukit_static)

add_executable(pmukit src/cli/main.c)
target_link_libraries(pmukit PRIVATE pmukit_cli)
