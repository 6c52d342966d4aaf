# sinew-view. All but the window and OpenGL is in sinew-view-core, which the tests drive with no display.
find_package(PkgConfig REQUIRED)
pkg_check_modules(graphics IMPORTED_TARGET sdl2 epoxy libwebp)
find_library(SINEW_LIBRARY_cgif cgif)
find_file(SINEW_VIEWER_FONT DejaVuSans.ttf DOC "The TrueType font of the viewer's text"
    PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF)
if(NOT SINEW_VIEWER_FONT OR NOT graphics_FOUND OR NOT SINEW_LIBRARY_cgif)
    message(WARNING "SDL2, epoxy, libwebp, cgif or DejaVu Sans is missing, so `sinew view` and `sinew render` will not work.")
    return()
endif()

file(GLOB core CONFIGURE_DEPENDS scene/*.c draw/*.c editor/*.c)
add_library(sinew-view-core STATIC ${core})
target_include_directories(sinew-view-core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(sinew-view-core PUBLIC _GNU_SOURCE)
# The font is compiled in, so the viewer needs none where it runs. Its licence is in the file's own name table.
sinew_embed(sinew-view-core view_builtin_font ${SINEW_VIEWER_FONT})
target_link_libraries(sinew-view-core PUBLIC stb pthread m)
target_include_directories(sinew-view-core PUBLIC ${PROJECT_SOURCE_DIR}/include)
# The inline vector maths of src/base, and nothing else of the library's insides.
sinew_expose(vector_maths viewer base/vec.h)
target_include_directories(sinew-view-core PUBLIC ${vector_maths})

file(GLOB graphics CONFIGURE_DEPENDS gl/*.c render/gif.c render/palette.c render/shot.c)
add_library(sinew-view-graphics STATIC ${graphics})
target_link_libraries(sinew-view-graphics PUBLIC sinew-view-core PkgConfig::graphics cgif)

add_executable(sinew-view main.c window.c render/render.c ../cli/commands/render.c ../cli/commands/view.c)
target_link_libraries(sinew-view PRIVATE sinew-view-graphics sinew-cli-core)
