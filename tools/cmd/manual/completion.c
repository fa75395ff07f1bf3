#include "cmd/manual/manual.h"

#include <stdio.h>

static void print_bash_case(const struct command *command)
{
    g_autoptr(GArray) options = options_shown(command);
    printf("    %s) options='", command->name);
    for (guint i = 0; i < options->len; i++)
        printf("%s--%s", i ? " " : "", g_array_index(options, struct argp_option, i).name);
    printf("' ;;\n");
}

void manual_print_bash_completion(void)
{
    printf("_ocltrace() {\n    local word=${COMP_WORDS[COMP_CWORD]} options commands='");
    EACH_PTR(const struct command, command, command_list())
        printf("%s ", command->name);
    printf("--help --version'\n    case ${COMP_WORDS[1]} in\n");
    EACH_PTR(const struct command, command, command_list())
        print_bash_case(command);
    printf("    esac\n"
           "    COMPREPLY=()\n"
           "    if ((COMP_CWORD == 1)); then\n"
           "        mapfile -t COMPREPLY < <(compgen -W \"$commands\" -- \"$word\")\n"
           "    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == -- && $word != */* ]]; then\n"
           "        mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
           "    elif [[ $word == -* && \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]]; then\n"
           "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n"
           "    fi\n"
           "}\n"
           "complete -o default -F _ocltrace ocltrace\n");
}

static void print_quoted_line(const char *text)
{
    g_autofree char *quoted = g_shell_quote(text);
    printf(" \\\n        %s", quoted);
}

static void print_zsh_option(const struct argp_option *option)
{
    g_autoptr(GString) help = g_string_new(option->doc);
    g_string_replace(help, "[", "\\[", 0);
    g_string_replace(help, "]", "\\]", 0);
    g_string_replace(help, ":", "\\:", 0);
    g_autofree char *specification =
        g_strdup_printf("--%s%s[%s]%s", option->name, option->arg ? "=" : "", help->str,
                        option->arg ? ":value:_files" : "");
    print_quoted_line(specification);
}

void manual_print_zsh_completion(void)
{
    printf("#compdef ocltrace\nif ((CURRENT == 2)); then\n    local -a subcommands\n"
           "    set -A subcommands");
    EACH_PTR(const struct command, command, command_list()) {
        g_autofree char *entry = g_strconcat(command->name, ":", command->purpose, NULL);
        print_quoted_line(entry);
    }
    printf("\n    _describe command subcommands\n    return\nfi\n"
           "shift words\n((CURRENT--))\ncase $words[1] in\n");
    EACH_PTR(const struct command, command, command_list()) {
        g_autoptr(GArray) options = options_shown(command);
        printf("%s)\n    _arguments -S", command->name);
        EACH_VAL(const struct argp_option, option, options)
            print_zsh_option(option);
        print_quoted_line(command->takes_program ? "*::command:_normal" : "*:trace:_files");
        printf(" ;;\n");
    }
    printf("esac\n");
}
