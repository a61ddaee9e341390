/* corpus.h: gathers the project's files and the mutants of every source into a matrix. */
#ifndef KILLRATE_CORPUS_CORPUS_H
#define KILLRATE_CORPUS_CORPUS_H

#include "base/progress.h"
#include "base/project.h"
#include "base/settings.h"
#include "corpus/changes.h"
#include "model/matrix.h"
#include "syntax/syntax.h"

#define CORPUS_FOLDER PROJECT_POLICY "/mutants"

struct corpus {
    struct matrix *matrix; /* its arena holds the mutants */
    const struct project *project;
    const struct settings *settings;
    struct progress *progress;
    const char *languages;         /* those to generate mutants in, divided by '|'; NULL for all */
    const struct changes *changes; /* a sample takes mutants on these lines first; may be NULL */
    /* The rest is set by corpus_gather. */
    bool defaults; /* no source is named, or --generate is given */
    struct syntax *syntax;
};

/* Declares the options of the corpus and of every source. */
void corpus_declare(struct arena *arena, struct settings *settings);
/* Whether the command line names any of those options. */
bool corpus_is_named(const struct settings *settings);
/* Lists every project file in the matrix with its hash, and adds the mutants. */
bool corpus_gather(struct corpus *corpus, struct error *err);
/* Applies --only and --sample. Fails if no mutant is left. */
bool corpus_choose(struct corpus *corpus, struct error *err);
/* Fails, naming them, if any mutant is invalid. */
bool corpus_check(const struct matrix *matrix, struct error *err);

/* For sources. */

/* Finds the project file at `path`, following links, and loads its content. Returns NULL, or why no
 * mutant can edit it. With `to_create`, the file must not exist instead. */
const char *corpus_file(struct corpus *corpus, const char *path, bool to_create, uint32_t *file);
/* Orders and locates the edits, rejects a mutant that changes nothing, and adds it. Fails if the id
 * is taken. */
bool corpus_add(struct corpus *corpus, struct mutant mutant, struct error *err);
/* The files in .killrate/mutants/ that match `patterns`, as absolute paths. */
bool corpus_folder_files(struct corpus *corpus, const char *patterns, struct strings *paths,
                         struct error *err);

#endif
