/* Controls the CapView recorder from inside a program. Link with -lcapprof. */
#ifndef CAPVIEW_CAP_H
#define CAPVIEW_CAP_H

#ifdef __cplusplus
extern "C" {
#endif

/* Clears the data and starts recording, on all threads. Calls under way count from this moment. */
void StartCAP(void);

/* Stops recording, on all threads. */
void StopCAP(void);

/* Stops recording and appends a dump to PROGRAM.cap, or to the file of `capview record`.
   It allocates memory, so unlike the other two it is not for signal handlers. */
void DumpCAP(void);

#ifdef __cplusplus
}
#endif

#endif
