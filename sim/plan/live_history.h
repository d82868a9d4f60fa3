#pragma once

#include "sim/plan/plan.h"

namespace hilsense {

/// Sets how many states each live variable keeps, and lengthens those of what plants write, so that
/// no reader loses one to a plant that runs ahead. Throws InputError if they take too much memory.
void size_live_history(Plan& plan);

}  // namespace hilsense
