#include "draft/libcurl.h"

#include <dlfcn.h>

bool libcurl_load(struct libcurl *libcurl, struct error *err)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    bool ok = library != NULL;
#define FIND(name) ok = ok && (libcurl->name = dlsym(library, "curl_" #name));
    LIBCURL_FUNCTIONS(FIND)
    if (ok)
        return true;
    error_set(err, ERROR_SYSTEM, "--url needs libcurl 7.62 or newer: %s", dlerror());
    return FAIL_HINT(err, "install curl; or give --print-prompt to any coding agent, and its reply "
                          "to --from");
}
