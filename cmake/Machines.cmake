# Embeds each data/NAME/NAME.machine, for `--machine NAME`.

block()
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/*/*.machine)
    set(code "")
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        string(APPEND code
            "if (pmk_equal_any_case(name, \"${name}\")) {\n"
            "    static const unsigned char text[] = {\n"
            "#embed \"${file}\" suffix(,)\n"
            "        0};\n"
            "    return (const char *)text;\n"
            "}\n")
    endforeach()
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/built_in_machines.inc CONTENT "${code}")
endblock()
