#include "draft/chat.h"

#include <jansson.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/json.h"

#define COMPLETIONS "/chat/completions"
/* Many servers know only the first, and pass over the second. Newer models refuse the first. */
#define LIMIT_KEY "max_tokens"
#define NEWER_LIMIT_KEY "max_completion_tokens"

enum {
    ATTEMPTS = 3,
    FIRST_PAUSE_MS = 500,
    LONGEST_PAUSE_S = 60,
    CONNECT_MS = 10000,
    REPLY_LIMIT_BYTES = 1 << 20,
    SHORTEST_KEY = 5,
};

const struct option chat_options[] = {
    { .name = "url",
      .kind = OPTION_TEXT,
      .value = "URL",
      .help = "an OpenAI-compatible endpoint; its key comes from " CHAT_KEY_VARIABLE },
    { .name = "model", .kind = OPTION_TEXT, .value = "NAME", .help = "the model to ask" },
    { .name = "max-tokens",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "limit on the reply's length (default: the server's)" },
    { .name = "request-timeout",
      .kind = OPTION_NUMBER,
      .least = 0.001,
      .value = "SECONDS",
      .fallback = "120",
      .help = "how long to wait for the reply" },
    { 0 },
};

const char *chat_take_key(struct arena *arena)
{
    char *key = arena_strdup(arena, getenv(CHAT_KEY_VARIABLE));
    unsetenv(CHAT_KEY_VARIABLE);
    return key && *text_trim(key) ? text_trim(key) : NULL;
}

char *chat_hide_key(struct arena *arena, const char *key, const char *text)
{
    struct buffer hidden = { 0 };
    for (const char *at; key && strlen(key) >= SHORTEST_KEY && (at = strstr(text, key));
         text = at + strlen(key))
        buffer_printf(&hidden, "%.*s[key]", (int)(at - text), text);
    buffer_add_text(&hidden, text);
    return buffer_finish(&hidden, arena);
}

static char *url_part(struct arena *arena, const struct chat *chat, CURLU *url, CURLUPart part)
{
    char *text = NULL;
    chat->curl.url_get(url, part, &text, 0);
    char *copy = arena_strdup(arena, text ? text : "");
    chat->curl.free(text);
    return copy;
}

/* Takes the server's address, the base of its API, or the whole URL. */
static bool read_url(struct arena *arena, const char *given, struct chat *chat, struct error *err)
{
    CURLU *url = chat->curl.url();
    bool ok = chat->curl.url_set(url, CURLUPART_URL, given, 0) == CURLUE_OK &&
              text_in_list("http|https", '|', url_part(arena, chat, url, CURLUPART_SCHEME));
    if (ok) {
        char *path = url_part(arena, chat, url, CURLUPART_PATH);
        while (text_ends_with(path, "/"))
            path[strlen(path) - 1] = '\0';
        if (!text_ends_with(path, COMPLETIONS))
            path = arena_printf(arena, "%s" COMPLETIONS, *path ? path : "/v1");
        chat->curl.url_set(url, CURLUPART_PATH, path, 0);
        chat->url = url_part(arena, chat, url, CURLUPART_URL);
        const CURLUPart secrets[] = { CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY };
        for (size_t i = 0; i < COUNT_OF(secrets); i++)
            chat->curl.url_set(url, secrets[i], NULL, 0);
        chat->shown = chat_hide_key(arena, chat->key, url_part(arena, chat, url, CURLUPART_URL));
        chat->loopback = text_in_list("localhost|127.0.0.1|[::1]", '|',
                                      url_part(arena, chat, url, CURLUPART_HOST));
    } else {
        error_set(err, ERROR_INPUT, "--url is not an http or https address");
        error_hint(err, "write it as in --url http://127.0.0.1:8080/v1");
    }
    chat->curl.url_cleanup(url);
    return ok;
}

bool chat_configure(struct arena *arena, const struct settings *settings, const char *key,
                    struct progress *progress, struct chat *chat, struct error *err)
{
    *chat = (struct chat){ .model = settings_text(settings, "model"),
                           .key = key,
                           .max_tokens = settings_integer(settings, "max-tokens"),
                           .timeout_ms = settings_number(settings, "request-timeout") * 1e3,
                           .progress = progress };
    if (!settings_given(settings, "url")) {
        error_set(err, ERROR_INPUT, "no endpoint is named, and there is no default one");
        return FAIL_HINT(err, "give --url and --model; or give --print-prompt to any coding agent, "
                              "and its reply to --from");
    }
    if (!libcurl_load(&chat->curl, err) ||
        !read_url(arena, settings_text(settings, "url"), chat, err))
        return false;
    if (!chat->model) {
        error_set(err, ERROR_INPUT, "no model is named");
        return FAIL_HINT(err, "give --model NAME");
    }
    for (const char *at = key; at && *at; at++)
        if ((unsigned char)*at < ' ') {
            error_set(err, ERROR_INPUT, CHAT_KEY_VARIABLE " holds a control character");
            return FAIL_HINT(err, "set it to the key alone, on one line");
        }
    if (key && !chat->loopback && text_starts_with(chat->url, "http:"))
        progress_warn(progress, "the key travels unencrypted to %s", chat->shown);
    return true;
}

static char *request_body(struct arena *arena, const struct chat *chat, const char *prompt,
                          const char *limit_key)
{
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "model", chat->model);
    json_open(&out, "messages", '[');
    json_open(&out, NULL, '{');
    json_put_text(&out, "role", "user");
    json_put_text(&out, "content", prompt);
    json_close(&out, '}');
    json_close(&out, ']');
    if (chat->max_tokens)
        json_put_integer(&out, limit_key, chat->max_tokens);
    json_close(&out, '}');
    return buffer_finish(&out.text, arena);
}

struct response {
    CURLcode code;
    long status;
    curl_off_t retry_after_s;
    const char *body;
};

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *body = context;
    if (body->size + size * count > REPLY_LIMIT_BYTES)
        return 0;
    buffer_add(body, bytes, size * count);
    return size * count;
}

static int stop_on_interrupt(void *context, curl_off_t down_total, curl_off_t down,
                             curl_off_t up_total, curl_off_t up)
{
    (void)context, (void)down_total, (void)down, (void)up_total, (void)up;
    struct error ignored;
    return !interrupt_check(&ignored);
}

/* Follows no redirect: the code goes to the named address or nowhere. */
static struct response post(struct arena *arena, const struct chat *chat, const char *request)
{
    struct response response = { .code = CURLE_FAILED_INIT, .body = "" };
    CURL *curl = chat->curl.easy_init();
    if (!curl)
        return response;
    struct buffer body = { 0 };
    struct curl_slist *headers = chat->curl.slist_append(NULL, "Content-Type: application/json");
    headers = chat->curl.slist_append(headers, "Expect:");
    if (chat->key)
        headers = chat->curl.slist_append(
            headers, arena_printf(arena, "Authorization: Bearer %s", chat->key));
    chat->curl.easy_setopt(curl, CURLOPT_URL, chat->url);
    chat->curl.easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    chat->curl.easy_setopt(curl, CURLOPT_USERAGENT, "killrate/" KILLRATE_VERSION);
    chat->curl.easy_setopt(curl, CURLOPT_POSTFIELDS, request);
    chat->curl.easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    chat->curl.easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)chat->timeout_ms);
    chat->curl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_MS);
    chat->curl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    chat->curl.easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    chat->curl.easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_on_interrupt);
    chat->curl.easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (chat->loopback)
        chat->curl.easy_setopt(curl, CURLOPT_PROXY, "");
    response.code = chat->curl.easy_perform(curl);
    chat->curl.easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
    chat->curl.easy_getinfo(curl, CURLINFO_RETRY_AFTER, &response.retry_after_s);
    response.body = buffer_finish(&body, arena);
    chat->curl.slist_free_all(headers);
    chat->curl.easy_cleanup(curl);
    return response;
}

/* What the server says went wrong, as the end of a message. */
static const char *server_words(struct arena *arena, const struct chat *chat, const json_t *answer,
                                const char *body)
{
    const json_t *error = json_object_get(answer, "error");
    const char *words =
        json_string_value(json_is_object(error) ? json_object_get(error, "message") : error);
    /* Written again, JSON has no escapes that could disguise the key. */
    char *plain = words || !answer ? NULL : json_dumps(answer, JSON_COMPACT);
    words = text_trim(chat_hide_key(arena, chat->key, words ? words : plain ? plain : body));
    free(plain);
    return *words ? arena_printf(arena, ": %.300s", text_printable(arena, words)) : "";
}

enum attempt { ATTEMPT_DONE, ATTEMPT_AGAIN, ATTEMPT_FAILED };

static enum attempt explain_transfer(struct arena *arena, const struct chat *chat, CURLcode code,
                                     struct error *err)
{
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        /* A second request would stall as long, and be paid for again. */
        error_set(err, ERROR_SYSTEM, "timed out: no whole reply came within %s",
                  text_duration(arena, chat->timeout_ms));
        error_hint(err, "check the server, or raise --request-timeout");
        return ATTEMPT_FAILED;
    case CURLE_WRITE_ERROR:
        error_set(err, ERROR_INPUT, "the reply is larger than %d bytes", REPLY_LIMIT_BYTES);
        error_hint(err, "check --url, or give --max-tokens");
        return ATTEMPT_FAILED;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_HTTP2_STREAM:
        error_set(err, ERROR_SYSTEM, "the reply was cut off: %s", chat->curl.easy_strerror(code));
        error_hint(err, "check the server, and try again");
        return ATTEMPT_AGAIN;
    default:
        error_set(err, ERROR_SYSTEM, "%s", chat->curl.easy_strerror(code));
        error_hint(err, "check --url, and that the server runs");
        return ATTEMPT_FAILED;
    }
}

static enum attempt explain_status(const struct chat *chat, long status, const char *words,
                                   struct error *err)
{
    bool passing = status == 408 || status == 429 || status >= 500;
    error_set(err, ERROR_INPUT, "it answered HTTP %ld%s", status, words);
    if (status == 401 || status == 403)
        error_hint(err, chat->key ? "check the key in " CHAT_KEY_VARIABLE
                                  : "put the key in " CHAT_KEY_VARIABLE);
    else if (status == 429)
        error_hint(err, "this is a rate limit or a spent quota: try again later");
    else
        error_hint(err, passing ? "check the server, and try again later"
                                : "check --url and --model; a long diff may not fit the model");
    return passing ? ATTEMPT_AGAIN : ATTEMPT_FAILED;
}

static enum attempt read_answer(struct arena *arena, const struct chat *chat, const json_t *answer,
                                const char *body, struct chat_reply *reply, struct error *err)
{
    const json_t *choice = json_array_get(json_object_get(answer, "choices"), 0);
    const json_t *content = json_object_get(json_object_get(choice, "message"), "content");
    const char *start = body + strspn(body, " \t\r\n");
    if (!answer && *start == '{') {
        error_set(err, ERROR_INPUT, "the reply was cut off: its JSON does not parse");
        error_hint(err, "check the server, and try again");
        return ATTEMPT_AGAIN;
    }
    if (*start && !json_is_array(json_object_get(answer, "choices"))) {
        error_set(err, ERROR_INPUT, "the reply is not a chat completion%s",
                  server_words(arena, chat, answer, body));
        error_hint(err, "check that --url names an OpenAI-compatible API");
        return ATTEMPT_FAILED;
    }
    const char *text = json_is_string(content) ? json_string_value(content) : "";
    for (size_t i = 0; i < json_array_size(content); i++) {
        const char *part = json_string_value(json_object_get(json_array_get(content, i), "text"));
        text = arena_printf(arena, "%s%s", text, part ? part : "");
    }
    reply->text = text_decode(arena, (struct bytes){ text, strlen(text) });
    reply->text = chat_hide_key(arena, chat->key, reply->text);
    reply->cut_off =
        text_equal(json_string_value(json_object_get(choice, "finish_reason")), "length");
    if (reply->cut_off || text[strspn(text, " \t\r\n")])
        return ATTEMPT_DONE;
    error_set(err, ERROR_INPUT, "the reply is empty");
    error_hint(err, "try again, or try another --model");
    return ATTEMPT_AGAIN;
}

static enum attempt read_response(struct arena *arena, const struct chat *chat,
                                  struct response response, struct chat_reply *reply,
                                  struct error *err)
{
    if (response.code != CURLE_OK)
        return explain_transfer(arena, chat, response.code, err);
    json_t *answer = json_loads(response.body, 0, NULL);
    enum attempt attempt =
        response.status / 100 == 2
            ? read_answer(arena, chat, answer, response.body, reply, err)
            : explain_status(chat, response.status,
                             server_words(arena, chat, answer, response.body), err);
    json_decref(answer);
    return attempt;
}

bool chat_request(struct arena *arena, const struct chat *chat, const char *prompt,
                  struct chat_reply *reply, struct error *err)
{
    const char *key = LIMIT_KEY;
    progress_note(chat->progress, "asking %s at %s", chat->model, chat->shown);
    for (int tries = 1;; tries++) {
        struct response response = post(arena, chat, request_body(arena, chat, prompt, key));
        if (chat->max_tokens && text_equal(key, LIMIT_KEY) && response.status == 400 &&
            strstr(response.body, NEWER_LIMIT_KEY)) {
            key = NEWER_LIMIT_KEY;
            response = post(arena, chat, request_body(arena, chat, prompt, key));
        }
        if (!interrupt_check(err))
            return false;
        enum attempt attempt = read_response(arena, chat, response, reply, err);
        if (attempt == ATTEMPT_DONE)
            return true;
        if (attempt == ATTEMPT_FAILED)
            return FAIL_WRAP(err, "cannot draft with %s", chat->shown);
        if (tries == ATTEMPTS)
            return FAIL_WRAP(err, "gave up on %s after %d tries", chat->shown, tries);
        if (response.retry_after_s > LONGEST_PAUSE_S)
            return FAIL_WRAP(err, "%s asks for a wait of %lld s", chat->shown,
                             (long long)response.retry_after_s);
        int pause_ms = response.retry_after_s > 0 ? (int)response.retry_after_s * 1000
                                                  : FIRST_PAUSE_MS << (tries - 1);
        progress_warn(chat->progress, "%s; trying again in %s", err->message,
                      text_duration(arena, pause_ms));
        poll(&(struct pollfd){ .fd = interrupt_fd(), .events = POLLIN }, 1, pause_ms);
        if (!interrupt_check(err))
            return false;
    }
}
