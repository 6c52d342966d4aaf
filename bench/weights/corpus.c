#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "rigs.h"

#define BEST_RATIO 0.2 /* So that one exact rig of rigid blocks does not carry the geometric mean. */

sinew_report *bench_report(void) {
    static sinew_report *report;
    return report = report ? report : sinew_report_create(NULL);
}

void must(sinew_status status) {
    if (status == SINEW_OK)
        return;
    fprintf(stderr, "error: %s\n", sinew_report_error(bench_report()));
    exit(1);
}

static json_t *load_index(const char *corpus) {
    char path[4096];
    snprintf(path, sizeof path, "%s/index.json", corpus);
    json_t *root = json_load_file(path, 0, NULL);
    if (!root)
        must(SN_FAIL(bench_report(), SINEW_ERROR_FILE, "%s: it cannot be read", path));
    return root;
}

const char *corpus_name(const char *corpus, int index, sn_pool *pool) {
    json_t *root = load_index(corpus), *characters = json_object_get(root, "characters");
    void *at = json_object_iter(characters);
    for (int i = 0; at && i < index; i++)
        at = json_object_iter_next(characters, at);
    const char *name = sn_pool_string(pool, json_object_iter_key(at));
    json_decref(root);
    return name;
}

artist_rig corpus_load(const char *corpus, const char *name, sn_pool *pool) {
    json_t *root = load_index(corpus);
    json_t *figure = json_object_get(json_object_get(json_object_get(root, "characters"), name), "blender");
    if (!figure)
        must(SN_FAIL(bench_report(), SINEW_ERROR_FILE, "%s: its index has no figure for %s", corpus, name));
    char path[4096];
    snprintf(path, sizeof path, "%s/characters/%s", corpus, name);
    artist_rig rig = rig_load(path, pool);
    rig.blender = json_number_value(figure);
    json_decref(root);
    return rig;
}

void tally_add(tally *scores, const artist_rig *rig, double error) {
    if (rig->blender > PAINTED)
        scores->log_ratios += log(fmax(error / rig->blender, BEST_RATIO)), scores->painted++,
            scores->won += error < rig->blender;
    else
        scores->other_errors += error, scores->others++;
}

void tally_print(const tally *scores) {
    printf("%.2f of Blender's error on the painted rigs, %d of %d won; %.2f%% on the others",
           exp(scores->log_ratios / scores->painted), scores->won, scores->painted,
           scores->other_errors / scores->others);
}
