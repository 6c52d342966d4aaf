# Each vector path against the reference: natively, AVX-512 also on SIMDe, and NEON under qemu.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(runtime ${PROJECT_SOURCE_DIR}/src/runtime)
file(GLOB checks CONFIGURE_DEPENDS ${here}/paths/*.c)
add_library(test-runtime-checks OBJECT ${checks})
target_include_directories(test-runtime-checks PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test-runtime-checks PUBLIC sinew-runtime-static)

function(sinew_path_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test-runtime-checks)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

sinew_path_program(test-runtime-paths)
sinew_test(runtime/paths-scalar test-runtime-paths scalar required)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    sinew_test(runtime/paths-avx2 test-runtime-paths avx2)
    sinew_test(runtime/paths-avx512 test-runtime-paths avx512)
    find_path(SINEW_SIMDE simde/x86/avx512.h)
    if(SINEW_SIMDE)
        # These two objects take the place of the library's own.
        sinew_path_program(test-runtime-paths-simde ${runtime}/kernels.c ${runtime}/simd/avx512.c)
        target_compile_definitions(test-runtime-paths-simde PRIVATE SN_EMULATE_AVX512)
        set_source_files_properties(${runtime}/simd/avx512.c PROPERTIES
            COMPILE_OPTIONS "-O1;-g0;-mavx2;-mfma;-Wno-psabi;-include;${here}/paths/emulate_avx512.h")
        sinew_test(runtime/paths-avx512-emulated test-runtime-paths-simde avx512)
    endif()

    find_program(SINEW_ARM_CC aarch64-linux-gnu-gcc)
    find_program(SINEW_ARM_QEMU qemu-aarch64)
    if(SINEW_ARM_CC AND SINEW_ARM_QEMU AND NOT SINEW_SANITIZE)
        set(sources clip clip_rows coded/coded coded/tracks deform kernels mesh mesh_morphs mix skeleton skin track
            simd/avx2 simd/avx512 simd/neon simd/scalar ../base/pool ../base/report ../base/rotation ../base/vec)
        list(TRANSFORM sources REPLACE ".+" "${runtime}/\\0.c")
        file(GLOB headers ${runtime}/*.h ${runtime}/coded/*.h ${runtime}/simd/*.h ${here}/paths/*.h)
        set(program ${PROJECT_BINARY_DIR}/tests/test-runtime-paths-arm)
        add_custom_command(OUTPUT ${program} DEPENDS ${sources} ${checks} ${headers}
            COMMAND ${SINEW_ARM_CC} -std=c11 -O2 -static -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
                ${sources} ${checks} -lm -o ${program})
        add_custom_target(test-runtime-paths-neon ALL DEPENDS ${program})
        sinew_test(runtime/paths-neon ${SINEW_ARM_QEMU} ${program} neon required)
    endif()
else()
    sinew_test(runtime/paths-neon test-runtime-paths neon)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(shader_test QUIET IMPORTED_TARGET epoxy)
if(shader_test_FOUND)
    add_executable(test-runtime-glsl ${here}/glsl/against_cpu.c)
    target_link_libraries(test-runtime-glsl PRIVATE sinew-test-support PkgConfig::shader_test)
    set_target_properties(test-runtime-glsl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    sinew_test(runtime/glsl test-runtime-glsl)
endif()

target_link_options(test-runtime-frame PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
