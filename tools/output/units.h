/* Quantities as people read them, to three significant digits. Each function returns its text by
 * value, so units_time(ns).text can be passed straight to printf. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct unit_text {
    char text[32];
    uint64_t number; /* what the text stands for, to sort by */
};

#define UNITS_WORD(word) ((struct unit_text){word, 0})
#define UNITS_BLANK UNITS_WORD("")

struct unit_text units_time(uint64_t ns);                      /* 870 ns, 4.10 us, 12.3 s */
struct unit_text units_bytes(uint64_t bytes);                  /* 12 B, 256 KiB, 1.50 GiB */
struct unit_text units_bandwidth(uint64_t bytes, uint64_t ns); /* 11.2 GB/s, in powers of 1,000 */
struct unit_text units_count(uint64_t count);                  /* 20,002: always exact */
struct unit_text units_share(uint64_t part, uint64_t whole);   /* 42%, 3.1%, <0.1% */

/* The text with a tilde before it, if it is an estimate. */
struct unit_text units_about(struct unit_text exact, bool is_estimate);
