/* "vary" names variables and their alternatives. Each combination is a case; the first variable changes slowest. */
#include "common/memory.h"
#include "replay/scene_source.h"

#include <string.h>

enum { MAX_DEPTH = 16, MAX_VARIABLES = 16, MAX_NAME = 40 };

/* Alternatives are an object of named values, or an array of simple ones, which are their own names. */
static size_t alternative_count(const json_t *alternatives)
{
    return json_array_size(alternatives) + json_object_size(alternatives);
}

static json_t *alternative(json_t *alternatives, size_t index, char name[MAX_NAME + 2])
{
    json_t *value = json_array_get(alternatives, index);
    const char *text = json_string_value(value);
    if (!value) {
        void *entry = json_object_iter(alternatives);
        while (index-- > 0)
            entry = json_object_iter_next(alternatives, entry);
        value = json_object_iter_value(entry);
        text = json_object_iter_key(entry);
    }
    memset(name, 0, MAX_NAME + 2);
    if (text)
        strncpy(name, text, MAX_NAME + 1);
    else if (!json_is_object(value) && !json_is_array(value))
        json_dumpb(value, name, MAX_NAME + 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return value;
}

/* What each reference means in one case: "$shape" for a variable's value, "$shape.mass" for a member of that value,
 * and "$shape.name" for the alternative's name. Returns false if the label is too long. */
static bool bind_case(json_t *vary, size_t index, size_t case_count, json_t *bindings, char label[SCENE_LABEL_SIZE])
{
    const char *variable, *member;
    json_t *alternatives, *value;
    size_t used = 0;
    json_object_foreach(vary, variable, alternatives) {
        char name[MAX_NAME + 2], reference[SCENE_LABEL_SIZE];
        case_count /= alternative_count(alternatives);
        json_t *chosen = alternative(alternatives, index / case_count, name);
        index %= case_count;
        used += (size_t)snprintf(label + used, SCENE_LABEL_SIZE - used, "%s%s=%s", used ? " " : "", variable, name);
        if (used >= SCENE_LABEL_SIZE)
            return false;
        snprintf(reference, sizeof reference, "$%s", variable);
        json_object_set(bindings, reference, chosen);
        snprintf(reference, sizeof reference, "$%s.name", variable);
        json_object_set_new(bindings, reference, json_string(name));
        json_object_foreach(chosen, member, value) {
            snprintf(reference, sizeof reference, "$%s.%s", variable, member);
            json_object_set(bindings, reference, value);
        }
    }
    return true;
}

static bool is_reference(const json_t *json) { return json_is_string(json) && json_string_value(json)[0] == '$'; }

/* NULL where a reference has no value or null, which leaves its key or item out. */
static json_t *substitute(json_t *json, const json_t *bindings)
{
    const char *key;
    size_t index;
    json_t *member, *copy;
    if (is_reference(json)) {
        json_t *value = json_object_get(bindings, json_string_value(json));
        return json_is_null(value) ? NULL : json_incref(value);
    }
    if (!json_is_object(json) && !json_is_array(json))
        return json_incref(json);
    copy = or_exit(json_is_object(json) ? json_object() : json_array());
    json_object_foreach(json, key, member)
        json_object_set_new(copy, key, strcmp(key, "vary") == 0 ? json_incref(member) : substitute(member, bindings));
    json_array_foreach(json, index, member)
        json_array_append_new(copy, substitute(member, bindings));
    return copy;
}

json_t *vary_apply(const scene_file *file, size_t index)
{
    char label[SCENE_LABEL_SIZE];
    json_t *bindings = or_exit(json_object());
    bind_case(json_object_get(file->json, "vary"), index, file->case_count, bindings, label);
    json_t *scene = substitute(file->json, bindings);
    json_decref(bindings);
    return scene;
}

static void check_name(const node *place, const char *name, const char *forbidden)
{
    bool plain = *name && strlen(name) <= MAX_NAME && !strpbrk(name, forbidden);
    for (const char *letter = name; *letter; letter++)
        plain &= (unsigned char)*letter > ' ';
    if (!plain)
        node_fail(place, "\"%.40s\" is not a name: up to %d bytes, with no space and none of %s", name, MAX_NAME,
                  forbidden);
}

static size_t check_variable(const node *variable)
{
    size_t count = alternative_count(variable->json);
    check_name(variable, variable->key, "='.$");
    if (count == 0)
        node_fail(variable, "expected an array or an object of alternatives");
    json_t *names = or_exit(json_object());
    for (size_t i = 0; i < count && i < SCENE_MAX_CASES && !node_failed(variable); i++) {
        char name[MAX_NAME + 2];
        json_t *value = alternative(variable->json, i, name);
        if (json_is_array(variable->json) && (json_is_object(value) || json_is_array(value)))
            node_fail(variable, "these alternatives need names, as in {\"first\": ..., \"second\": ...}");
        check_name(variable, name, "='");
        if (json_object_get(names, name))
            node_fail(variable, "has the alternative %s twice", name);
        json_object_set_new(names, name, json_true());
    }
    json_decref(names);
    return count;
}

/* Adds to `used` each reference under `place`, once it is found in `defined`. */
static void check_references(node *place, const json_t *defined, json_t *used, int depth)
{
    const char *key;
    json_t *member;
    if (depth > MAX_DEPTH)
        node_fail(place, "is nested more than %d deep", MAX_DEPTH);
    if (node_failed(place))
        return;
    if (is_reference(place->json)) {
        const char *reference = json_string_value(place->json);
        if (!json_object_get(defined, reference))
            node_fail(place, "\"vary\" does not define %.80s", reference);
        json_object_set_new(used, reference, json_true());
    }
    json_object_foreach(place->json, key, member) {
        node child = {.json = member, .parent = place, .key = key, .error = place->error};
        if (depth > 0 || strcmp(key, "vary") != 0)
            check_references(&child, defined, used, depth + 1);
    }
    for (size_t i = 0; i < json_array_size(place->json); i++) {
        node child = node_item(place, i);
        check_references(&child, defined, used, depth + 1);
    }
}

/* A value that nothing reads is a misspelling, like an unknown key. */
static void check_all_used(const node *vary, json_t *defined, const json_t *used)
{
    const char *reference;
    json_t *value;
    json_object_foreach(defined, reference, value) {
        const char *dot = strchr(reference, '.');
        bool is_used =
            json_object_get(used, reference) ||
            (dot && (strcmp(dot, ".name") == 0 || json_object_getn(used, reference, (size_t)(dot - reference))));
        if (!is_used && (dot || !(json_is_object(value) || json_is_null(value))))
            node_fail(vary, "nothing refers to \"%.80s\"", reference);
    }
}

void vary_read(scene_file *file, node *root)
{
    const char *name;
    json_t *alternatives;
    node vary = node_member(root, "vary");
    if (vary.json && (!json_is_object(vary.json) || json_object_size(vary.json) > MAX_VARIABLES))
        node_fail(&vary, "expected an object of up to %d variables", MAX_VARIABLES);
    file->case_count = 1;
    json_object_foreach(vary.json, name, alternatives) {
        node variable = node_member(&vary, name);
        file->case_count *= check_variable(&variable);
        if (file->case_count > SCENE_MAX_CASES)
            node_fail(&vary, "makes more than %d cases", SCENE_MAX_CASES);
        if (node_failed(root))
            return;
    }
    size_t bytes = json_dumpb(file->json, NULL, 0, JSON_COMPACT);
    if (bytes > SCENE_MAX_CASE_BYTES / file->case_count)
        node_fail(root, "%zu cases of %zu bytes each are past the limit of %d bytes", file->case_count, bytes,
                  SCENE_MAX_CASE_BYTES);

    json_t *defined = or_exit(json_object()), *used = or_exit(json_object());
    file->labels = zeroed_array(file->case_count, sizeof *file->labels);
    for (size_t i = 0; i < file->case_count && !node_failed(root); i++)
        if (!bind_case(vary.json, i, file->case_count, defined, file->labels[i]))
            node_fail(&vary, "a case's names are longer than %d bytes together", SCENE_LABEL_SIZE - 1);
    check_references(root, defined, used, 0);
    check_all_used(&vary, defined, used);
    json_decref(defined);
    json_decref(used);
}
