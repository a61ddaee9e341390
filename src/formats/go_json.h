/* go_json.h: reads the events of `go test -json`, among other output.
 *
 * Every final event that names a test is a case, parents and subtests alike. A test that panicked
 * is an error, and one that go's -timeout ended is a timeout. A test without a final event comes
 * as unfinished when its package ends, before the package's notice. Closing fails if there was no
 * event, or if a package never ended. */
#ifndef KILLRATE_FORMATS_GO_JSON_H
#define KILLRATE_FORMATS_GO_JSON_H

#include "formats/results.h"

/* `name` stands for the stream in messages. */
struct results *go_json_open(const char *name, struct results_sink sink);

#endif
