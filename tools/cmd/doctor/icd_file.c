/* .icd files as people save them. No loader trims anything but a final newline. */
#include "cmd/doctor/doctor.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <errno.h>

#define UTF8_MARK "\xef\xbb\xbf"

enum { LONGEST_FILE = 1 << 16 };

const char *doctor_register_command(const char *library, const char *file)
{
    return words_intern("echo %s | sudo tee %s", words_shell(library), words_shell(file));
}

static bool is_utf16(const char *text)
{
    return g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff");
}

/* The first line that is neither blank nor a comment, trimmed; "" if there is none. */
static const char *intended_library(const char *path)
{
    char bytes[LONGEST_FILE] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return "";
    size_t size = fread(bytes, 1, sizeof bytes - 1, file);
    fclose(file);
    g_autofree char *text =
        is_utf16(bytes)
            ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL)
            : g_strdup(bytes + (g_str_has_prefix(bytes, UTF8_MARK) ? strlen(UTF8_MARK) : 0));
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line) && **line != '#')
            return string_intern(*line);
    return "";
}

static const char *flaws_of(const char *text)
{
    if (is_utf16(text))
        return "the UTF-16 encoding";
    g_autoptr(GPtrArray) flaws = g_ptr_array_new();
    if (g_str_has_prefix(text, UTF8_MARK)) {
        words_add(flaws, "a byte-order mark");
        text += strlen(UTF8_MARK);
    }
    size_t length = strcspn(text, "\r\n"), indent = strspn(text, " \t");
    if (indent == length)
        words_add(flaws, "a blank first line");
    else if (text[indent] == '#')
        words_add(flaws, "a comment");
    else if (indent || g_ascii_isspace(text[length - 1]))
        words_add(flaws, indent ? "blanks before the name" : "blanks after the name");
    if (strchr(text, '\r'))
        words_add(flaws, "a carriage return, as in a Windows line ending");
    if (indent < length && text[indent] != '#' && strchr(text, '\n'))
        words_add(flaws, "more than one line");
    return flaws->len ? words_join(flaws) : "stray characters";
}

static void report_unreadable(struct doctor *doctor, struct doctor_driver *driver)
{
    struct finding *finding = findings_add(doctor->findings, FINDING_FAULT, "driver-not-loaded",
                                           "The loader cannot read %s: %s.", driver->source,
                                           g_strerror(driver->read_error));
    driver->state = "file cannot be read";
    if (driver->read_error != EACCES) {
        finding->fix = "Make it a plain file that names the driver's library, or remove it.";
        return;
    }
    finding->fix = "Let everybody read it:";
    finding->command = words_intern("sudo chmod a+r %s", words_shell(driver->source));
}

bool doctor_judge_icd_file(struct doctor *doctor, struct doctor_driver *driver)
{
    if (driver->read_error) {
        report_unreadable(doctor, driver);
        return true;
    }
    if (!g_str_has_suffix(driver->source, ".icd"))
        return false;
    const char *intended = intended_library(driver->source);
    if (!*intended) {
        findings_add(doctor->findings, FINDING_FAULT, "driver-not-loaded", "%s names no library.%s",
                     driver->source,
                     doctor->loader_rules.family == REGISTRY_KHRONOS_OLD && !*driver->library
                         ? " This loader then takes the program itself for a driver, and can hang."
                         : "")
            ->fix = "Write the name of the driver's library in it, or remove it.";
        driver->state = "file is empty";
        return true;
    }
    if (g_str_equal(intended, driver->library))
        return false;
    struct finding *finding =
        findings_add(doctor->findings, FINDING_FAULT, "driver-not-loaded",
                     "%s has %s, so the loader looks for a library named \"%s\".", driver->source,
                     flaws_of(driver->library), driver->library);
    finding->fix = "Write it again with the name alone:";
    finding->command = doctor_register_command(intended, driver->source);
    driver->state = "file is misread";
    return true;
}
