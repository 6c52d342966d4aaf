/* The layers that may not use Jansson find this file in place of Jansson's header. */
#error "Only src/model and src/io read and write JSON. Add a function there that takes or gives C structs."
