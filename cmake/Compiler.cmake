# The compilers that are accepted, and the flags that every target gets.

if(NOT (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
    message(FATAL_ERROR "pmukit needs GCC 16 (or Clang 22, for cross builds and fuzzing); "
                        "this is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
endif()

set(PMUKIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla -Wmissing-prototypes
    -Wimplicit-fallthrough -Wno-missing-field-initializers -Wwrite-strings
    -fstack-protector-strong -ffunction-sections -fdata-sections
    -fno-math-errno) # makes sqrt an instruction, so that the command need not load libm
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now)

if(PMUKIT_SANITIZE)
    add_compile_options(-fsanitize=${PMUKIT_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${PMUKIT_SANITIZE})
else()
    add_compile_options($<$<NOT:$<CONFIG:Debug>>:-D_FORTIFY_SOURCE=3>)
endif()
