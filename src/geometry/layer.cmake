# The matrix product fuses a multiplication with its addition only where its caller allows that.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/dense.c ${CMAKE_CURRENT_LIST_DIR}/dense_avx2.c
        PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
endif()
