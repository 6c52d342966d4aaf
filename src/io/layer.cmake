# The library finds sinew-import from its own place, under any prefix.
file(RELATIVE_PATH lib_to_bin ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/io/importer.c PROPERTIES
    COMPILE_DEFINITIONS SINEW_LIB_TO_BIN="${lib_to_bin}")

# One of the two importers is left out.
if(EMSCRIPTEN)
    set_source_files_properties(${PROJECT_SOURCE_DIR}/src/io/importer.c PROPERTIES HEADER_FILE_ONLY ON)
else()
    set_source_files_properties(${PROJECT_SOURCE_DIR}/src/io/importer_wasm.c PROPERTIES HEADER_FILE_ONLY ON)
endif()
