/* libcurl.h: the system's libcurl, loaded when a model is asked. Nothing else needs it, so
 * killrate starts without it, and TLS comes with the system's own certificates and fixes. */
#ifndef KILLRATE_DRAFT_LIBCURL_H
#define KILLRATE_DRAFT_LIBCURL_H

#include <curl/curl.h>

#include "base/error.h"

#define LIBCURL_FUNCTIONS(each)                                                                    \
    each(easy_cleanup) each(easy_getinfo) each(easy_init) each(easy_perform) each(easy_setopt)     \
        each(easy_strerror) each(free) each(slist_append) each(slist_free_all) each(url)           \
            each(url_cleanup) each(url_get) each(url_set)
#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *(name);

/* Each member is the function curl_NAME. */
struct libcurl {
    LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
};

/* It stays loaded. */
bool libcurl_load(struct libcurl *libcurl, struct error *err);

#endif
