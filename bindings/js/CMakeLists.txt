# The WebAssembly module of the npm package. Other builds only know its files, so that they are linted.
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(sinew-js-glue OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(sinew-js-glue PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sinew-js-glue PRIVATE sinew-linked)
if(NOT EMSCRIPTEN)
    return()
endif()

# A standalone module needs none of Emscripten's JavaScript: src/instance.ts gives it its imports, and refuses
# one that it does not know. The objects are optimised already, so -O1 leaves out Binaryen's slow passes.
add_executable(sinew-js $<TARGET_OBJECTS:sinew-js-glue>)
set_target_properties(sinew-js PROPERTIES OUTPUT_NAME sinew SUFFIX .wasm LINKER_LANGUAGE C)
target_link_libraries(sinew-js PRIVATE sinew-static)
target_link_options(sinew-js PRIVATE -O1 --no-entry -sSTANDALONE_WASM -sEXPORTED_FUNCTIONS=_malloc,_free
    -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0
    -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=64MB -sMAXIMUM_MEMORY=4GB -sTOTAL_STACK=8MB)
