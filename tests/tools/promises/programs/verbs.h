/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <err.h>
#include <infiniband/verbs.h>
#include <stdio.h>

#define REQUIRE(condition) ((condition) ? (void)0 : err(1, "%s", #condition))
