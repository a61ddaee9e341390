/* file.h: whole files, folders and paths. */
#ifndef KILLRATE_BASE_FILE_H
#define KILLRATE_BASE_FILE_H

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"

/* Files that are read whole may be this large. */
#define FILE_LIMIT_BYTES ((size_t)1 << 30)

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_read(struct arena *arena, const char *path, struct bytes *content, struct error *err);
/* For files that people write: see text_decode. */
bool file_read_text(struct arena *arena, const char *path, char **text, struct error *err);
/* Hands a file to `take` piece by piece, until that returns false. Fails only if it is unreadable.
 */
bool file_stream(const char *path, bool (*take)(void *context, const char *bytes, size_t size),
                 void *context, struct error *err);
/* A hash of the content, whatever its size; 0 if it cannot be read. */
uint64_t file_hash(const char *path);
/* What file_hash gives for a file with that content. */
uint64_t file_hash_of(struct bytes content);
/* Overwrites in place. */
bool file_write(const char *path, const void *bytes, size_t size, struct error *err);
/* Readers see the old file or the new one, never a part. Makes missing folders. */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *err);
/* Writes all of `bytes`; on failure errno says why. */
bool file_write_all(int fd, const void *bytes, size_t size);

/* Makes the folder and those above it. */
bool folder_make(const char *path, struct error *err);
/* The names in a folder, sorted. */
bool folder_list(struct arena *arena, const char *path, struct strings *names, struct error *err);
/* Removes a file, link or whole folder, as far as it can. Never follows a link. */
void folder_remove(const char *path);

/* An absolute `name` wins; an empty part adds nothing. */
char *path_join(struct arena *arena, const char *folder, const char *name);
/* Resolves ".", ".." and "//" by text alone. "." becomes "". */
char *path_normalize(struct arena *arena, const char *path);
/* With links resolved; NULL if it does not exist. */
char *path_real(struct arena *arena, const char *path);
/* "" for a bare name. */
char *path_folder(struct arena *arena, const char *path);
const char *path_name(const char *path);
/* The part of `path` below `folder` ("" for the folder itself), or NULL if it is not inside. */
const char *path_below(const char *folder, const char *path);
/* The way from `folder` to `path`, both absolute, with ".." where needed. */
char *path_relative(struct arena *arena, const char *folder, const char *path);
/* With percent escapes, as the path of a URI. */
char *path_as_uri(struct arena *arena, const char *path);
/* The program of that name on PATH, or NULL. */
char *path_find_program(struct arena *arena, const char *name);

#endif
