/* chat.h: asks an OpenAI-compatible chat endpoint one question. */
#ifndef KILLRATE_DRAFT_CHAT_H
#define KILLRATE_DRAFT_CHAT_H

#include "base/progress.h"
#include "base/settings.h"
#include "draft/libcurl.h"

#define CHAT_KEY_VARIABLE "KILLRATE_API_KEY"

struct chat {
    const char *url;   /* of the chat completions */
    const char *shown; /* the same without a password or query */
    const char *model;
    const char *key; /* may be NULL */
    bool loopback;
    long long max_tokens; /* 0 leaves it to the server */
    double timeout_ms;
    struct progress *progress;
    struct libcurl curl;
};

struct chat_reply {
    const char *text;
    bool cut_off; /* the model ran out of tokens */
};

extern const struct option chat_options[];

/* The key, or NULL. Takes it out of the environment, so that no child inherits it. */
const char *chat_take_key(struct arena *arena);
/* `text` with the key blanked out. A key of a few letters is a placeholder, and stays. */
char *chat_hide_key(struct arena *arena, const char *key, const char *text);

/* Checks the settings. Sends nothing. */
bool chat_configure(struct arena *arena, const struct settings *settings, const char *key,
                    struct progress *progress, struct chat *chat, struct error *err);
/* Tries a few times where that may help. The key is in neither the reply nor the error. */
bool chat_request(struct arena *arena, const struct chat *chat, const char *prompt,
                  struct chat_reply *reply, struct error *err);

#endif
