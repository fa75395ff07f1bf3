/* The library's lines on stderr. */
#pragma once

/* Remembers which file stderr is. Once the program has put another there, we stay silent. */
void message_bind(void);

/* Writes "ocltrace: ...\n" in one piece, with control characters replaced. */
__attribute__((format(printf, 1, 2))) void message_say(const char *format, ...);
