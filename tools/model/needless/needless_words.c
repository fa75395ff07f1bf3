#include "model/needless/needless.h"
#include "output/units.h"
#include "output/words.h"

const char *needless_message(const struct needless *needless)
{
    static const char *const suspected[] = {
        [NEEDLESS_UPLOAD] = "was uploaded from the same host memory again",
        [NEEDLESS_ROUND_TRIP] = "was read and then uploaded from the same host memory",
        [NEEDLESS_CREATION] = "was made from the same host memory as one just released",
    };
    static const char *const proved[] = {
        [NEEDLESS_UPLOAD] = "was sent exactly what it already held",
        [NEEDLESS_ROUND_TRIP] = "was read and then sent back unchanged",
        [NEEDLESS_CREATION] = "was made with exactly the contents of one already released",
    };
    return words_intern("%s%s%s %s %s (%s in all)",
                        needless->is_proved ? "" : "Suspect: ", needless->name,
                        needless->has_others ? " or one like it" : "",
                        (needless->is_proved ? proved : suspected)[needless->key.kind],
                        words_count(needless->count, "time"), units_bytes(needless->bytes).text);
}

const char *needless_advice(const struct needless *needless)
{
    static const char *const advice[] = {
        [NEEDLESS_UPLOAD] = "Upload it once, and again only when it has changed.",
        [NEEDLESS_ROUND_TRIP] = "Leave out both, or only the upload if the host needs the data.",
        [NEEDLESS_CREATION] = "Keep the buffer, and use it again.",
    };
    return needless->is_proved ? advice[needless->key.kind]
                               : "That is needless if the program had not changed the memory in "
                                 "between. To find out, check a run that records its data:";
}
