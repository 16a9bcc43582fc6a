# The vendor-file compiler, the embedded data/ and the catalog file.

pmukit_sources(sources vendor)
add_library(pmukit_vendor STATIC ${sources})
target_link_libraries(pmukit_vendor PUBLIC pmukit_internal pmukit_static ${PMUKIT_JANSSON} ${PMUKIT_ZSTD})
