/* No condition is evaluated, so a file in a branch that is not compiled is stored too. */
#include "observe/includes.h"

#include "common/programs/directives.h"
#include "os/files.h"
#include "os/small_file.h"
#include "record/blob.h"
#include "record/facts.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 512, MOST_LINKS = 4096, MOST_FILE_BYTES = 16 << 20, DEEPEST = 64 };
enum { DEEPEST_MACRO = 8, MOST_MACRO_STEPS = 1024 };

struct macro {
    struct macro *next;
    struct text_part name, value;
};

struct file {
    char *path, *text;
};

struct search {
    const char *options;
    struct macro *macros;
    struct note note;
    size_t file_count, link_count;
    struct file files[MOST_FILES];
    char name[PATH_MAX], path[2 * PATH_MAX]; /* of the file that is sought */
    size_t name_length, steps;
};

static bool are_equal(struct text_part a, struct text_part b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static struct text_part after(struct text_part part, size_t count)
{
    return (struct text_part){part.text + count, part.length - count};
}

/* The definition is a name, then a blank or '=', and its value. */
static void define(struct search *search, struct text_part definition)
{
    size_t length = directives_word_length(definition);
    struct macro *macro =
        length < definition.length && definition.text[length] != '(' ? malloc(sizeof *macro) : NULL;
    if (macro) {
        *macro = (struct macro){
            search->macros, {definition.text, length}, after(definition, length + 1)};
        search->macros = macro;
    }
}

static bool spell(struct search *search, struct text_part text, unsigned depth);

/* Which of several definitions counts is the compiler's to know. */
static bool spell_word(struct search *search, struct text_part word, unsigned depth)
{
    const struct macro *found = NULL;
    for (const struct macro *at = depth < DEEPEST_MACRO ? search->macros : NULL; at;
         at = at->next) {
        if (are_equal(at->name, word) && found && !are_equal(at->value, found->value))
            return false;
        found = are_equal(at->name, word) ? at : found;
    }
    if (found)
        return spell(search, found->value, depth + 1);
    if (word.length >= sizeof search->name - search->name_length)
        return false;
    memcpy(search->name + search->name_length, word.text, word.length);
    search->name_length += word.length;
    return true;
}

/* Adds to the name what an #include's operand stands for. A macro with an argument is taken to
 * make a string of it. */
static bool spell(struct search *search, struct text_part text, unsigned depth)
{
    for (size_t length; text.length; text = after(text, length)) {
        const char *end = *text.text == '"'   ? memchr(text.text + 1, '"', text.length - 1)
                          : *text.text == '<' ? memchr(text.text, '>', text.length)
                                              : NULL;
        if (end)
            return spell_word(search,
                              (struct text_part){text.text + 1, (size_t)(end - text.text) - 1},
                              DEEPEST_MACRO);
        length = directives_word_length(text) ?: 1;
        bool is_called = length < text.length && text.text[length] == '(';
        if (++search->steps > MOST_MACRO_STEPS ||
            (!is_called && !strchr("() \t\r", *text.text) &&
             !spell_word(search, (struct text_part){text.text, length}, depth)))
            return false;
    }
    return true;
}

static void scan(struct search *search, size_t number, const char *text, unsigned depth);

/* Returns the number, from 1, of the file of that name in the directory, or 0. */
static size_t take_from(struct search *search, struct text_part directory, unsigned depth)
{
    bool is_joined = directory.length && *search->name != '/';
    snprintf(search->path, sizeof search->path, "%.*s%s%s", is_joined ? (int)directory.length : 0,
             directory.text, is_joined ? "/" : "", search->name);
    char *path = files_absolute(search->path);
    for (size_t i = 0; path && i < search->file_count; i++) {
        if (strcmp(search->files[i].path, path) == 0) {
            free(path);
            return i + 1;
        }
    }
    size_t size;
    char *text = path && search->file_count < MOST_FILES && depth < DEEPEST
                     ? small_file_load(path, MOST_FILE_BYTES, &size)
                     : NULL;
    if (!text) {
        free(path);
        return 0;
    }
    search->files[search->file_count++] = (struct file){path, text};
    size_t number = search->file_count;
    note_text(&search->note, "path", path);
    note_number(&search->note, "blob", blob_store(text, size));
    scan(search, number, text, depth + 1);
    return number;
}

/* Beside the file that includes it, then in the working directory, then in each of -I. */
static size_t find(struct search *search, size_t from, struct text_part operand, unsigned depth)
{
    search->name_length = search->steps = 0;
    if (!spell(search, operand, 0) || !search->name_length)
        return 0;
    search->name[search->name_length] = '\0';
    const char *beside = from && *operand.text != '<' ? search->files[from - 1].path : NULL;
    struct text_part directory = {beside, beside ? (size_t)(strrchr(beside, '/') - beside) : 0};
    size_t number = beside ? take_from(search, directory, depth) : 0;
    number = number ? number : take_from(search, (struct text_part){"", 0}, depth);
    struct build_option option;
    for (const char *at = search->options; !number && directives_next_option(&at, &option);)
        if (option.letter == 'I')
            number = take_from(search, option.value, depth);
    return number;
}

static void scan(struct search *search, size_t number, const char *text, unsigned depth)
{
    for (struct directive at = {.end = directives_skip_mark(text)}; directives_next(&at);) {
        if (directives_is(&at, "define"))
            define(search, at.operand);
        size_t file = directives_is(&at, "include") ? find(search, number, at.operand, depth) : 0;
        if (file && search->link_count++ < MOST_LINKS) {
            note_number(&search->note, "from", number);
            note_number(&search->note, "line", at.line);
            note_number(&search->note, "file", file);
        }
    }
}

void includes_store(uint32_t build, const char *source, const char *options)
{
    struct search *search = strstr(source, "include") ? calloc(1, sizeof *search) : NULL;
    if (!search)
        return;
    search->options = options;
    search->note = note_new("includes");
    note_number(&search->note, "id", build);
    struct build_option option;
    while (directives_next_option(&options, &option))
        if (option.letter == 'D')
            define(search, option.value);
    scan(search, 0, source, 0);
    if (search->file_count)
        facts_add(&search->note);
    note_free(&search->note);
    for (size_t i = 0; i < search->file_count; i++) {
        free(search->files[i].path);
        free(search->files[i].text);
    }
    for (struct macro *macro; (macro = search->macros); free(macro))
        search->macros = macro->next;
    free(search);
}
