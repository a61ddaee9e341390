/* page_evidence.h: the page's tests and mutants, with what `why` shows of each. The shape is in
 * page/types.d.ts. */
#ifndef KILLRATE_REPORT_PAGE_EVIDENCE_H
#define KILLRATE_REPORT_PAGE_EVIDENCE_H

#include "base/json.h"
#include "report/assessment.h"

struct page_evidence;

/* Keeps the length of every list, and its first `limit` entries. */
struct page_evidence *page_evidence_gather(struct arena *arena, const struct assessment *assessment,
                                           size_t limit);
/* Writes members of the open object. No list or diff is longer than `limit`. */
void page_evidence_write(struct json_writer *out, const struct page_evidence *evidence,
                         size_t limit);

#endif
