/* Taps: inner values as typed outputs of the main graph, after the existing ones. */
#ifndef ORW_PASS_TAP_H
#define ORW_PASS_TAP_H

#include "rule/action.h"

extern const orw_action orw_action_tap;

#endif
