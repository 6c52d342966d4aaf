/* ROS's parser and Assimp's take XML that Expat does not, so such files abound. This makes them well formed. */
#ifndef SN_IO_XML_MEND_H
#define SN_IO_XML_MEND_H

#include "io/text.h"

/* A string in `pool`, with the text's lines; NULL when out of memory. Comments (which may hold "--"), declarations
 * (which may come late), attribute lists, control characters and an attribute that comes again are blanked. An "&" that
 * begins no reference, and a "<" in an attribute's value, are escaped. */
char *sn_xml_mend(sn_span text, sn_pool *pool);

#endif
