# Archives, not shared libraries: each shared library would add to every start of `stat`.

find_library(PMUKIT_JANSSON libjansson.a REQUIRED)
find_library(PMUKIT_ZSTD libzstd.a REQUIRED)
