#include "output/words.h"

#include "common/api/errors.h"
#include "output/safe.h"
#include "output/text.h"
#include "output/units.h"
#include "trace/string_hash.h"

#include <string.h>

enum { MOST_LISTED = 6, MOST_COMPARED = 1024 };

const char *words_intern(const char *format, ...)
{
    RAW_FORMAT(text, format);
    return string_intern(text);
}

void words_add(GPtrArray *list, const char *piece)
{
    if (list->len > MOST_COMPARED || !g_ptr_array_find(list, piece, NULL))
        g_ptr_array_add(list, (void *)piece);
}

const char *words_join(const GPtrArray *list)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint shown = list->len > MOST_LISTED ? MOST_LISTED - 1 : list->len;
    for (guint i = 0; i < shown; i++) {
        g_string_append(text, i == 0 ? "" : i + 1 == list->len ? " and " : ", ");
        g_string_append(text, list->pdata[i]);
    }
    if (shown < list->len)
        g_string_append_printf(text, " and %s more", units_count(list->len - shown).text);
    return string_intern(text->str);
}

const char *words_paragraph(const GPtrArray *sentences)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < sentences->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", (const char *)sentences->pdata[i]);
    return string_intern(text->str);
}

const char *words_count(uint64_t count, const char *noun)
{
    const char *ending = g_str_has_suffix(noun, "ch") || g_str_has_suffix(noun, "ss") ? "es" : "s";
    return words_intern("%s %s%s", units_count(count).text, noun, text_plural(count, "", ending));
}

const char *words_launches(uint64_t count)
{
    return words_count(count, "kernel launch");
}

const char *words_sentence(const char *piece)
{
    return words_intern("%c%s", g_ascii_toupper(*piece), piece + (*piece != '\0'));
}

const char *words_status(int32_t status)
{
    return error_name(status) ? error_name(status) : words_intern("error %d", status);
}

const char *words_signal(int signal)
{
    return words_intern("signal %d (%s)", signal, g_strsignal(signal));
}

/* A terminal is never sent such characters, so the shell must make them. Any shell has printf, but
 * a substitution drops final newlines. */
static const char *shell_escaped(const char *word)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = word; *at; at++) {
        if (*at == '\n')
            g_string_append(text, "\\n");
        else if (g_ascii_isprint(*at) && !strchr("'\\%", *at) && (at > word || *at != '-'))
            g_string_append_c(text, *at);
        else
            g_string_append_printf(text, "\\%03o", (unsigned char)*at);
    }
    return g_str_has_suffix(word, "\n") ? words_intern("$'%s'", text->str)
                                        : words_intern("\"$(printf '%s')\"", text->str);
}

const char *words_shell(const char *word)
{
    g_autofree char *shown = safe_copy(word, SAFE_LINE);
    if (!g_str_equal(shown, word))
        return shell_escaped(word);
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,/:@%";
    g_autofree char *quoted = g_shell_quote(word);
    return string_intern(*word && !word[strspn(word, plain)] ? word : quoted);
}

const char *words_command_line(const struct ocltrace_process *process)
{
    g_autoptr(GString) command = g_string_new(NULL);
    for (const struct ocltrace_field *word = NULL;
         (word = ocltrace_field(process->note, "argument", word));)
        g_string_append_printf(command, "%s%s", command->len ? " " : "", words_shell(word->text));
    if (ocltrace_number(process->note, "redacted"))
        g_string_append(command, " ...");
    return command->len ? string_intern(command->str) : words_shell(process->program);
}
