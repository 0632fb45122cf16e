/* --type and --atomic: from the names that the user gives to the types that were read. */
#ifndef TYPELAYOUT_SELECT_H
#define TYPELAYOUT_SELECT_H

#include "layout/command/survey.h"

/* Whether `given` means the type called `name`, by that name, a short form of it or a typedef. */
bool is_meant(const struct survey *survey, const char *given, const char *name);

/* Whether `given`, a TYPE.FIELD, can mean a field of the type called `name`. */
bool is_field_of(const struct survey *survey, const char *given, const char *name);

/* Selects the entries that `given` means; NULL selects all. Returns whether there was one, or one
 * that could not be laid out. */
bool select_type(struct survey *survey, const char *given);

/* Each of these is better news than the one before. */
enum marking { NO_SUCH_TYPE, NO_SUCH_FIELD, REFUSED, NOT_64_BITS, MARKED };

/* Marks TYPE.FIELD as an atomic on each target where it has 64 bits. */
enum marking select_atomic(const struct survey *survey, const char *given);

#endif
