/* links.h: gives a worker's copy node_modules folders of its own, made of links. */
#ifndef KILLRATE_RUNNERS_JS_LINKS_H
#define KILLRATE_RUNNERS_JS_LINKS_H

#include "workspace/workspace.h"

/* Installed packages lead to the user's, and workspace packages to the copy's. What tools cache in
 * node_modules then stays in the copy. */
bool links_rebuild(const struct project *project, struct workspace *workspace, struct error *err);

#endif
