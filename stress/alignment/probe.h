/* The measurements of the alignment demonstration. Each prints what it saw in this build. */
#ifndef STRESS_PROBE_H
#define STRESS_PROBE_H

/* pictures.c */
void show_slots(void);
void show_alternatives(void);

/* hazards.c */
void count_torn_reads(void);
void time_split_locks(void);
void provoke_fault(void);

#endif
