#include "io/headings.h"

#include <assert.h>

#include "base/report.h"
#include "base/strings.h"
#include "base/vec.h"

/* Each list has a space before and after each word. */
static const struct {
    const char *words;
    sn_unit unit;
} units[] = {{" deg degs degree degrees \xc2\xb0 \xb0 ", {SINEW_QUANTITY_ANGLE, SN_PI / 180, 0}},
             {" rad rads radian radians ", {SINEW_QUANTITY_ANGLE, 1, 0}},
             {" mrad ", {SINEW_QUANTITY_ANGLE, 0.001, 0}},
             {" rev turns ", {SINEW_QUANTITY_ANGLE, 2 * SN_PI, 0}},
             {" rpm ", {SINEW_QUANTITY_ANGLE, SN_PI / 30, 1}},
             {" m meter meters metre metres ", {SINEW_QUANTITY_LENGTH, 1, 0}},
             {" cm centimeters centimetres ", {SINEW_QUANTITY_LENGTH, 0.01, 0}},
             {" mm millimeters millimetres ", {SINEW_QUANTITY_LENGTH, 0.001, 0}},
             {" um \xc2\xb5m \xce\xbcm ", {SINEW_QUANTITY_LENGTH, 1e-6, 0}},
             {" in inch inches ", {SINEW_QUANTITY_LENGTH, 0.0254, 0}},
             {" ft feet ", {SINEW_QUANTITY_LENGTH, 0.3048, 0}},
             {" s sec secs second seconds ", {SINEW_QUANTITY_TIME, 1, 0}},
             {" ms msec millis milliseconds ", {SINEW_QUANTITY_TIME, 0.001, 0}},
             {" us usec \xc2\xb5s \xce\xbcs microseconds ", {SINEW_QUANTITY_TIME, 1e-6, 0}},
             {" ns nsec nanoseconds ", {SINEW_QUANTITY_TIME, 1e-9, 0}}};

/* A spelling is a stem and then an axis, in lower case and with letters alone: "Pos_X" is "pos" and "x". */
static const char OWNERS[] = " field pose transform target goal tcp tool tip ee eef hand ";
static const char POSITION_STEMS[] = " p t pos position trans translation loc location point ";
static const char QUATERNION_STEMS[] = " q o quat quaternion ori orient orientation rotation ";
static const char TIMES[] = " t time times timestamp stamp timefromstart elapsed elapsedtime seconds secs sec ";
static const char ANGLES[] = " roll pitch yaw ";
static const char JOINT_ENDINGS[] = " position pos angle value ";

static bool is_among(const char *words, sn_span word) {
    for (sn_span rest = sn_span_of(words); sn_skip_spaces(&rest);) {
        sn_span listed = sn_take_word(&rest);
        bool same = sn_span_size(listed) == sn_span_size(word);
        for (size_t i = 0; same && i < sn_span_size(word); i++)
            same = listed.at[i] == sn_lower(word.at[i]);
        if (same)
            return true;
    }
    return false;
}

/* What follows the last of `marks`; empty where there is no mark. */
static sn_span last_word(sn_span text, const char *marks) {
    const char *at = text.end;
    while (at > text.at && !strchr(marks, at[-1]))
        at--;
    return (sn_span){at > text.at ? at : text.end, text.end};
}

static bool take_plain_unit(sn_span *heading, sn_unit *unit) {
    sn_span word = last_word(*heading, "_ ([/");
    for (int i = 0; i < SN_COUNT(units); i++) {
        if (is_among(units[i].words, word)) {
            *unit = units[i].unit;
            *heading = sn_span_trim((sn_span){heading->at, word.at - 1});
            return true;
        }
    }
    return false;
}

bool sn_heading_take_unit(sn_span *heading, sn_unit *unit) {
    sn_span rest = *heading;
    rest.end -= sn_span_size(rest) > 0 && (rest.end[-1] == ')' || rest.end[-1] == ']');
    sn_span divisor = last_word(rest, "/_");
    sn_span above = {rest.at, divisor.at - (sn_span_size(divisor) > 0)};
    int derivative = is_among(" s sec ", divisor) ? 1 : is_among(" s2 s^2 s\xc2\xb2 ", divisor) ? 2 : 0;
    bool is_rate = derivative > 0 && take_plain_unit(&above, unit);
    if (!is_rate && !take_plain_unit(&rest, unit))
        return false;
    unit->derivative += is_rate ? derivative : 0;
    *heading = is_rate ? above : rest;
    return true;
}

sinew_status sn_heading_check_unit(sn_span heading, int line, sn_unit unit, sinew_quantity wanted,
                                   sinew_report *report) {
    static const char *const faults[] = {[SINEW_QUANTITY_NONE] = "does not apply, as that is a plain number",
                                         [SINEW_QUANTITY_ANGLE] = "is not one of angle",
                                         [SINEW_QUANTITY_LENGTH] = "is not one of length",
                                         [SINEW_QUANTITY_TIME] = "is not one of time",
                                         [SINEW_QUANTITY_SPEED] = "is not one of speed, such as m/s"};
    assert((unsigned)wanted < (unsigned)SN_COUNT(faults));
    bool fits = wanted == SINEW_QUANTITY_SPEED ? unit.quantity == SINEW_QUANTITY_LENGTH && unit.derivative <= 1
                                               : unit.quantity == wanted && unit.derivative == 0;
    if (fits || unit.quantity == SINEW_QUANTITY_NONE)
        return SINEW_OK;
    return SN_FAIL(report, SINEW_ERROR_INPUT, "line %d: the unit of \"%.*s\" %s", line, SN_SPAN_ARGUMENTS(heading),
                   faults[wanted]);
}

static bool name_as(char *name, const char *stem, sn_span rest) {
    size_t length = strlen(stem);
    if (length + sn_span_size(rest) >= SN_MOST_SPELLING_BYTES)
        return false;
    memcpy(name, stem, length);
    memcpy(name + length, rest.at, sn_span_size(rest));
    name[length + sn_span_size(rest)] = 0;
    return true;
}

/* `word` has letters alone. */
static bool name_coordinate(sn_span word, char *name) {
    if (is_among(TIMES, word))
        return name_as(name, "time", sn_span_of(""));
    if (is_among(ANGLES, word))
        return name_as(name, "", word);
    /* The axis comes last, or else first, as in "x_pos". */
    for (int first = 0; first < 2 && sn_span_size(word) > 0; first++) {
        sn_span axis = first ? (sn_span){word.at, word.at + 1} : (sn_span){word.end - 1, word.end};
        sn_span stem = first ? (sn_span){word.at + 1, word.end} : (sn_span){word.at, word.end - 1};
        bool bare = sn_span_size(stem) == 0;
        if (first && sn_span_size(stem) < 3)
            break;
        if (is_among(" x y z ", axis) && (bare || is_among(POSITION_STEMS, stem)))
            return name_as(name, "", axis);
        if (is_among(" x y z w ", axis) && (bare || is_among(QUATERNION_STEMS, stem)))
            return name_as(name, "q", axis);
    }
    return false;
}

bool sn_heading_usual_name(sn_span heading, char name[SN_MOST_SPELLING_BYTES]) {
    char letters[SN_MOST_SPELLING_BYTES] = {0};
    if (sn_span_size(heading) >= sizeof letters)
        return false;
    sn_span word = {letters, letters};
    for (const char *at = heading.at; at <= heading.end; at++) {
        if (at < heading.end && !strchr(" _-./:", *at))
            letters[word.end++ - letters] = *at;
        else if (at < heading.end && is_among(OWNERS, word))
            word.end = letters;
    }
    if (name_coordinate(word, name))
        return true;
    sn_span ending = last_word(heading, " _./:");
    if (!is_among(JOINT_ENDINGS, ending))
        return false;
    /* A DH table's "joint angle" is not its column "joint", which holds names. */
    sn_span stem = {heading.at, ending.at - 1};
    return !sn_span_is(stem, "joint") && name_as(name, "", stem);
}

sinew_quantity sn_heading_quantity(const char *name) {
    return is_among(ANGLES, sn_span_of(name)) ? SINEW_QUANTITY_ANGLE
           : strcmp(name, "time") == 0        ? SINEW_QUANTITY_TIME
                                              : SINEW_QUANTITY_NONE;
}
