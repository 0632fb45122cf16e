#include <waitgroup.h>
