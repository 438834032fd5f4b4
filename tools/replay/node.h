/* Checked reading of JSON. The first mistake is kept, with its place, and later reads return harmless values, so a
 * reader looks at node_failed() only before it does real work. */
#ifndef REPLAY_NODE_H
#define REPLAY_NODE_H

#include "common/vec3d.h"

#include <gridmesh/base.h>
#include <jansson.h>

/* As a fallback, makes a key required. */
#define REQUIRED NAN
enum { REQUIRED_CHOICE = -1, NODE_MAX_KEYS = 24 };

typedef struct node {
    json_t *json; /* NULL if absent */
    const struct node *parent;
    const char *key; /* NULL for an item of an array; for the root, what messages start with */
    size_t index;
    gm_error *error;
    const char *known[NODE_MAX_KEYS];
    size_t known_count;
} node;

/* Fills in `error` with one line, and returns false. */
bool replay_fail(gm_error *error, gm_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Parses text that starts on line `first_line` of `path`, with or without a byte-order mark. */
json_t *parse_json(const char *text, size_t size, const char *path, size_t first_line, gm_error *error);

/* Clears `error`. */
node node_root(json_t *json, const char *source, gm_error *error);
node node_member(node *object, const char *key);
node node_item(const node *array, size_t index);

void node_fail(const node *place, const char *format, ...) __attribute__((format(printf, 2, 3)));
static inline bool node_failed(const node *any) { return any->error->status != GM_OK; }

/* Fails if the object has a key that nothing asked for. */
void node_finish(const node *object);

/* The length of an array, or 0 after a failure. An absent one is empty. */
size_t node_length(const node *array, size_t least, size_t most);

double node_number(const node *value, double fallback, double low, double high);
int node_integer(const node *value, double fallback, int low, int high);
void node_numbers(const node *array, size_t count, double *out, double low, double high);

/* The text's place in `names`, which ends with NULL. */
int node_choice(const node *value, const char *const *names, int fallback);

/* The same for a member of an object. */
double read_number(node *object, const char *key, double fallback, double low, double high);
int read_integer(node *object, const char *key, double fallback, int low, int high);
int read_choice(node *object, const char *key, const char *const *names, int fallback);
bool read_flag(node *object, const char *key, bool fallback);

/* A NULL `fallback` makes it required. */
const char *read_text(node *object, const char *key, const char *fallback);

/* No number may be farther than `limit` from zero. */
vec3d read_vec3d(node *object, const char *key, vec3d fallback, double limit);

#endif
