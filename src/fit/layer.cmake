# The kernels pass vectors only to functions that are inlined, so the warning about their ABI does not apply.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(sinew-layer-fit PRIVATE -Wno-psabi -ffp-contract=fast)
endif()
