/* How far a number can be trusted. */
#ifndef PMUKIT_QUALITY_H
#define PMUKIT_QUALITY_H

/* From best to worst: a value is as bad as the worst of its inputs. */
enum pmukit_quality {
    PMUKIT_EXACT,      /* counted all of the time */
    PMUKIT_SCALED,     /* counted part of the time, and estimated for the rest */
    PMUKIT_IMPOSSIBLE, /* outside what the hardware can produce; the number is kept */
    PMUKIT_UNAVAILABLE /* there is no number, only a reason */
};

#endif
