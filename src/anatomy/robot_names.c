#include "anatomy/robot_names.h"

#include "base/strings.h"

bool sn_link_name_has(const char *name, sn_robot_part part, int word) {
    static const char *const words[][SN_ROBOT_PART_WORDS] = {
        [SN_ROBOT_FOOT] = {"foot", "sole", "ankle"}, [SN_ROBOT_TOOL] = {"effector", "tcp", "tool"}};
    return name && sn_find_word(name, words[part][word]);
}
