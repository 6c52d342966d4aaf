sinew_embed(sinew-layer-rig sn_recogniser_weights recognise/recogniser.bin)

# The network's loops are written for the vectoriser, and must give the same bits on every processor.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/recognise/network.c
        PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-trapping-math")
endif()
