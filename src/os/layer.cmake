# No other layer sees more of the C library than C11 has.
target_compile_definitions(sinew-layer-os PRIVATE _GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)

# libsinew hides this layer, so the programs link a copy. They see no other folder of src/.
add_library(sinew-os STATIC $<TARGET_OBJECTS:sinew-layer-os>)
sinew_expose(os_alone programs os)
target_include_directories(sinew-os INTERFACE ${os_alone})
