#include "ocltrace/vocabulary.h"

const char *const api_class_words[CLASS_COUNT] = {API_CLASSES(API_WORD)};
const char *const api_action_words[ACTION_COUNT] = {API_ACTIONS(API_WORD)};
const char *const api_wire_words[WIRE_COUNT] = {API_WIRES(API_WORD)};
const char *const api_style_words[STYLE_COUNT] = {API_STYLES(API_WORD)};
const char *const api_role_words[ROLE_COUNT] = {API_ROLES(API_WORD)};
