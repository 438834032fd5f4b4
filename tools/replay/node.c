#include "replay/node.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { TEXT_SIZE = sizeof((gm_error){0}.message) };

bool replay_fail(gm_error *error, gm_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (char *letter = error->message; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    error->status = status;
    return false;
}

json_t *parse_json(const char *text, size_t size, const char *path, size_t first_line, gm_error *error)
{
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t problem;
    json_t *json = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem);
    if (!json)
        replay_fail(error, GM_ERROR_FORMAT, "%s:%zu:%d: not valid JSON in UTF-8: %s", path,
                    first_line + (size_t)(problem.line > 1 ? problem.line - 1 : 0), problem.column, problem.text);
    return json;
}

node node_root(json_t *json, const char *source, gm_error *error)
{
    *error = (gm_error){GM_OK, ""};
    return (node){.json = json, .key = source, .error = error};
}

static void append(char text[TEXT_SIZE], const char *separator, const char *word)
{
    size_t used = strlen(text);
    snprintf(text + used, TEXT_SIZE - used, "%s%s", separator, word);
}

static void describe_place(const node *place, char text[TEXT_SIZE])
{
    if (!place->parent) {
        append(text, "", place->key);
        return;
    }
    describe_place(place->parent, text);
    char index[32];
    snprintf(index, sizeof index, "[%zu]", place->index);
    append(text, !place->parent->parent ? ": " : place->key ? "." : "", place->key ? place->key : index);
}

void node_fail(const node *place, const char *format, ...)
{
    if (node_failed(place))
        return;
    char where[TEXT_SIZE] = "", cause[TEXT_SIZE];
    describe_place(place, where);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    replay_fail(place->error, GM_ERROR_INPUT, "%s: %s", where, cause);
}

static void fail_expected(const node *value, const char *expected)
{
    static const char *const kinds[] = {"an object", "an array", "text",  "a number",
                                        "a number",  "true",     "false", "null"};
    if (!value->json)
        node_fail(value, "missing; expected %s", expected);
    else if (json_is_string(value->json))
        node_fail(value, "expected %s, not \"%.40s\"", expected, json_string_value(value->json));
    else if (json_is_number(value->json))
        node_fail(value, "expected %s, not %.10g", expected, json_number_value(value->json));
    else
        node_fail(value, "expected %s, not %s", expected, kinds[json_typeof(value->json)]);
}

static bool is_known(const node *object, const char *key)
{
    for (size_t i = 0; i < object->known_count; i++)
        if (strcmp(object->known[i], key) == 0)
            return true;
    return false;
}

node node_member(node *object, const char *key)
{
    if (object->json && !json_is_object(object->json))
        fail_expected(object, "an object");
    if (object->known_count < NODE_MAX_KEYS && !is_known(object, key))
        object->known[object->known_count++] = key;
    return (node){.json = json_object_get(object->json, key), .parent = object, .key = key, .error = object->error};
}

node node_item(const node *array, size_t index)
{
    return (node){.json = json_array_get(array->json, index), .parent = array, .index = index, .error = array->error};
}

void node_finish(const node *object)
{
    for (void *entry = json_object_iter(object->json); entry; entry = json_object_iter_next(object->json, entry)) {
        const char *key = json_object_iter_key(entry);
        if (is_known(object, key))
            continue;
        char known[TEXT_SIZE] = "";
        for (size_t i = 0; i < object->known_count; i++)
            append(known, i ? ", " : "", object->known[i]);
        node_fail(object, "unknown key \"%.40s\"; the keys here are %s", key, known);
        return;
    }
}

size_t node_length(const node *array, size_t least, size_t most)
{
    size_t length = json_array_size(array->json);
    if (array->json ? !json_is_array(array->json) : least > 0)
        fail_expected(array, "an array");
    else if (length != least && least == most)
        node_fail(array, "has %zu items; expected %zu", length, least);
    else if (length < least || length > most)
        node_fail(array, "has %zu items; expected %zu to %zu", length, least, most);
    return node_failed(array) ? 0 : length;
}

static double checked_number(const node *value, double fallback, double low, double high, bool whole)
{
    if (!value->json && !isnan(fallback))
        return fallback;
    double number = json_number_value(value->json);
    if (json_is_number(value->json) && number >= low && number <= high && (!whole || number == floor(number)))
        return number;
    char expected[96];
    snprintf(expected, sizeof expected, "a %snumber from %.10g to %.10g", whole ? "whole " : "", low, high);
    fail_expected(value, expected);
    return low;
}

double node_number(const node *value, double fallback, double low, double high)
{
    return checked_number(value, fallback, low, high, false);
}

int node_integer(const node *value, double fallback, int low, int high)
{
    return (int)checked_number(value, fallback, low, high, true);
}

void node_numbers(const node *array, size_t count, double *out, double low, double high)
{
    node_length(array, count, count);
    for (size_t i = 0; i < count; i++) {
        node item = node_item(array, i);
        out[i] = node_number(&item, REQUIRED, low, high);
    }
}

int node_choice(const node *value, const char *const *names, int fallback)
{
    if (!value->json && fallback != REQUIRED_CHOICE)
        return fallback;
    for (int i = 0; names[i] && json_is_string(value->json); i++)
        if (strcmp(names[i], json_string_value(value->json)) == 0)
            return i;
    char expected[TEXT_SIZE] = "one of";
    for (int i = 0; names[i]; i++)
        append(expected, i ? ", " : " ", names[i]);
    fail_expected(value, expected);
    return 0;
}

double read_number(node *object, const char *key, double fallback, double low, double high)
{
    node value = node_member(object, key);
    return node_number(&value, fallback, low, high);
}

int read_integer(node *object, const char *key, double fallback, int low, int high)
{
    node value = node_member(object, key);
    return node_integer(&value, fallback, low, high);
}

int read_choice(node *object, const char *key, const char *const *names, int fallback)
{
    node value = node_member(object, key);
    return node_choice(&value, names, fallback);
}

bool read_flag(node *object, const char *key, bool fallback)
{
    node value = node_member(object, key);
    if (value.json && !json_is_boolean(value.json))
        fail_expected(&value, "true or false");
    return value.json ? json_is_true(value.json) : fallback;
}

const char *read_text(node *object, const char *key, const char *fallback)
{
    node value = node_member(object, key);
    if (json_is_string(value.json))
        return json_string_value(value.json);
    if (value.json || !fallback)
        fail_expected(&value, "text");
    return fallback ? fallback : "";
}

vec3d read_vec3d(node *object, const char *key, vec3d fallback, double limit)
{
    node value = node_member(object, key);
    double numbers[] = {fallback.x, fallback.y, fallback.z};
    if (value.json)
        node_numbers(&value, 3, numbers, -limit, limit);
    return VEC3D(numbers);
}
