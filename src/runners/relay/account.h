/* account.h: for a gate, the messages of all of a command's processes, gathered in one file. */
#ifndef KILLRATE_RUNNERS_RELAY_ACCOUNT_H
#define KILLRATE_RUNNERS_RELAY_ACCOUNT_H

#include "runners/common/own_command.h"
#include "runners/relay/message.h"

/* The plan for the gate's request. Empties the file that it names as the channel. */
bool account_open(const struct gate *gate, struct request *request, struct error *err);
/* Adds the messages to the gate's result. In a list, a file that did not load is an error. */
bool account_read(const struct gate *gate, const struct request *request, struct error *err);

#endif
